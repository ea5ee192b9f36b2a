package tester

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// history is what Tester has done to the application, as far as it bears on evidence.
type history struct {
	page web.Page // after the last input
	// Moments are the pages as they were before each input. The first BeforeLastChange of them precede a change.
	Moments          []moment `json:"moments"`
	BeforeLastChange int      `json:"before_last_change"`
	// Stale is true from a change until Tester itself loads a page.
	Stale bool `json:"stale"`
	// Messages and Typed texts are those since the current document loaded.
	Messages      []string `json:"messages"`
	Typed         []string `json:"typed"`
	BlockedWrites []string `json:"blocked_writes"`
	// ServerError is a request of the current document that got a status from 500 up.
	ServerError string `json:"server_error"`
}

var serverError = regexp.MustCompile(`\b5\d\d [A-Z]+ http\S+`)

type moment struct {
	Place      string `json:"place"`
	Checkpoint string `json:"checkpoint"`
}

// place is a URL without what only varies a page: its query, and a fragment that is not a route.
func place(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	route, _, _ := strings.Cut(parsed.Fragment, "?")
	if !strings.Contains(route, "/") {
		route = ""
	}
	return parsed.Host + strings.TrimRight(parsed.Path, "/") + "#" + strings.Trim(route, "/")
}

// checkpoint runs before an input, whose failure may still leave a change behind.
func (h *history) checkpoint(ctx context.Context, do input) error {
	taken, err := sdk.Call[web.Checkpoint](ctx, "browser.checkpoint", web.NoArgs{})
	h.Moments = append(h.Moments, moment{place(h.page.URL), taken.ID})
	h.Stale = h.Stale || do.effect == changes
	return err
}

func (h *history) note(do input, outcome web.Outcome) {
	if outcome.Changes.Navigated {
		h.Messages, h.Typed, h.ServerError = nil, nil, ""
	}
	for _, report := range slices.Concat(outcome.FailedRequests, outcome.Page.Notes) {
		h.ServerError = cmp.Or(h.ServerError, serverError.FindString(report))
	}
	if do.effect == changes && outcome.Changed {
		h.BeforeLastChange = len(h.Moments)
	}
	if do.effect == navigates && outcome.Changes.Navigated {
		h.Stale = false
	}
	if do.typed != "" {
		h.Typed = append(h.Typed, do.typed)
	}
	h.page = outcome.Page
	h.Messages, h.BlockedWrites = append(h.Messages, outcome.Messages...), append(h.BlockedWrites, outcome.BlockedRequests...)
}

func (h *history) changedAnything() bool { return h.BeforeLastChange > 0 }

// past reports whether a check held on the current page each time that Tester saw it before its last change, or once failed.
// A page first seen after that change has no such past.
func (h *history) past(ctx context.Context, check qa.Check) (held, failed bool, err error) {
	here, past := place(h.page.URL), h.Moments[:h.BeforeLastChange]
	if !h.changedAnything() {
		if len(h.Moments) == 0 {
			return true, false, nil
		}
		past = h.Moments[:1] // only the start page can have a past
	}
	for _, then := range past {
		if then.Place != here {
			continue
		}
		result, err := check.Run(ctx, web.Timing{At: then.Checkpoint})
		if err != nil && !sdk.Failed(err) {
			return false, false, err
		}
		if held = true; err == nil && !result.Passed { // a checkpoint that is gone proves no change
			return false, true, nil
		}
	}
	return held, false, nil
}
