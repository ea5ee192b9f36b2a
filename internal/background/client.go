//go:build linux || darwin

package background

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/desk"
)

// helloLimit is how long the process may be silent before it counts as hung, and is replaced.
const helloLimit = 10 * time.Second

var errNotRunning = errors.New("the session's background process is not running")

// link is one connection. It has the desk to itself until it closes.
type link struct {
	conn    net.Conn
	decoder *json.Decoder
	status  Status
}

// watched fails a read after helloLimit of silence. A process that is at work keeps sending blanks.
type watched struct{ net.Conn }

func (w watched) Read(p []byte) (n int, err error) {
	for range 2 { // one deadline may pass while this process is suspended
		_ = w.SetReadDeadline(time.Now().Add(helloLimit / 2))
		if n, err = w.Conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

// greet connects. It ends a process of another build, or a hung one, and reports that as not running.
func greet(socket string, greeting hello) (*link, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, errNotRunning
	}
	l := &link{conn: conn, decoder: json.NewDecoder(watched{conn})}
	pid, err := peerOf(conn)
	if err == nil {
		greeting.Build, err = build()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	_ = conn.SetWriteDeadline(time.Now().Add(helloLimit))
	signal := syscall.SIGTERM
	if runsThisBinary(pid) { // no secret goes to any other
		if err = json.NewEncoder(conn).Encode(greeting); err == nil {
			err = l.decoder.Decode(&l.status)
		}
		if err == nil && l.status.Build == greeting.Build {
			return l, nil
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			signal = syscall.SIGKILL
		}
	}
	conn.Close()
	if pid > 0 {
		_ = syscall.Kill(pid, signal)
	}
	return nil, errNotRunning
}

// Ask gives the status of a session's process, or nil if there is none. With stop, it ends the process and waits for that.
func Ask(socket string, stop bool) (*Status, error) {
	l, err := greet(socket, hello{Stop: stop})
	if errors.Is(err, errNotRunning) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer l.conn.Close()
	if stop {
		_, _ = io.Copy(io.Discard, l.conn)
	}
	return &l.status, nil
}

// remote is a desk in the background process.
type remote struct {
	socket   string
	settings Settings

	mu   sync.Mutex
	link *link // nil until first use, and after a broken or cancelled call
}

// Connect returns a session's desk. Its process starts on first use.
func Connect(socket string, settings Settings) (desk.Desk, error) {
	return &remote{socket: socket, settings: settings}, nil
}

func (r *remote) Do(ctx context.Context, request desk.Request) (json.RawMessage, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for tries := 0; r.link == nil; tries++ {
		var err error
		if r.link, err = greet(r.socket, hello{Settings: &r.settings}); errors.Is(err, errNotRunning) && tries < 3 {
			err = r.start()
		}
		if err != nil {
			return nil, action.Break("no_session", "the session could not be opened: %v", err)
		}
	}
	// Closing the connection is what cancels the action.
	conn := r.link.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer reply
	_ = conn.SetWriteDeadline(time.Now().Add(helloLimit))
	err := json.NewEncoder(conn).Encode(request)
	if err == nil {
		err = r.link.decoder.Decode(&answer)
	}
	if err != nil {
		conn.Close()
		r.link = nil
		failure := action.Break("no_session", "the session's background process ended or hung during %s; the next command starts a new one", request.Action)
		if failure.MayHaveActed = true; ctx.Err() != nil {
			failure.Message = context.Cause(ctx).Error()
		}
		return nil, failure
	}
	if answer.Err != nil {
		return nil, answer.Err
	}
	return answer.Result, nil
}

// start returns when the new process listens, or has found that another does.
func (r *remote) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, Argument, r.socket)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	ready, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	complaint, _ := io.ReadAll(ready)
	go func() { _ = cmd.Wait() }()
	if len(complaint) > 0 {
		return fmt.Errorf("%s", complaint)
	}
	return nil
}

func (r *remote) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.link != nil {
		r.link.conn.Close()
		r.link = nil
	}
}
