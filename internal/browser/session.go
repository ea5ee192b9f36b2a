package browser

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

// Session is the isolated browser context of one run. It is safe for concurrent
// use: calls take turns.
type Session struct {
	browser *Browser
	config  Config
	vault   *secret.Vault

	// turn is held for the length of a call, and guards the next group.
	turn        chan struct{}
	lastView    *view // the latest read of the viewport
	checkpoints checkpoints
	lost        bool // the pages went with a browser, and none has been opened since

	// mu guards the rest, and all tabs, frames and documents. Events take it on
	// the connection's reader, so it is never held while waiting for the browser.
	mu          sync.Mutex
	wakeup      chan struct{} // closed and replaced at each event
	closed      bool
	link        *link
	contextID   proto.BrowserBrowserContextID
	downloadDir string
	headers     map[string]map[string]string // by origin, with secrets filled in
	origins     []string
	visited     map[string]bool
	readOnly    bool
	tabs        []*tab // the current one is last
	creating    bool   // the next new tab is ours, not a page's
	tabCount    int
	docCount    int
	consent     web.Consent
	leaving     bool // browser.open is under way, which a page cannot veto
	happened    happenings
	messages    []string // since the last action began
	passwords   *secret.Vault
	typed       []secret.Secret // the latest texts typed into password fields
	downloads   map[string]string
	tabsDue     time.Time // until when a tab that a page asked for is awaited
	chooser     *fileChooser
}

// NewSession costs nothing until the session is first used.
func (b *Browser) NewSession(options SessionOptions) *Session {
	return &Session{
		browser: b, config: b.config, vault: b.vault,
		turn: make(chan struct{}, 1), wakeup: make(chan struct{}),
		origins:  slices.Concat(b.config.AllowedOrigins, options.AllowedOrigins),
		readOnly: options.ReadOnly, lost: options.Lost, visited: map[string]bool{}, downloads: map[string]string{},
	}
}

type (
	sessionKey   struct{}
	untrustedKey struct{}
)

// WithSession gives the context in which browser actions use s.
func WithSession(ctx context.Context, s *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

// Untrusted marks calls from plugins and models. They cannot add to the allowed
// origins, upload from outside the upload folder or save the sign-in state.
func Untrusted(ctx context.Context) context.Context {
	return context.WithValue(ctx, untrustedKey{}, true)
}

func isTrusted(ctx context.Context) bool { return ctx.Value(untrustedKey{}) == nil }

// Close discards the session's tabs and cookies. A call in progress fails.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.unlockAndWake()
	s.closed = true
	s.dispose()
}

// dispose needs mu.
func (s *Session) dispose() {
	if s.link == nil {
		return
	}
	for _, t := range slices.Clone(s.tabs) {
		s.forget(t)
	}
	s.link.sessions.Delete(string(s.contextID))
	s.link.root.Send(proto.TargetDisposeBrowserContext{BrowserContextID: s.contextID})
	if s.config.DownloadDir == "" {
		_ = os.RemoveAll(s.downloadDir)
	}
	s.link = nil
}

// SetReadOnly turns the blocking of writes on or off, as for signing in.
func (s *Session) SetReadOnly(ctx context.Context, readOnly bool) error {
	var replies []*cdp.Reply
	s.locked(func() {
		s.readOnly = readOnly
		for _, t := range s.tabs {
			for _, target := range t.targets {
				for _, command := range s.interception() {
					replies = append(replies, target.Send(command))
				}
			}
		}
	})
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil && !isGone(err) {
			return s.explain(err)
		}
	}
	return nil
}

func (s *Session) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

func (s *Session) unlockAndWake() {
	close(s.wakeup)
	s.wakeup = make(chan struct{})
	s.mu.Unlock()
}

// await waits until done, which runs under mu, holds. It gives false at the deadline.
func (s *Session) await(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	for {
		s.mu.Lock()
		ok, wakeup, l := done(), s.wakeup, s.link
		s.mu.Unlock()
		switch {
		case l == nil:
			return false, cdp.ErrClosed
		case ok || time.Now().After(deadline):
			return ok, nil
		}
		select {
		case <-wakeup:
		case <-time.After(min(time.Until(deadline), 100*time.Millisecond)): // some conditions expire
		case <-l.conn.Closed():
			return false, cdp.ErrClosed
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
}

var errUnresponsive = errors.New("the page does not answer")

// answerCap is how long the browser may take beyond the waits that a call asks for.
const answerCap = 30 * time.Second

// inTurn runs fn alone, with the browser running and a deadline.
func inTurn[T any](ctx context.Context, s *Session, fn func(context.Context) (T, error)) (result T, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	bounded, cancel := context.WithTimeoutCause(ctx, s.config.NavigationCap+2*s.config.SettleCap+answerCap, errUnresponsive)
	defer cancel()
	if err = s.ready(bounded); err != nil {
		return result, s.explain(err)
	}
	result, err = fn(bounded)
	// A browser that has died or hangs can look like a page that misbehaves.
	if err != nil && errors.Is(s.callBrowser(ctx, proto.BrowserGetVersion{}, nil), cdp.ErrClosed) {
		failure := action.Classify(s.explain(cdp.ErrClosed))
		failure.MayHaveActed = action.Classify(err).MayHaveActed
		return result, failure
	}
	return result, s.explain(err)
}

// explain turns the troubles of the connection into errors for callers.
func (s *Session) explain(err error) error {
	if _, classified := errors.AsType[*action.Error](err); err == nil || classified {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.current()
	switch {
	case s.closed:
		return errSessionClosed()
	case errors.Is(err, cdp.ErrClosed):
		return errLost()
	case errors.Is(err, errUnresponsive) && t != nil:
		t.crash()
		return action.Break("unresponsive", "the page does not answer; browser.reload or browser.open replaces its tab")
	case t != nil && t.crashed:
		return errCrashed()
	case isGone(err):
		return action.Fail("stale", "the page went away meanwhile; read the page again")
	}
	return err
}

func errSessionClosed() error {
	return action.Break("browser_closed", "the browser session has been closed")
}

func errLost() error {
	return action.Break("browser_closed", "the browser ended unexpectedly or hung, and its pages are gone; open a full URL to start anew")
}

func errCrashed() error {
	return action.Break("tab_crashed", "the tab crashed; browser.reload or browser.open replaces it")
}

// ready makes sure that there is a browser, a context and a tab.
func (s *Session) ready(ctx context.Context) error {
	var closed, linked, hasTab bool
	s.locked(func() {
		if s.link != nil && !s.link.alive() {
			s.dispose()
			s.lost = true
		}
		closed, linked, hasTab = s.closed, s.link != nil, len(s.tabs) > 0
	})
	if closed {
		return errSessionClosed()
	}
	if !linked {
		if err := s.createContext(ctx); err != nil {
			s.locked(s.dispose)
			return err
		}
	}
	if hasTab {
		return nil
	}
	_, err := s.newTab(ctx)
	return err
}

func (s *Session) createContext(ctx context.Context) error {
	headers, err := s.siteHeaders()
	if err != nil {
		return err
	}
	l, err := s.browser.connect(ctx)
	if err != nil {
		return err
	}
	request := proto.TargetCreateBrowserContext{DisposeOnDetach: true}
	if proxy, _ := url.Parse(s.config.Proxy); s.config.Proxy != "" {
		request.ProxyServer, request.ProxyBypassList = proxy.Scheme+"://"+proxy.Host, "<-loopback>"
	}
	var created proto.TargetCreateBrowserContextResult
	if err := l.root.Call(ctx, request, &created); err != nil {
		return err
	}
	folder := s.config.DownloadDir
	if folder == "" {
		folder = os.TempDir()
		if l.process != nil {
			folder = l.process.Profile
		}
		folder = filepath.Join(folder, "engine-downloads-"+string(created.BrowserContextID))
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	closed := false
	s.locked(func() {
		s.link, s.contextID, s.headers, s.downloadDir, closed = l, created.BrowserContextID, headers, folder, s.closed
		l.sessions.Store(string(s.contextID), s)
	})
	if closed {
		return errSessionClosed()
	}
	if err := l.root.Call(ctx, proto.BrowserSetDownloadBehavior{
		Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: created.BrowserContextID, DownloadPath: folder, EventsEnabled: true,
	}, nil); err != nil {
		return err
	}
	return s.loadStateFile(ctx)
}

// callBrowser sends a command to the browser itself.
func (s *Session) callBrowser(ctx context.Context, command cdp.Command, result any) error {
	var l *link
	if s.locked(func() { l = s.link }); l == nil {
		return cdp.ErrClosed
	}
	return l.root.Call(ctx, command, result)
}
