//go:build linux

package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/test/internal/proctree"
)

const (
	projectFolder = "project"
	tempFolder    = "tmp"

	// hangLimit is far above the longest limit of the engine's that a trial runs into, a plugin's minute of silence.
	hangLimit = 3 * time.Minute
)

// world is a project with a shop and scripted models. Their requests, and the ends of commands, are the events at which a fault can strike.
type world struct {
	*testing.T
	trial
	fault fault
	root  string
	site  string

	mu      sync.Mutex
	events  map[target]int
	struck  bool
	mended  bool
	spoiled int            // replies
	writes  map[string]int // by path and body
}

func newWorld(t *testing.T, tr trial, f fault) *world {
	// Orphans, the background process among them, then stay descendants of this process.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	root, err := os.MkdirTemp("/tmp", "faults") //nolint:usetesting // the engine ignores a TMPDIR that is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	w := &world{T: t, trial: tr, fault: f, root: root, events: map[target]int{}, writes: map[string]int{}}
	t.Cleanup(func() {
		orphans()
		if f.folder != "" {
			_ = syscall.Unmount(w.path(f.folder), syscall.MNT_DETACH)
		}
		os.RemoveAll(root)
	})
	err = errors.Join(os.Mkdir(w.path(projectFolder), 0o700), os.Mkdir(w.path(tempFolder), 0o700))
	if err == nil && f.folder != "" {
		err = mountSmallDisk(w.path(f.folder))
	}
	if err != nil {
		t.Fatal(err)
	}

	site := httptest.NewServer(w.shop())
	decisions := modeltest.TypeSafe(modeltest.Account{}, fallible(w, decider, decide))
	chat := modeltest.Chat(modeltest.Account{}, fallible(w, chatter, converse))
	for _, stop := range []func(){site.Close, decisions.Close, chat.Close} {
		t.Cleanup(stop)
	}
	w.site = site.URL
	w.write("engine.hcl", fmt.Sprintf(`
decision_model "scripted" {
  provider = "systemone"
  url      = %q
  model    = "scripted"
}
chat_model "default" {
  url     = %q
  model   = "scripted"
  timeout = "15s"
}
browser { assert_cap = "200ms" }
qa { review_every = 2 }
`, decisions.URL, chat.URL))
	return w
}

func (w *world) path(names ...string) string { return filepath.Join(w.root, filepath.Join(names...)) }

func (w *world) write(name, content string) {
	modeltest.WriteFiles(w, w.path(projectFolder), map[string]string{name: content})
}

// shop has a bug, so that some checks must never pass. A write counts before a fault strikes, as if its reply were lost.
func (w *world) shop() http.HandlerFunc {
	shop := app.New(app.WrongItemRemoved)
	return func(response http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/favicon.ico" { // comes at no fixed point
			return
		}
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			w.mu.Lock()
			w.writes[strings.TrimSpace(r.URL.Path+" "+string(body))]++
			w.mu.Unlock()
		}
		if w.event(""); r.URL.Path != "/route" {
			shop.ServeHTTP(response, r)
		}
	}
}

func fallible[Request any](w *world, model target, script modeltest.Script[Request]) modeltest.Script[Request] {
	return func(request Request) modeltest.Response {
		if w.event(model) {
			return w.fault.spoil(func() modeltest.Response { return script(request) })
		}
		return script(request)
	}
}

// event counts for every target that is there, and lets the fault strike. It reports whether to spoil the reply of the model that is asked.
func (w *world) event(asked target) (spoil bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.mended {
		return false
	}
	there := map[target][]int{disk: nil, asked: nil}
	for _, p := range proctree.Descendants() {
		there[roleOf(p)] = append(there[roleOf(p)], p.ID)
	}
	for each := range there {
		w.events[each]++
	}
	if !w.struck && w.Point > 0 && w.events[w.fault.target] == w.Point {
		w.struck = true
		victims := there[w.fault.target]
		if w.fault.target == plugin {
			victims = victims[w.Size%len(victims):][:1]
		}
		if w.fault.stalls {
			os.Stdin.Close() // gives up the trial's turn
		}
		for _, id := range victims {
			_ = syscall.Kill(id, w.fault.signal)
		}
		if w.fault.folder != "" {
			if err := fill(w.path(w.fault.folder), w.Size); err != nil {
				w.Error(err)
			}
		}
	}
	if spoil = w.struck && asked == w.fault.target && w.spoiled < w.fault.lasts[w.Size]; spoil {
		w.spoiled++
	}
	return spoil
}

func (w *world) hasStruck() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.struck
}

// harmed reports whether a fault may change an outcome. That of a decision model may cost only a shortcut.
func (w *world) harmed() bool { return w.hasStruck() && w.fault.target != decider }

// mend brings the models back and frees the disk. It leaves stalled processes for the engine to deal with.
func (w *world) mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mended = true
	if w.fault.folder != "" {
		_ = os.Remove(w.path(w.fault.folder, ballast))
	}
}

// forget makes the next run one that must go as if nothing had happened.
func (w *world) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.struck = false
	clear(w.writes)
}

func (w *world) timesWritten(write string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.writes[write]
}

// excuse takes one of a repeated write off the count.
func (w *world) excuse(write string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes[write] = min(w.writes[write], max(1, w.writes[write]-1))
}

func (w *world) run(work workload) {
	work.run(w)
	w.mu.Lock()
	defer w.mu.Unlock()
	for write, times := range w.writes {
		if times > 1 {
			w.Errorf("%s was done %d times", write, times)
		}
	}
}

// Exit codes.
const (
	ok      = 0
	failed  = 1
	unknown = 3
	broke   = 4
	killed  = -1
)

type ending struct {
	code           int
	stdout, stderr string
}

// engine runs one command to its end.
func (w *world) engine(args ...string) ending {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(w.Binaries, "engine"), args...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.path(projectFolder), &stdout, &stderr, hangLimit
	cmd.Env = append(os.Environ(), "TMPDIR="+w.path(tempFolder), "XDG_RUNTIME_DIR="+w.root)
	started := time.Now()
	err := cmd.Run()
	w.Logf("engine %q: %v after %.1f s, struck: %t\n%.600s\n%.2000s", args, cmd.ProcessState, time.Since(started).Seconds(), w.hasStruck(), &stdout, &stderr)
	if ctx.Err() != nil || cmd.ProcessState == nil {
		w.Fatal("it hung, or did not start:", err)
	}
	if strings.Contains(stderr.String(), "\ngoroutine ") {
		w.Error("it panicked")
	}
	return ending{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// exits checks that a command ended as it does with no fault, or else said that something broke. It reports the former.
func (w *world) exits(got ending, usual int) bool {
	allowed := []int{usual}
	if w.harmed() {
		allowed = append(allowed, map[bool]int{false: broke, true: killed}[w.fault.target == command])
	}
	if !slices.Contains(allowed, got.code) {
		w.Errorf("the exit code is %d, want one of %v", got.code, allowed)
	}
	return got.code == usual
}

// end checks that nothing is left behind.
func (w *world) end() {
	w.exits(w.engine("prima", "browser", "stop"), ok)
	for _, p := range orphans() {
		w.Errorf("an orphan is left: %.200s", p.Command)
	}
	if left, _ := os.ReadDir(w.path(tempFolder)); len(left) > 0 {
		w.Errorf("temporary files are left: %v", left)
	}
	w.checkFiles()
}
