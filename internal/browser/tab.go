package browser

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/browser/cdp"
)

// world is the name of the reader's isolated world.
const world = "engine"

// tab is one page with its frames. Its changing fields are guarded by Session.mu.
type tab struct {
	session *Session
	id      string
	// target is the page; targets adds its cross-site frames, which run in other processes.
	target  cdp.Session
	targets map[string]cdp.Session
	main    *frame
	frames  map[string]*frame
	url     string
	// requests are those in flight, by id.
	requests map[string]request
	crashed  bool
	// fresh is true while a tab that a page opened has shown nothing.
	fresh bool
	// scratch tabs get an empty document for any URL.
	scratch bool
}

// frame outlives its documents.
type frame struct {
	id  string
	doc *document
	// loading is true from the start of a navigation to its commit.
	loading bool
	// due is until when a navigation that the page asked for is expected to start.
	due time.Time
	// movingTo is the target of another process that the frame has gone to, until
	// its document shows up there. That may have loaded before we could listen.
	movingTo string
}

func (f *frame) navigating() bool { return f.loading || f.movingTo != "" || time.Now().Before(f.due) }

func (f *frame) rest() { f.loading, f.due = false, time.Time{} }

// current needs mu. It is nil if there is no tab.
func (s *Session) current() *tab {
	if len(s.tabs) == 0 {
		return nil
	}
	return s.tabs[len(s.tabs)-1]
}

// liveTab gives the current tab, unless it has crashed.
func (s *Session) liveTab() (*tab, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch t := s.current(); {
	case s.lost:
		return nil, errLost()
	case t == nil:
		return nil, cdp.ErrDetached
	case t.crashed:
		return nil, errCrashed()
	default:
		return t, nil
	}
}

// newTab opens a blank tab and makes it current.
// Chromium gives it a spare renderer that was started earlier; if that one hangs, a second tab gets a new one.
func (s *Session) newTab(ctx context.Context) (*tab, error) {
	t, err := s.createTab(ctx)
	if t != nil && errors.Is(err, errUnresponsive) && ctx.Err() == nil {
		s.locked(func() { s.closeTab(t) })
		return s.createTab(ctx)
	}
	return t, err
}

func (s *Session) createTab(ctx context.Context) (*tab, error) {
	s.locked(func() { s.creating = true })
	defer s.locked(func() { s.creating = false })
	var created proto.TargetCreateTargetResult
	if err := s.callBrowser(ctx, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: s.contextID}, &created); err != nil {
		return nil, err
	}
	var t *tab
	ok, err := s.await(ctx, time.Now().Add(answerCap), func() bool {
		t = s.tabOfFrame(string(created.TargetID))
		return t != nil && t.main.doc != nil
	})
	if err == nil && !ok {
		err = errUnresponsive
	}
	return t, err
}

// tabOfFrame needs mu.
func (s *Session) tabOfFrame(id string) *tab {
	if i := slices.IndexFunc(s.tabs, func(t *tab) bool { return t.frames[id] != nil }); i >= 0 {
		return s.tabs[i]
	}
	return nil
}

// adopt sets up a new page of the session's context, and makes it current.
func (s *Session) adopt(event attachment) {
	s.mu.Lock()
	defer s.unlockAndWake()
	if s.link == nil {
		return
	}
	t := &tab{
		session: s, target: s.link.conn.Session(event.SessionID), fresh: !s.creating, url: "about:blank",
		targets: map[string]cdp.Session{}, frames: map[string]*frame{}, requests: map[string]request{},
	}
	s.tabCount++
	t.id = "t" + strconv.Itoa(s.tabCount)
	t.main = t.frame(event.TargetInfo.TargetID)
	if t.fresh {
		t.main.due, s.tabsDue = time.Now().Add(startGrace), time.Time{}
		s.happened.newTabs = append(s.happened.newTabs, t)
	}
	s.creating = false
	s.tabs = append(s.tabs, t)
	t.drive(t.target,
		proto.EmulationSetDeviceMetricsOverride{Width: s.config.ViewportWidth, Height: s.config.ViewportHeight, DeviceScaleFactor: 1},
		proto.EmulationSetFocusEmulationEnabled{Enabled: true}, // a tab behind another goes on drawing
		proto.InspectorEnable{})
}

// drive sets up a target that waits to run, and lets it. It needs mu.
func (t *tab) drive(target cdp.Session, extra ...cdp.Command) {
	s := t.session
	t.targets[target.ID] = target
	target.Handle(func(method string, params json.RawMessage) {
		s.mu.Lock()
		defer s.unlockAndWake()
		if s.link != nil {
			t.handle(target, method, params)
		}
	})
	if len(s.config.CertificateExceptions) > 0 {
		extra = append(extra, proto.SecurityEnable{}, proto.SecuritySetOverrideCertificateErrors{Override: true})
	}
	noBuffer := 1 // bodies are never read, so the browser need not keep them
	for _, command := range slices.Concat([]cdp.Command{
		proto.PageEnable{}, proto.RuntimeEnable{},
		proto.NetworkEnable{MaxTotalBufferSize: &noBuffer, MaxResourceBufferSize: &noBuffer, MaxPostDataSize: &noBuffer},
		proto.RuntimeAddBinding{Name: "reportMessage", ExecutionContextName: world},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: s.link.tracker, RunImmediately: true},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: s.link.reader, WorldName: world, RunImmediately: true},
		proto.PageSetInterceptFileChooserDialog{Enabled: true},
		autoAttach("iframe", "worker"),
	}, s.interception(), extra, []cdp.Command{proto.RuntimeRunIfWaitingForDebugger{}}) {
		target.Send(command)
	}
}

// frame needs mu.
func (t *tab) frame(id string) *frame {
	if t.frames[id] == nil {
		t.frames[id] = &frame{id: id}
	}
	return t.frames[id]
}

// crash fails every command that waits for the tab. It needs mu.
func (t *tab) crash() {
	t.crashed = true
	for _, target := range t.targets {
		target.Drop()
	}
}

// forget drops a tab that has closed. It needs mu.
func (s *Session) forget(t *tab) {
	t.crash()
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
}

// closeTab needs mu.
func (s *Session) closeTab(t *tab) {
	if s.link != nil {
		s.link.root.Send(proto.TargetCloseTarget{TargetID: proto.TargetTargetID(t.main.id)})
	}
	s.forget(t)
}
