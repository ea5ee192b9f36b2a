package navigator

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

//go:embed signin.md
var signInPrompt string

// maxForms allows for sites that ask for the name and the password on separate pages.
const maxForms = 3

type signInForm struct {
	Knowledge string   `json:"knowledge"`
	Page      web.Page `json:"page"`
}

type filling struct {
	Fields     []field `json:"fields"`
	Submit     string  `json:"submit" jsonschema:"the ref to click afterwards"`
	Impossible string  `json:"impossible,omitempty" jsonschema:"why signing in cannot be done"`
}

type field struct {
	Ref  string `json:"ref"`
	Text string `json:"text"`
}

// signIn submits a password only once, so a wrong one does not lock the account.
func signIn(ctx context.Context, in qa.SignInArgs) (web.Page, error) {
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	if err != nil {
		return page, err
	}
	step := qa.Step{Role: "navigator"}
	for range maxForms {
		fill, err := nextFilling(ctx, &in, page)
		if err != nil {
			return page, err
		}
		if fill.Impossible != "" {
			return page, sdk.Fail("sign_in", "Navigator cannot sign in at %s: %s", page.URL, fill.Impossible)
		}
		form := page
		noteMoves(&step, form, fill)
		outcome, err := submit(ctx, form, fill)
		if err != nil {
			return page, fmt.Errorf("signing in at %s: %w", form.URL, err)
		}
		if page, err = sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage}); err != nil {
			return page, err
		}
		switch {
		case form.AsksForPassword() && page.AsksForPassword():
			return page, sdk.Fail("sign_in", "Signing in at %s did not work; check the knowledge file and its variables. %s", form.URL, strings.Join(outcome.Messages, " "))
		case form.AsksForPassword():
			step.Action, step.Result = "sign in at "+form.URL, "now at "+page.URL
			return page, qa.Record(ctx, step)
		}
	}
	return page, sdk.Fail("sign_in", "Navigator found no password field within %d pages of %s", maxForms, page.URL)
}

func submit(ctx context.Context, form web.Page, fill filling) (web.Outcome, error) {
	for _, field := range fill.Fields {
		if _, err := sdk.Call[web.Outcome](ctx, "browser.type", web.TypeArgs{Ref: field.Ref, Text: field.Text}); err != nil {
			return web.Outcome{}, err
		}
	}
	button, ok := form.Control(fill.Submit)
	if !ok {
		return web.Outcome{}, sdk.Fail("sign_in", "the chat model named %q to submit the form, which is not on the page", fill.Submit)
	}
	if _, err := qa.Permit(ctx, web.Control{Name: button.Name}, "Send the sign-in form.", form); err != nil {
		return web.Outcome{}, err
	}
	return sdk.Call[web.Outcome](ctx, "browser.click", web.ClickArgs{Ref: button.Ref})
}

func fillSignIn(ctx context.Context, in signInForm) (filling, error) {
	return sdk.Ask[filling](ctx, sdk.Prompt("", signInPrompt, sdk.Section("Knowledge", in.Knowledge), sdk.Section("Page", in.Page.String())))
}
