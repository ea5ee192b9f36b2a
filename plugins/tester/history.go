package tester

import (
	"context"
	"net/url"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// history is what Tester has done to the application, as far as it bears on evidence.
type history struct {
	page web.Page // after the last input
	// moments are the pages as they were before each input. The first `beforeLastChange` of them precede a change.
	moments          []moment
	beforeLastChange int
	// stale is true from a change until Tester itself loads a page.
	stale bool
	// messages and typed texts are those since the current document loaded.
	messages, typed []string
	blockedWrites   []string
}

type moment struct{ place, checkpoint string }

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
	h.moments = append(h.moments, moment{place(h.page.URL), taken.ID})
	h.stale = h.stale || do.effect == changes
	return err
}

func (h *history) note(do input, outcome web.Outcome) {
	if outcome.Changes.Navigated {
		h.messages, h.typed = nil, nil
	}
	if do.effect == changes && outcome.Changed {
		h.beforeLastChange = len(h.moments)
	}
	if do.effect == navigates && outcome.Changes.Navigated {
		h.stale = false
	}
	if do.typed != "" {
		h.typed = append(h.typed, do.typed)
	}
	h.page = outcome.Page
	h.messages, h.blockedWrites = append(h.messages, outcome.Messages...), append(h.blockedWrites, outcome.BlockedRequests...)
}

func (h *history) changedAnything() bool { return h.beforeLastChange > 0 }

// heldAllAlong reports whether a check held on the current page each time that Tester saw it before its last change.
// A page first seen after that change has no such past.
func (h *history) heldAllAlong(ctx context.Context, check qa.Check) (bool, error) {
	here, past := place(h.page.URL), h.moments[:h.beforeLastChange]
	if !h.changedAnything() {
		if len(h.moments) == 0 {
			return true, nil
		}
		past = h.moments[:1] // only the start page can have a past
	}
	held := false
	for _, then := range past {
		if then.place != here {
			continue
		}
		result, err := check.Run(ctx, web.Timing{At: then.checkpoint})
		if err != nil && !sdk.Failed(err) {
			return false, err
		}
		if held = true; err == nil && !result.Passed { // a checkpoint that is gone proves no change
			return false, nil
		}
	}
	return held, nil
}
