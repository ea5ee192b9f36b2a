package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

func (s *Session) open(ctx context.Context, args web.OpenArgs) (web.Page, error) {
	address, err := s.admit(ctx, args.URL)
	if err != nil {
		return web.Page{}, err
	}
	before := s.shownDocument()
	outcome, err := s.load(ctx, address)
	// A Page has no fields for events, so those that matter most become notes.
	page := outcome.Page
	if len(outcome.Downloads) > 0 && s.shownDocument() == before {
		page = web.Page{URL: address, Controls: []web.Control{}, Download: &outcome.Downloads[0]}
	}
	for _, dialog := range outcome.Dialogs {
		answer := "dismissed"
		if dialog.Accepted {
			answer = "accepted"
		}
		page.Notes = append(page.Notes, fmt.Sprintf("a native %s dialog was %s: %s", dialog.Type, answer, dialog.Text))
	}
	for _, download := range outcome.Downloads {
		page.Notes = append(page.Notes, "downloaded "+download.Path)
	}
	for label, entries := range map[string][]string{"blocked": outcome.BlockedRequests, "failed request": outcome.FailedRequests, "console error": outcome.ConsoleErrors} {
		for _, entry := range entries[:min(len(entries), 3)] {
			page.Notes = append(page.Notes, label+": "+entry)
		}
	}
	slices.Sort(page.Notes)
	return page, err
}

// shownDocument is nil for a tab that has loaded nothing.
func (s *Session) shownDocument() (doc *document) {
	s.locked(func() {
		if t := s.current(); t != nil && secret.Origin(t.url) != "" {
			doc = t.main.doc
		}
	})
	return doc
}

// admit gives the absolute URL that a caller may open, with its secrets filled in.
func (s *Session) admit(ctx context.Context, address string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	address = strings.TrimSpace(address)
	if t := s.current(); t != nil && strings.HasPrefix(address, "/") && secret.Origin(t.url) != "" {
		address = secret.Origin(t.url) + address
	}
	if s.lost && strings.HasPrefix(address, "/") {
		return "", errLost()
	}
	if strings.HasPrefix(address, "/") {
		return "", action.Fail("bad_url", "the path %q has no site: %s", address, noPage)
	}
	if parsed, err := url.Parse(address); err != nil || !strings.Contains(address, ":/") && (parsed.Scheme == "" || !slices.Contains(opaqueSchemes, parsed.Scheme)) {
		return "", action.Fail("bad_url", "%q is not a URL; write it like https://example.com/page", address)
	}
	if origin := secret.Origin(address); origin != "" && isTrusted(ctx) && len(s.config.AllowedOrigins) == 0 && !s.allows(origin) && !strings.Contains(origin, "*") {
		s.origins = append(s.origins, origin)
	}
	if address != "about:blank" && !s.allows(address) {
		return "", s.refusal(address)
	}
	var failure error
	filled := secret.ReplacePlaceholders(address, func(placeholder string) string {
		value, err := s.vault.Fill(placeholder, address)
		failure = cmp.Or(failure, err)
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	return filled, failure
}

// opaqueSchemes tell a URL without slashes from a bare host and port.
var opaqueSchemes = []string{"about", "data", "javascript", "file", "mailto"}

// load shows a URL in the current tab, or in a new one if that has crashed.
func (s *Session) load(ctx context.Context, address string) (web.Outcome, error) {
	s.lost = false
	if _, err := s.liveTab(); err != nil {
		s.locked(func() {
			if t := s.current(); t != nil {
				s.closeTab(t)
			}
		})
		if _, err := s.newTab(ctx); err != nil {
			return web.Outcome{}, err
		}
	}
	s.locked(func() { s.leaving = true })
	defer s.locked(func() { s.leaving = false })
	return s.perform(ctx, web.Consent{}, func(st *step) error {
		st.commit()
		err := s.navigate(ctx, st.tab, address)
		if err != nil && action.Classify(err).Code == "unreachable" {
			st.sent = false // no server answered, so trying again is safe
		}
		return err
	})
}

// navigate returns once the tab has a response, or has failed to get one.
func (s *Session) navigate(ctx context.Context, t *tab, address string) error {
	slow := errors.New("slow")
	bounded, cancel := context.WithTimeoutCause(ctx, s.config.NavigationCap, slow)
	defer cancel()
	var result struct {
		ErrorText  string
		IsDownload bool
	}
	switch err := t.target.Call(bounded, proto.PageNavigate{URL: address}, &result); {
	case errors.Is(err, slow):
		return s.stopLoading(t)
	case err != nil:
		return err
	case result.IsDownload:
		_, err := s.await(ctx, time.Now().Add(startGrace), func() bool { return len(s.downloads)+len(s.happened.downloads) > 0 })
		return err
	case result.ErrorText == "" || result.ErrorText == "net::ERR_ABORTED":
		return nil // an abort is a refusal, which the step reports, or an empty reply
	}
	_, _ = s.topDocument(ctx) // lets the error page arrive, so that it is not blamed on the next action
	return unreachable(address, result.ErrorText)
}

func unreachable(address, cause string) *action.Error {
	if strings.Contains(cause, "ERR_CERT_") {
		cause += fmt.Sprintf(`; for a private authority write in engine.hcl: browser { ca_file = "ca.pem" }, or browser { certificate_exceptions = [%q] }`, secret.Origin(address))
	}
	return action.Fail("unreachable", "%s cannot be opened: %s", address, cause)
}

// travel sends a command that starts a navigation.
func (st *step) travel(ctx context.Context, command cdp.Command) error {
	if err := st.begin(ctx); err != nil {
		return err
	}
	st.locked(func() { st.tab.main.due = time.Now().Add(startGrace) })
	return st.send(ctx, command)
}

func (s *Session) reload(ctx context.Context, args web.HistoryArgs) (web.Outcome, error) {
	crashedAt := ""
	s.locked(func() {
		if t := s.current(); t != nil && t.crashed {
			crashedAt = t.url
		}
	})
	if crashedAt != "" {
		return s.load(ctx, crashedAt)
	}
	return s.perform(ctx, args.Consent, func(st *step) error { return st.travel(ctx, proto.PageReload{}) })
}

func (s *Session) back(ctx context.Context, args web.HistoryArgs) (web.Outcome, error) {
	return s.perform(ctx, args.Consent, func(st *step) error {
		var history struct {
			CurrentIndex int
			Entries      []struct {
				ID  int
				URL string
			}
		}
		if err := st.tab.target.Call(ctx, proto.PageGetNavigationHistory{}, &history); err != nil {
			return err
		}
		if history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
			return action.Fail("no_history", "this tab has no earlier page")
		}
		return st.travel(ctx, proto.PageNavigateToHistoryEntry{EntryID: history.Entries[history.CurrentIndex-1].ID})
	})
}

func (s *Session) listTabs(ctx context.Context, _ web.NoArgs) (web.Tabs, error) {
	var tabs []*tab
	s.locked(func() { tabs = slices.Clone(s.tabs) })
	var list web.Tabs
	for i, t := range tabs {
		var reply struct{ TargetInfo struct{ URL, Title string } }
		if err := s.callBrowser(ctx, proto.TargetGetTargetInfo{TargetID: proto.TargetTargetID(t.main.id)}, &reply); err != nil {
			continue // it closed meanwhile
		}
		info := reply.TargetInfo
		list.Tabs = append(list.Tabs, web.Tab{ID: t.id, URL: s.vault.Clip(info.URL, 2000), Title: s.vault.Clip(info.Title, 200), Current: i == len(tabs)-1})
	}
	slices.SortFunc(list.Tabs, func(a, b web.Tab) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	return list, nil
}

// changeTabs applies a change, under mu, to a tab's place in the list, and reads the current tab.
func (s *Session) changeTabs(ctx context.Context, id string, change func(i int)) (web.Page, error) {
	i := -1
	s.locked(func() {
		if i = slices.IndexFunc(s.tabs, func(t *tab) bool { return t.id == id }); i >= 0 {
			change(i)
		}
		if t := s.current(); t != nil {
			t.target.Send(proto.PageBringToFront{})
		}
	})
	if i < 0 {
		return web.Page{}, action.Fail("no_such_tab", "there is no tab %q; browser.tabs lists them", id)
	}
	return s.read(ctx, web.ReadArgs{})
}

func (s *Session) switchTab(ctx context.Context, args web.TabArgs) (web.Page, error) {
	return s.changeTabs(ctx, args.ID, func(i int) {
		t := s.tabs[i]
		s.tabs = append(slices.Delete(s.tabs, i, i+1), t)
	})
}

func (s *Session) closeNamedTab(ctx context.Context, args web.TabArgs) (web.Page, error) {
	return s.changeTabs(ctx, args.ID, func(i int) { s.closeTab(s.tabs[i]) })
}
