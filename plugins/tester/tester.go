// Package tester is the role that works through a scenario in the browser, under Pilot's supervision.
package tester

import "github.com/engine/engine/plugins/sdk"

// Plugin returns the role.
func Plugin() sdk.Plugin {
	return sdk.Plugin{Name: "tester", Actions: []sdk.Action{
		sdk.Define("run", "Works through a scenario from the current page, and gives Pilot's verdict.", run, sdk.Calls(
			"browser.*", "qa.*", "chat.slots", "run.status", "flow.judge", "flow.permit", "flow.pressed_by_enter", "decision.which_element",
			"navigator.verify", "pilot.review", "pilot.verdict", "tester.next_steps", "tester.see", "tester.find_point")),
		sdk.Define("replay", "Repeats a recording from the current page, as far as it fits. It asks no chat model.", replay, sdk.Check, sdk.Calls(
			"browser.*", "qa.*", "run.status", "flow.permit", "flow.pressed_by_enter", "decision.recorded_control")),
		sdk.Define("weigh", "Tells which of a claim's passed assertions are evidence for it. It asks no model.", weighAlone, sdk.Check, sdk.Calls("browser.read", "browser.assert_*")),
		sdk.Define("next_steps", "Asks the chat model for Tester's next tool calls.", nextSteps, sdk.Calls("chat.complete")),
		sdk.Define("see", "Asks the vision model about a screenshot of the page.", see, sdk.Calls("browser.screenshot", "chat.complete")),
		sdk.Define("find_point", "Asks the vision model where an element is.", findPoint, sdk.Calls("browser.screenshot", "chat.complete")),
	}}
}
