// Package navigator is the role that reaches pages and verifies claims about them.
package navigator

import "github.com/engine/engine/plugins/sdk"

// Plugin returns the role.
func Plugin() sdk.Plugin {
	return sdk.Plugin{Name: "navigator", Actions: []sdk.Action{
		sdk.Define("reach", "Follows links and menus from the current page to a described one.", reach,
			sdk.Calls("browser.read", "browser.click", "browser.back", "flow.consent", "navigator.next_move")),
		sdk.Define("next_move", "Asks the chat model for the next move toward a page.", nextMove,
			sdk.Calls("chat.complete")),
		sdk.Define("sign_in", "Signs in on the current page, as the knowledge says.", signIn,
			sdk.Calls("browser.read", "browser.type", "browser.click", "flow.permit", "navigator.fill_sign_in", "qa.record")),
		sdk.Define("fill_sign_in", "Asks the chat model how to fill in a sign-in form.", fillSignIn,
			sdk.Calls("chat.complete")),
		sdk.Define("verify", "Verifies a claim by writing assertions and running them. One failed assertion fails it.", verify,
			sdk.Calls("browser.snapshot", "browser.assert_*", "navigator.write_assertions", "decision.claim_without_assertion")),
		sdk.Define("run_assertion", "Runs one assertion in the form that models write, and tells whether it held.", runAssertion,
			sdk.Calls("browser.assert_*"), sdk.Check),
		sdk.Define("write_assertions", "Asks the chat model for the assertions that test a claim.", writeAssertions,
			sdk.Calls("chat.complete")),
	}}
}
