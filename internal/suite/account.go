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
	"github.com/engine/engine/internal/recording"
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
	name string // the digest of its knowledge

	mu      sync.Mutex
	state   *browser.State // nil until it has signed in
	step    qa.Step        // the one that signed it in
	form    string         // the URL at which it did
	refusal error          // it is not tried again, so that a wrong password cannot lock it
}

// visit starts signed out and borrows the account only if it is turned away, so no scenario depends on those before it.
// A replay knows from its recording that it would be, and saves that trip.
func visit(ctx context.Context, in qa.VisitArgs) (web.Page, error) {
	t := trialOf(ctx)
	if t == nil || !in.SignIn {
		page, _, err := knock(ctx, in.URL)
		return page, err
	}
	if page, admitted, err := t.borrowAsRecorded(ctx, in.URL); err != nil || admitted {
		return page, err
	}
	page, admitted, err := knock(ctx, in.URL)
	if err != nil || admitted {
		return page, err
	}
	door := door{wanted: in.URL, form: qa.KnowledgeArgs{URL: page.URL, Heading: page.Heading}}
	a := t.accountAt(door)
	if a == nil {
		return page, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.refusal != nil {
		return page, a.refusal
	}
	if a.state != nil {
		if page, admitted, err = t.borrow(ctx, a, in.URL); err != nil || admitted {
			return page, err
		}
	}
	if page, err = t.signIn(ctx, a, door); err != nil || page.URL == in.URL {
		return page, err
	}
	return sdk.Call[web.Page](ctx, "browser.open", web.OpenArgs{URL: in.URL})
}

// door is a URL that turned a visitor away, and the page that was shown in its place.
type door struct {
	wanted string
	form   qa.KnowledgeArgs
}

func (t *trial) knowledgeAt(d door) string {
	return t.knowledgeText(qa.KnowledgeArgs{URL: d.wanted}, d.form)
}

// accountAt gives the account that the knowledge names for a door, or nil if there is no knowledge.
func (t *trial) accountAt(d door) *account {
	knowledge := t.knowledgeAt(d)
	if knowledge == "" {
		return nil
	}
	credentials := strings.Join(credentialLine.FindAllString(knowledge, -1), "\n")
	name := recording.Digest(strings.ReplaceAll(credentials, t.Marker, recording.Marker))
	shared, _ := t.accounts.LoadOrStore(secret.Origin(d.form.URL)+name, &account{name: name})
	return shared.(*account)
}

// borrowAsRecorded does nothing unless the recording signed in next for this URL, with an account that the suite has signed in.
func (t *trial) borrowAsRecorded(ctx context.Context, address string) (page web.Page, admitted bool, err error) {
	next, ok := t.tape.nextSignIn()
	if !ok || next.For != address {
		return page, false, nil
	}
	a := t.accountAt(door{wanted: address, form: qa.KnowledgeArgs{URL: next.At}})
	if a == nil || a.name != next.Account {
		return page, false, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.state == nil {
		return page, false, nil
	}
	return t.borrow(ctx, a, address)
}

// borrow needs the account's lock. The scenario records the sign-in too, so that it can be replayed alone.
func (t *trial) borrow(ctx context.Context, a *account, address string) (page web.Page, admitted bool, err error) {
	if err := t.session.ImportState(ctx, *a.state); err != nil {
		return page, false, err
	}
	if page, admitted, err = knock(ctx, address); admitted {
		t.tape.noteSignIn(address, a)
	}
	return page, admitted, err
}

// signIn needs the account's lock.
func (t *trial) signIn(ctx context.Context, a *account, d door) (web.Page, error) {
	if err := t.session.SetReadOnly(ctx, false); err != nil {
		return web.Page{}, err
	}
	page, err := sdk.Call[web.Page](ctx, "navigator.sign_in", qa.SignInArgs{Knowledge: t.knowledgeAt(d), Recorded: t.tape.recordedSignIn(a.name)})
	if sdk.Code(err) == "sign_in" {
		a.refusal = err
	}
	if err := cmp.Or(t.session.SetReadOnly(context.WithoutCancel(ctx), t.ReadOnly), err); err != nil {
		return page, err
	}
	state, err := t.session.ExportState(ctx)
	if err == nil {
		a.state, a.step = &state, t.tape.signIn
		a.form, _, _ = strings.Cut(d.form.URL, "?") // its query is of one visit
		t.tape.noteSignIn(d.wanted, a)
	}
	return page, err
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
