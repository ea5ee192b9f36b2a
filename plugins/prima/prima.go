// Package prima is the role that browses toward a goal, and serves terminals and coding agents.
package prima

import "github.com/engine/engine/plugins/sdk"

// Plugin returns the role.
func Plugin() sdk.Plugin {
	browses := sdk.Calls("browser.read", "browser.click", "browser.type", "browser.choose", "browser.press", "browser.scroll",
		"run.status", "session.recall", "session.remember", "human.confirm", "flow.consent", "decision.next_move", "decision.place_values",
		"prima.write_text", "prima.check_goal")
	chats := sdk.Calls("chat.complete")
	looks := sdk.Calls("chat.slots", "browser.snapshot", "browser.screenshot")
	return sdk.Plugin{Name: "prima", Actions: []sdk.Action{
		sdk.Define("browse", "Takes steps from the current page until a goal is met.", browse, browses),
		sdk.Define("do", "Carries out instructions in order.", do, browses),
		sdk.Define("propose", "Asks the chat model for a browse step.", propose, chats),
		sdk.Define("write_text", "Asks the chat model for a field's text.", writeText, chats),
		sdk.Define("is_harmless", "Asks the chat model whether a move is harmless.", isHarmless, chats),
		sdk.Define("check_goal", "Asks the chat model whether the page shows that a goal is met.", checkGoal, chats, sdk.Check),
		sdk.Define("answer", "Asks the vision model, or else the chat model, about the page.", answer, chats, looks),
		sdk.Define("settle", "Asks the vision model, or else the agentic model, what a run established.", settle, chats, looks),
	}}
}
