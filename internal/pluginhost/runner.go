package pluginhost

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/engine/engine/internal/procgroup"
	"github.com/engine/engine/internal/terminal"
)

// runner starts a plugin for go-plugin, whose own runner would share the
// engine's standard input and leave the plugin behind when the engine is killed.
type runner struct {
	cmd       *exec.Cmd
	socketDir string
	lifeline  io.Closer
	stdout    *io.PipeReader // has only the handshake
	handshake atomic.Value
	stderr    tail
	exited    chan struct{}
}

// prepare is go-plugin's RunnerFunc; `template` holds the handshake's variables.
func (r *runner) prepare(p *Plugin, template *exec.Cmd, socketDir string) {
	r.cmd = exec.Command(p.Command[0], p.Command[1:]...)
	r.cmd.Env, r.cmd.Stderr, r.socketDir = append(procgroup.Environment(p.PassEnv...), template.Env...), &r.stderr, socketDir
	r.cmd.WaitDelay = 100 * time.Millisecond // for children that hold its stderr
	procgroup.Lead(r.cmd)
}

func (r *runner) Start(context.Context) (err error) {
	// Nothing is written to this pipe. The plugin exits when it closes, which it does however the engine ends.
	if r.lifeline, err = r.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer writeEnd.Close()
	r.cmd.Stdout = writeEnd
	if err := r.cmd.Start(); err != nil {
		stdout.Close()
		return err
	}
	var toLibrary *io.PipeWriter
	r.stdout, toLibrary = io.Pipe()
	go r.relay(stdout, toLibrary)
	go func() {
		_ = r.cmd.Wait() // ProcessState has the cause
		procgroup.Kill(r.cmd.Process.Pid)
		close(r.exited)
	}()
	return nil
}

// relay gives go-plugin the first line. The rest is output like any other, which go-plugin would stop reading at a long line.
func (r *runner) relay(stdout *os.File, toLibrary *io.PipeWriter) {
	defer stdout.Close()
	lines := bufio.NewReaderSize(stdout, 16<<10) // room for a certificate
	first, _ := lines.ReadSlice('\n')
	r.handshake.Store(string(first))
	_, _ = toLibrary.Write(first)
	toLibrary.Close()
	_, _ = io.Copy(&r.stderr, lines)
}

// protocolVersion is the one that the handshake named, or -1.
func (r *runner) protocolVersion() (version int) {
	line, _ := r.handshake.Load().(string)
	if _, err := fmt.Sscanf(line, "1|%d|", &version); err != nil {
		return -1
	}
	return version
}

func (r *runner) started() bool { return r.stdout != nil }

func (r *runner) hasExited() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

func (r *runner) Wait(context.Context) error {
	<-r.exited
	return r.stdout.Close()
}

func (r *runner) Kill(context.Context) error {
	if r.started() && !r.hasExited() {
		procgroup.Kill(r.cmd.Process.Pid)
		<-r.exited
	}
	return nil
}

func (r *runner) ID() string {
	if !r.started() {
		return "none" // go-plugin removes the socket's folder only for a runner with an ID
	}
	return strconv.Itoa(r.cmd.Process.Pid)
}

func (r *runner) Name() string                    { return r.cmd.Path }
func (r *runner) Stdout() io.ReadCloser           { return r.stdout }
func (r *runner) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (r *runner) Diagnose(context.Context) string { return "" }

func (r *runner) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (r *runner) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

// tail keeps the end of what a plugin prints.
type tail struct {
	mu   sync.Mutex
	text []byte
	log  io.Writer // may be nil
}

const (
	tailBytes = 8 << 10
	tailLines = 20
)

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.log != nil {
		fmt.Fprint(t.log, terminal.Plain(string(p)))
	}
	t.text = append(t.text, p...)
	if excess := len(t.text) - tailBytes; excess > 0 {
		t.text = t.text[:copy(t.text, t.text[excess:])]
	}
	return len(p), nil
}

// String gives the last lines as the end of an error message.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.text))
	if text == "" {
		return "It printed nothing."
	}
	lines := strings.Split(text, "\n")
	return "Its last output:\n  " + strings.Join(lines[max(0, len(lines)-tailLines):], "\n  ")
}
