package browser

import (
	"context"
	"slices"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/plugins/sdk/web"
)

// step is one action: its checks, its input, the wait for its work, and its result.
type step struct {
	*Session
	tab    *tab
	before *view
	// target is the control that gets the input, if there is one.
	target element
	// guard is the page's verdict on where a click landed.
	guard string
	// sent is true once input may have arrived.
	sent bool
	// verify, if set, checks after the wait that the input took effect.
	verify func() error
}

// perform runs one action. Its input is never sent twice.
func (s *Session) perform(ctx context.Context, consent web.Consent, input func(*step) error) (outcome web.Outcome, err error) {
	st := &step{Session: s}
	s.locked(func() { s.consent = consent })
	defer func() {
		s.locked(func() { s.consent = web.Consent{} })
		if err != nil && st.sent {
			acted := action.Classify(s.explain(err))
			acted.MayHaveActed, err = true, acted
		}
	}()
	if st.tab, err = s.liveTab(); err != nil {
		return outcome, err
	}
	if err := input(st); err != nil {
		return outcome, err
	}
	after, err := st.settle(ctx)
	if err == nil && st.verify != nil {
		err = st.verify()
	}
	if err != nil {
		return outcome, err
	}
	return st.outcome(after)
}

// baseline notes the page before the input. The last read serves if nothing has changed since.
func (st *step) baseline(ctx context.Context, doc *document, version int) (err error) {
	if st.before != nil {
		return nil
	}
	if st.before = st.lastView; st.before == nil || st.before.doc != doc || st.before.Version != version || st.before.frames > 0 {
		st.before, err = st.look(ctx, outlineRequest{})
	}
	return err
}

// begin readies an input that is aimed at no control.
func (st *step) begin(ctx context.Context) error {
	doc, err := st.topDocument(ctx)
	if err != nil {
		return err
	}
	var version int
	if err := doc.call(ctx, &version, "begin"); err != nil {
		return err
	}
	return st.baseline(ctx, doc, version)
}

// commit marks the moment from which input may arrive. What came before is not this action's.
func (st *step) commit() {
	if st.sent {
		return
	}
	st.sent = true
	st.locked(func() {
		st.messages, st.happened.failure, st.chooser = nil, nil, nil
		st.tab.stopAwaiting()
	})
}

// send delivers input in order. Input that closes its own tab has arrived.
func (st *step) send(ctx context.Context, commands ...cdp.Command) error {
	st.commit()
	if err := st.tab.target.CallAll(ctx, commands...); !isGone(err) {
		return err
	}
	return nil
}

// settled is the page's reply to a wait.
type settled struct {
	Guard, WaitingFor string
	Outline           *view
}

// settle waits for the document's work until a deadline, then reads it if there is a request.
func (d *document) settle(ctx context.Context, deadline time.Time, request *outlineRequest) (result settled, err error) {
	err = d.call(ctx, &result, "settle", time.Until(deadline).Milliseconds(), request)
	return result, err
}

// settle waits for the work that the input started, and reads the page. The page
// follows its timers and requests; navigations, tabs and downloads are followed here.
func (st *step) settle(ctx context.Context) (*view, error) {
	start := time.Now()
	deadline, lastChance := start.Add(st.config.SettleCap), start.Add(st.config.NavigationCap)
	waitingFor := ""
	if st.target.document != nil && st.target.parent != nil {
		result, err := st.target.settle(ctx, deadline, nil)
		if err != nil && !isGone(err) {
			return nil, err
		}
		st.guard, waitingFor = result.Guard, result.WaitingFor
	}
	for previous := (*document)(nil); ; {
		doc, err := st.topDocument(ctx)
		if err != nil {
			return nil, err
		}
		if doc != previous && time.Now().Before(lastChance) {
			previous, deadline = doc, time.Now().Add(st.config.SettleCap)
		}
		result, err := doc.settle(ctx, deadline, &outlineRequest{})
		if isGone(err) && time.Now().Before(lastChance) {
			st.awaitSuccessor(ctx, doc)
			continue
		} else if err != nil {
			return nil, err
		}
		if result.Guard != "" {
			st.guard = result.Guard
		}
		again, load, err := st.awaitLoads(ctx, doc, deadline, lastChance)
		if err != nil {
			return nil, err
		}
		if again && time.Now().Before(lastChance) {
			continue
		}
		v := result.Outline
		st.complete(ctx, v, doc, outlineRequest{}, deadline)
		for _, work := range []string{waitingFor, result.WaitingFor, load} {
			st.noteCap(v, work)
		}
		return v, st.checkGuard(doc)
	}
}

// noteCap says what work, if any, was still under way when a wait ended.
func (s *Session) noteCap(v *view, work string) {
	if work != "" {
		v.capped = true
		s.locked(func() { v.note("the wait ended at its cap, still waiting for %s", s.quote(work)) })
	}
}

// awaitLoads waits for what only the browser sees. It tells whether the page must
// be read again, or else what was still loading at the cap.
func (st *step) awaitLoads(ctx context.Context, doc *document, deadline, lastChance time.Time) (again bool, load string, err error) {
	moved, waited := false, false
	_, err = st.await(ctx, lastChance, func() bool {
		if moved = st.current() != doc.tab || doc.tab.main.doc != doc || doc.tab.main.navigating(); moved {
			return true
		}
		if len(st.downloads) > 0 {
			load, waited = "a download", true
			return false
		}
		load = doc.tab.loading()
		waited = waited || load != ""
		return load == "" || time.Now().After(deadline)
	})
	return moved || waited && load == "" && time.Now().Before(deadline), load, err
}

// loading names something that the action made the browser load, or gives "". It needs mu.
func (t *tab) loading() string {
	if time.Now().Before(t.session.tabsDue) {
		return "a new tab"
	}
	for _, f := range t.frames {
		if f.navigating() {
			return "a frame"
		}
	}
	for _, r := range t.requests {
		if r.awaited {
			return r.label
		}
	}
	return ""
}

// stopAwaiting makes what is loading by now background. It needs mu.
func (t *tab) stopAwaiting() {
	for id, r := range t.requests {
		t.requests[id] = request{label: r.label}
	}
	for _, f := range t.frames {
		if f != t.main {
			f.movingTo = ""
			f.rest()
		}
	}
}

func (st *step) checkGuard(top *document) error {
	switch guard := st.guard; {
	case guard == "" || guard == "landed":
		return nil
	case guard != "missed":
		st.sent = false // the page never saw it
		return action.Fail("covered", "%s was covered by %s at the last moment; nothing was clicked", st.target.ref(), st.vault.Clip(guard, 200))
	case top == st.before.doc:
		return action.Fail("missed", "the click did not reach %s; read the page again", st.target.ref())
	}
	return nil
}

func (st *step) outcome(after *view) (web.Outcome, error) {
	var happened happenings
	var newTabs []web.Tab
	st.locked(func() {
		happened, st.happened = st.happened, happenings{}
		for _, t := range happened.newTabs {
			switch {
			case !slices.Contains(st.tabs, t):
			case t == after.doc.tab:
				newTabs = append(newTabs, web.Tab{ID: t.id, URL: after.URL, Title: after.Title, Current: true})
			default:
				newTabs = append(newTabs, web.Tab{ID: t.id, URL: t.url})
			}
		}
	})
	if happened.failure != nil {
		return web.Outcome{}, happened.failure
	}
	now := after.content(false)
	outcome := web.Outcome{
		Page: st.page(after, now), Messages: after.messages, Dialogs: happened.dialogs, NewTabs: newTabs, Downloads: happened.downloads,
		ConsoleErrors: happened.consoleErrors, FailedRequests: happened.failedRequests, BlockedRequests: happened.blocked,
		Settled: !after.capped,
	}
	if st.before == nil || st.before.doc != after.doc {
		outcome.Changed, outcome.Changes.Navigated = true, true
		return outcome, nil
	}
	earlier := st.before.content(false)
	outcome.Changes = changesBetween(earlier, now)
	outcome.Changed = earlier.digest(st.before.URL) != outcome.Page.Digest ||
		len(outcome.Messages)+len(outcome.Dialogs)+len(outcome.NewTabs)+len(outcome.Downloads) > 0
	return outcome, nil
}
