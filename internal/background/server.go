//go:build linux || darwin

package background

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/signal"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

type server struct {
	build   string
	crashed bool // the process before this one
	stop    context.CancelFunc
	idle    *time.Timer
	headed  atomic.Bool

	turn    sync.Mutex // held by the connection that has the desk
	vault   *secret.Vault
	config  browser.Config
	browser *browser.Browser
	desk    *desk.Local
}

// Serve is the background process. It closes standard output once it listens, and returns when it is idle or stopped.
func Serve(socket string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	lock, err := claim(socket)
	if lock == nil {
		return err
	}
	defer lock.Close()
	crashed := os.Remove(socket) == nil // any other end removes it
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	s := &server{stop: stop, crashed: crashed, idle: time.AfterFunc(DefaultIdle, stop), vault: secret.NewVault(nil)}
	if s.build, err = build(); err != nil {
		return err
	}
	os.Stdout.Close()

	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		go s.serve(ctx, conn)
	}
	if s.turn.Lock(); s.browser != nil {
		s.browser.Close()
	}
	return nil
}

// claim makes this the session's only process. It waits for one that is ending, and returns nil if one is serving.
func claim(socket string) (*os.File, error) {
	lock, err := os.OpenFile(socket+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(helloLimit); syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil; time.Sleep(10 * time.Millisecond) {
		if status, err := Ask(socket, false); status != nil || err != nil {
			return nil, err
		}
		if time.Now().After(deadline) {
			return nil, errors.New("an earlier process of the session does not end")
		}
	}
	return lock, nil
}

func (s *server) serve(ctx context.Context, conn net.Conn) {
	decoder, encoder := json.NewDecoder(conn), json.NewEncoder(conn)
	var greeting hello
	if pid, err := peerOf(conn); err != nil || !runsThisBinary(pid) || decoder.Decode(&greeting) != nil {
		conn.Close()
		return
	}
	_ = encoder.Encode(Status{PID: os.Getpid(), Headed: s.headed.Load(), Build: s.build})
	if greeting.Stop {
		s.stop()
		select {} // the connection closes with the process, which tells the caller that the browser is gone
	}
	defer conn.Close()
	if greeting.Settings == nil || greeting.Build != s.build {
		return
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go beat(ctx, conn)
	requests := make(chan desk.Request)
	go func() {
		defer cancel()
		for {
			var request desk.Request
			if decoder.Decode(&request) != nil {
				return
			}
			select {
			case requests <- request:
			case <-ctx.Done():
				return
			}
		}
	}()

	s.turn.Lock()
	defer s.turn.Unlock()
	s.idle.Stop()
	defer s.idle.Reset(cmp.Or(greeting.Settings.Idle, DefaultIdle))
	adopted := s.adopt(ctx, *greeting.Settings)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case request := <-requests:
			result, err := json.RawMessage(nil), cmp.Or(adopted, ctx.Err())
			if err == nil {
				result, err = s.desk.Do(ctx, request)
			}
			_ = encoder.Encode(newReply(result, err))
		}
	}
}

// beat shows a waiting caller that the process lives. JSON allows the blanks between replies.
func beat(ctx context.Context, conn net.Conn) {
	for tick := time.Tick(helloLimit / 10); ; {
		select {
		case <-tick:
			_, _ = conn.Write([]byte(" "))
		case <-ctx.Done():
			return
		}
	}
}

// adopt takes the caller's secrets and browser settings. Other settings need a
// new browser, which gets the old one's sign-in state, page and notes.
func (s *server) adopt(ctx context.Context, settings Settings) error {
	s.vault.Replace(settings.Secrets)
	config := settings.Browser
	config.Headed = config.Headed || s.config.Headed // a window stays until the session stops: a person may be typing in it
	if s.browser != nil && reflect.DeepEqual(config, s.config) {
		return nil
	}
	next := browser.New(config, s.vault)
	session := next.NewSession(browser.SessionOptions{Lost: s.crashed && s.browser == nil})
	if s.browser == nil {
		s.desk = desk.NewLocal(session)
	} else {
		if err := s.moveTo(ctx, session); err != nil {
			next.Close()
			return err
		}
		s.browser.Close()
		s.desk.Session = session
	}
	s.browser, s.config = next, config
	s.headed.Store(config.Headed)
	return nil
}

// moveTo fails only if the new browser does not work. An old one that does not has nothing to hand over.
func (s *server) moveTo(ctx context.Context, session *browser.Session) error {
	state, exportErr := s.desk.ExportState(ctx)
	raw, readErr := s.desk.Do(ctx, desk.Request{Action: "browser.read", Args: json.RawMessage("{}")})
	var page web.Page
	if cmp.Or(exportErr, readErr) != nil || json.Unmarshal(raw, &page) != nil {
		return ctx.Err()
	}
	if err := session.ImportState(ctx, state); err != nil {
		return err
	}
	args, _ := json.Marshal(web.OpenArgs{URL: page.URL})
	_, _ = desk.NewLocal(session).Do(ctx, desk.Request{Action: "browser.open", Args: args}) // the new settings may refuse it
	return nil
}
