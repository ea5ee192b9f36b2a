package suite

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

var (
	// credentialLine finds what tells one account from another in a page's knowledge.
	credentialLine = regexp.MustCompile(`(?im)^.*(\{\{secret:|passw|user|log ?in|sign ?in|@).*$`)
	// signInPath is for sign-in pages that ask for the name first.
	signInPath = regexp.MustCompile(`(?i)\b(log|sign)[_-]?in\b`)
)

// account is a sign-in that the suite's scenarios share.
type account struct {
	mu      sync.Mutex
	state   *browser.State // nil until it has signed in
	refusal error          // it is not tried again, so that a wrong password cannot lock it
}

// visit starts signed out and borrows the account only if it is turned away, so no scenario depends on those before it.
func visit(ctx context.Context, in qa.VisitArgs) (web.Page, error) {
	page, admitted, err := knock(ctx, in.URL)
	t := trialOf(ctx)
	if err != nil || admitted || !in.SignIn || t == nil {
		return page, err
	}
	knowledge := t.knowledgeText(qa.KnowledgeArgs{URL: in.URL}, qa.KnowledgeArgs{URL: page.URL, Heading: page.Heading})
	if knowledge == "" {
		return page, nil
	}
	stored, _ := t.accounts.LoadOrStore(secret.Origin(page.URL)+strings.Join(credentialLine.FindAllString(knowledge, -1), "\n"), &account{})
	a := stored.(*account)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.refusal != nil {
		return page, a.refusal
	}
	if a.state != nil {
		if err := t.session.ImportState(ctx, *a.state); err != nil {
			return page, err
		}
		if page, admitted, err = knock(ctx, in.URL); err != nil || admitted {
			return page, err
		}
	}
	if err := t.signIn(ctx, a, knowledge); err != nil {
		return page, err
	}
	return sdk.Call[web.Page](ctx, "browser.open", web.OpenArgs{URL: in.URL})
}

func (t *trial) signIn(ctx context.Context, a *account, knowledge string) error {
	if err := t.session.SetReadOnly(ctx, false); err != nil {
		return err
	}
	_, err := sdk.Call[web.Page](ctx, "navigator.sign_in", map[string]string{"knowledge": knowledge})
	if sdk.Code(err) == "sign_in" {
		a.refusal = err
	}
	if err := cmp.Or(t.session.SetReadOnly(context.WithoutCancel(ctx), t.ReadOnly), err); err != nil {
		return err
	}
	state, err := t.session.ExportState(ctx)
	if err == nil {
		a.state = &state
	}
	return err
}

// knock opens a URL, and reports whether the site let the visitor in.
func knock(ctx context.Context, address string) (page web.Page, admitted bool, err error) {
	if page, err = sdk.Call[web.Page](ctx, "browser.open", web.OpenArgs{URL: address}); err != nil {
		return page, false, err
	}
	at, err := url.Parse(page.URL)
	if err != nil {
		return page, false, err
	}
	wanted, err := at.Parse(address)
	if err != nil {
		return page, false, action.Invalid("%v", err)
	}
	same := func(a, b string) bool { return strings.EqualFold(strings.Trim(a, "/"), strings.Trim(b, "/")) }
	if same(at.Path, wanted.Path) && same(at.Fragment, wanted.Fragment) && page.Status != http.StatusUnauthorized && page.Status != http.StatusForbidden {
		return page, true, nil
	}
	whole, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	return page, !whole.AsksForPassword() && !signInPath.MatchString(at.Path), err
}
