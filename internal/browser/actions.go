package browser

import (
	"context"
	"errors"
	"reflect"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/secret"
)

// Actions gives the browser.* actions. Each takes its session from the context; see WithSession.
func Actions() []action.Action {
	const acts, reads = action.Ordinary, action.ReadOnly
	return []action.Action{
		define("open", "Open a URL in the current tab and read the page.", acts, (*Session).open),
		define("read", "List the text and the controls that a person could see and use.", reads, (*Session).read),
		define("snapshot", "Give the whole page as a compact ARIA tree with refs.", reads, (*Session).snapshot),
		define("locate", "Find the controls that match, anywhere on the page.", reads, (*Session).locate),
		define("control_at", "Tell which control lies at a point of the viewport.", reads, (*Session).controlAt),
		define("screenshot", "Take a picture of the viewport, with secrets blacked out.", reads, (*Session).screenshot),
		define("checkpoint", "Keep the page as it is now, for assertions with at.", reads, (*Session).checkpoint),
		define("tabs", "List the open tabs.", reads, (*Session).listTabs),

		define("click", "Click a control.", acts, (*Session).click),
		define("click_at", "Click a point of the viewport.", acts, (*Session).clickAt),
		define("type", "Replace the content of a text, date, number or rich-text field.", acts, (*Session).typeText),
		define("choose", "Pick an option of a select, combobox or listbox.", acts, (*Session).choose),
		define("press", "Press a key.", acts, (*Session).press),
		define("hover", "Move the pointer onto a control.", acts, (*Session).hover),
		define("scroll", "Scroll the page or an area, or bring a control into view.", acts, (*Session).scroll),
		define("drag", "Drag a control onto another, or by a distance.", acts, (*Session).drag),
		define("upload", "Give files to a control that asks for them.", acts, (*Session).upload),
		define("download", "Click a control and wait for the file that it hands over.", acts, (*Session).download),
		define("back", "Go to the previous page.", acts, (*Session).back),
		define("reload", "Load the page again.", acts, (*Session).reload),
		define("switch_tab", "Make a tab current and read it.", acts, (*Session).switchTab),
		define("close_tab", "Close a tab and read the one that is then current.", acts, (*Session).closeNamedTab),
		define("save_state", "Write cookies and local storage to the sign-in state file, and give its path.", acts, (*Session).saveState),

		assertion("text", "Assert that a text is shown, or is not.", (*Session).assertText),
		assertion("control", "Assert that a control exists, and has a state or value.", (*Session).assertControl),
		assertion("count", "Assert how many controls or elements match.", (*Session).assertCount),
		assertion("url", "Assert the page's URL.", (*Session).assertURL),
		assertion("title", "Assert the page's title.", (*Session).assertTitle),
		assertion("message", "Assert that a toast, alert or dialog appeared since the last action began.", (*Session).assertMessage),
	}
}

type method[In, Out any] func(*Session, context.Context, In) (Out, error)

// define makes an action that has the session to itself.
func define[In, Out any](name, doc string, kind action.Kind, fn method[In, Out]) action.Action {
	return masked(name, doc, kind, func(s *Session, ctx context.Context, in In) (Out, error) { //nolint:revive // the shape of a method
		return inTurn(ctx, s, func(ctx context.Context) (Out, error) { return fn(s, ctx, in) })
	})
}

// assertion makes an action that takes a turn for each of its tries.
func assertion[In any](name, doc string, fn method[In, string]) action.Action {
	return masked("assert_"+name, doc, action.Check, fn)
}

// masked makes an action whose result and error hold no secret.
func masked[In, Out any](name, doc string, kind action.Kind, fn method[In, Out]) action.Action {
	return action.Define("browser."+name, doc, kind, func(ctx context.Context, in In) (out Out, err error) {
		s, ok := ctx.Value(sessionKey{}).(*Session)
		if !ok {
			return out, action.Break("no_browser", "browser.%s was called without a browser session", name)
		}
		out, err = fn(s, ctx, in)
		if err != nil && !errors.Is(err, ctx.Err()) {
			failure := action.Classify(err)
			failure.Message = s.vault.Mask(failure.Message)
			return out, failure
		}
		if s.vault.Longest() > 0 {
			maskStrings(reflect.ValueOf(&out).Elem(), s.vault)
		}
		return out, err
	})
}

// ownWords are the fields whose values we chose, and that a short secret must not garble.
var ownWords = map[string]bool{"Ref": true, "ID": true, "Role": true, "States": true, "Ops": true, "Digest": true, "Type": true, "Path": true, "PNG": true}

// maskStrings is the last line of defence: texts are masked earlier, before they are cut.
func maskStrings(value reflect.Value, vault *secret.Vault) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(vault.Mask(value.String()))
	case reflect.Pointer:
		maskStrings(value.Elem(), vault)
	case reflect.Slice:
		for i := range value.Len() {
			maskStrings(value.Index(i), vault)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if !ownWords[field.Name] {
				maskStrings(inner, vault)
			}
		}
	}
}
