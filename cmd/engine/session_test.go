//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/background"
)

// shell runs commands in a project of its own, and stops its session at the end.
type shell struct {
	t           testing.TB
	dir, binary string
}

func newShell(t testing.TB, binary string) *shell {
	s := &shell{t: t, dir: t.TempDir(), binary: binary}
	t.Cleanup(func() { s.run("prima", "browser", "stop") })
	return s
}

func (s *shell) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.binary, args...)
	cmd.Dir = s.dir
	return cmd
}

func (s *shell) run(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

// install puts a new copy of the engine at the shell's path.
func (s *shell) install() {
	built, _ := exec.LookPath("engine")
	_ = os.Remove(s.binary)
	if out, err := exec.Command("cp", built, s.binary).CombinedOutput(); err != nil {
		s.t.Fatal(err, string(out))
	}
}

func (s *shell) pid() int {
	var status engine.SessionStatus
	_ = json.Unmarshal([]byte(s.run("prima", "browser", "status", "--json")), &status)
	return status.PID
}

func servePage(t testing.TB, page string, hit func(name string, r *http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutPrefix(r.URL.Path, "/hit/"); ok {
			hit(name, r)
		} else {
			fmt.Fprint(w, "<!doctype html>", page)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestTheNextCommandWorksAfterACrashOrAnUpgrade(t *testing.T) {
	t.Parallel()
	url := servePage(t, "<title>Here</title>", nil)
	s := newShell(t, filepath.Join(t.TempDir(), "engine"))
	s.install()
	s.run("prima", "go", url)
	for _, mishap := range []func(pid int){func(pid int) { _ = syscall.Kill(pid, syscall.SIGKILL) }, func(int) { s.install() }} {
		old := s.pid()
		mishap(old)
		if out := s.run("prima", "go", url); !strings.Contains(out, "Here") || s.pid() == old || old == 0 {
			t.Errorf("process %d, then %d: %s", old, s.pid(), out)
		}
		awaitEnd(strconv.Itoa(old))
	}
}

func TestASessionEndsWhenIdle(t *testing.T) {
	t.Setenv("ENGINE_SESSION_IDLE", "10ms")
	s := newShell(t, "engine")
	s.run("prima", "browser", "start")
	if pid := s.pid(); pid != 0 {
		awaitEnd(strconv.Itoa(pid))
	}
	if s.pid() != 0 {
		t.Error("it still runs")
	}
}

func TestTheSocketIsPrivateAndServesOnlyTheEngine(t *testing.T) {
	t.Parallel()
	s := newShell(t, filepath.Join(t.TempDir(), "engine"))
	s.install()
	s.run("prima", "browser", "start")
	dir, _ := filepath.EvalSymlinks(s.dir)
	socket, err := background.SocketPath(dir, "default")
	if err != nil {
		t.Fatal(err)
	}
	if folder, _ := os.Stat(filepath.Dir(socket)); folder.Mode().Perm() != 0o700 {
		t.Errorf("the folder's mode is %s", folder.Mode())
	}
	if runtime.GOOS != "linux" {
		return
	}
	// This process is the same user's, and another executable.
	conn, err := net.Dial("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprintln(conn, `{"stop": true}`)
	if reply, _ := io.ReadAll(conn); len(reply) > 0 || s.pid() == 0 {
		t.Errorf("it answered %q", reply)
	}
}

func TestAnInterruptedCommandTakesNoFurtherAction(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		first, release := make(chan struct{}), make(chan struct{})
		var second atomic.Bool
		url := servePage(t, `<button onclick="fetch('/hit/first')">First</button><button onclick="fetch('/hit/second')">Second</button>`, func(name string, _ *http.Request) {
			if second.Store(second.Load() || name == "second"); name == "first" {
				close(first)
				<-release
			}
		})
		s := newShell(t, "engine")
		s.run("prima", "go", url)
		cmd := s.command("prima", "do", "click First", "click Second")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		<-first
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		close(release)
		if out := s.run("prima", "state"); second.Load() || !strings.Contains(out, "Second") {
			t.Errorf("%s: the second was clicked: %t\n%s", signal, second.Load(), out)
		}
	}
}

func TestAPersonAtATerminalIsAsked(t *testing.T) {
	t.Parallel()
	var paid atomic.Int32
	s := newShell(t, "engine")
	s.run("prima", "go", servePage(t, `<button onclick="fetch('/hit/pay')">Pay</button>`, func(string, *http.Request) { paid.Add(1) }))
	for answer, code := range map[string]int{"\n": 1, "y\n": 0} {
		cmd := s.command("prima", "do", "click Pay")
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(terminal, answer)
		screen, _ := io.ReadAll(terminal)
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(screen), `Click button "Pay" at http`) {
			t.Errorf("%q: %s\n%s", answer, cmd.ProcessState, screen)
		}
		terminal.Close()
	}
	if paid.Load() != 1 {
		t.Errorf("paid %d times", paid.Load())
	}
}

func BenchmarkWarmCommand(b *testing.B) {
	s := newShell(b, realBinary(b))
	s.run("prima", "go", servePage(b, "<h1>Hello</h1><button>Go</button>", nil))
	for _, command := range []string{"browser status", "state"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				s.run(strings.Fields("prima " + command)...)
			}
		})
	}
}
