// Package browser drives Chromium for the browser.* actions. One Browser serves
// a process, and each run has a Session with cookies and tabs of its own.
package browser

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/browser/chrome"
	"github.com/engine/engine/internal/browser/page"
	"github.com/engine/engine/internal/secret"
)

// Find gives the executable that ENGINE_BROWSER names, or else an installed Chrome, Chromium or Edge.
func Find() (string, error) { return chrome.Find() }

// Browser starts Chromium on first use, and again if it dies. It is safe for concurrent use.
type Browser struct {
	config Config
	vault  *secret.Vault

	mu     sync.Mutex
	link   *link
	closed bool
}

// New starts nothing. The vault may be nil.
func New(config Config, vault *secret.Vault) *Browser {
	return &Browser{config: config.withDefaults(), vault: vault}
}

// Close ends the browser, or lets go of one that was attached to.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.link != nil {
		b.link.close()
	}
}

// link is the connection to one running browser.
type link struct {
	conn            *cdp.Conn
	root            cdp.Session
	process         *chrome.Process // nil if the browser was attached to
	tracker, reader string
	sessions        sync.Map // browser context id → *Session
}

func (b *Browser) connect(ctx context.Context) (*link, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, action.Break("browser_closed", "the browser has been closed")
	}
	if b.link != nil {
		if b.link.alive() {
			return b.link, nil
		}
		b.link.close()
	}
	if err := b.config.Validate(); err != nil {
		return nil, err
	}
	transport, process, err := b.start(ctx)
	if err != nil {
		return nil, action.Break("no_browser", "cannot start the browser: %v", err)
	}
	channel := rand.Text()
	l := &link{conn: cdp.New(transport), process: process, tracker: page.Tracker(channel), reader: page.Reader(channel, b.vault.Longest())}
	l.root = l.conn.Session("")
	l.root.Handle(l.handle)
	if err := l.root.Call(ctx, autoAttach("page"), nil); err != nil {
		defer l.close()
		if errors.Is(err, cdp.ErrClosed) && process != nil {
			return nil, action.Break("no_browser", "the browser ended as it started:\n%s", process.LastWords())
		}
		return nil, err
	}
	b.link = l
	go l.watch()
	return l, nil
}

// watch ends a browser that has stopped answering, so that calls fail and the next open gets a new one.
func (l *link) watch() {
	for tick := time.Tick(answerCap / 15); ; {
		select {
		case <-l.conn.Closed():
			return
		case <-tick:
			hung := time.AfterFunc(answerCap, l.close)
			_ = l.root.Call(context.Background(), proto.BrowserGetVersion{}, nil)
			hung.Stop()
		}
	}
}

func (b *Browser) start(ctx context.Context) (cdp.Transport, *chrome.Process, error) {
	if b.config.CDP != "" {
		transport, err := cdp.Dial(ctx, b.config.CDP)
		return transport, nil, err
	}
	options := chrome.Options{Path: b.config.Path, Headed: b.config.Headed}
	var err error
	if options.Path == "" {
		if options.Path, err = Find(); err != nil {
			return nil, nil, err
		}
	}
	if options.Authorities, err = readAuthorities(b.config.CAFile); err != nil {
		return nil, nil, err
	}
	process, err := chrome.Launch(options)
	if err != nil {
		return nil, nil, err
	}
	return process.Transport, process, nil
}

func readAuthorities(path string) ([][]byte, error) {
	if path == "" {
		return nil, nil
	}
	rest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var certificates [][]byte
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, block.Bytes)
		}
	}
	if certificates == nil {
		return nil, errors.New("ca_file " + path + " holds no PEM certificate")
	}
	return certificates, nil
}

// autoAttach holds each new target of some types until it has been set up.
func autoAttach(types ...string) cdp.Command {
	var filter []map[string]string
	for _, kind := range types {
		filter = append(filter, map[string]string{"type": kind})
	}
	return cdp.Raw{Method: "Target.setAutoAttach", Params: map[string]any{
		"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter,
	}}
}

func (l *link) alive() bool {
	select {
	case <-l.conn.Closed():
		return false
	default:
		return true
	}
}

func (l *link) close() {
	l.conn.Close()
	if l.process != nil {
		l.process.Close()
	}
}

// attachment is the part of Target.attachedToTarget that we use.
type attachment struct {
	SessionID  string
	TargetInfo struct{ TargetID, Type, BrowserContextID string }
}

// decode reads the fields of an event that T names. Events are decoded into our
// own small types, because their other fields change between browser versions.
func decode[T any](params json.RawMessage) T {
	var event T
	_ = json.Unmarshal(params, &event) // a field that does not fit stays empty
	return event
}

// handle routes the browser's own events to the sessions.
func (l *link) handle(method string, params json.RawMessage) {
	if method != "Target.attachedToTarget" {
		l.sessions.Range(func(_, s any) bool {
			s.(*Session).handleBrowserEvent(method, params)
			return true
		})
		return
	}
	event := decode[attachment](params)
	if s, ours := l.sessions.Load(event.TargetInfo.BrowserContextID); ours {
		s.(*Session).adopt(event)
	} else {
		l.release(l.root, event.SessionID)
	}
}

// release lets a target that we do not drive run on.
func (l *link) release(parent cdp.Session, id string) {
	target := l.conn.Session(id)
	target.Handle(func(string, json.RawMessage) {})
	resumed := target.Send(proto.RuntimeRunIfWaitingForDebugger{})
	go func() {
		_ = resumed.Wait(context.Background(), nil)
		parent.Send(proto.TargetDetachFromTarget{SessionID: proto.TargetSessionID(id)})
		target.Drop()
	}()
}
