//go:build unix

package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/engine/engine/internal/cli"
	"github.com/engine/engine/internal/modeltest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"engine-worker": main, "engine": cli.Main})
}

const password = "s3cret-pa55word"

// rig is a queue of its own, a site that counts its visits, and the files that all machines hold.
type rig struct {
	testing.TB
	queue string
	site  *httptest.Server
	files map[string]string

	mu     sync.Mutex
	visits map[string]int
	// visited, if set, may hold a request up.
	visited func(*http.Request)
}

func newRig(t testing.TB, flows string) *rig {
	if os.Getenv("ENGINE_TEST_TEMPORAL") == "" {
		t.Skip("needs a Temporal server; run make test-fleet")
	}
	r := &rig{TB: t, queue: rand.Text(), visits: map[string]int{}}
	r.site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.visits[request.URL.Path]++
		r.mu.Unlock()
		if r.visited != nil {
			r.visited(request)
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<title>Help</title><h1>Help</h1><p>Returns take 30 days. The password is %s.", password)
	}))
	t.Cleanup(r.site.Close)
	r.files = map[string]string{"flows/f.hcl": strings.ReplaceAll(flows, "SITE", r.site.URL)}
	return r
}

func (r *rig) visitsOf(path string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.visits[path]
}

// machine writes a copy of the project, with files of its own.
func (r *rig) machine(own map[string]string) string {
	files := maps.Clone(r.files)
	maps.Copy(files, own)
	files["engine.hcl"] += fmt.Sprintf("secret \"password\" {\nenv = \"PASSWORD\"\norigins = [%q]\n}\n", r.site.URL)
	return modeltest.WriteFiles(r, r.TempDir(), files)
}

func (r *rig) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("engine-worker", append(args, "--queue", r.queue)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PASSWORD="+password)
	return cmd
}

// withChat is the engine.hcl of a machine whose chat model passes a scenario. It calls hold, if any, with the scenario's number.
func (r *rig) withChat(hold func(scenario int) bool) map[string]string {
	number := regexp.MustCompile(`Case (\d+)`)
	chat := modeltest.Chat(modeltest.Account{}, func(request modeltest.ChatRequest) modeltest.Response {
		switch {
		case len(request.Tools) > 0:
			if n, _ := strconv.Atoi(number.FindStringSubmatch(request.Text())[1]); hold != nil && hold(n) {
				return modeltest.Hang()
			}
			return modeltest.CallTool("finish", "{}")(request)
		case strings.Contains(request.Text(), `"assertions"`):
			return modeltest.Say(`{"assertions":[{"kind":"text","text":"30 days"}]}`)(request)
		}
		return modeltest.Say(`{"verdict":"passed","reason":"Shown."}`)(request)
	})
	r.Cleanup(chat.Close)
	return map[string]string{"engine.hcl": fmt.Sprintf("chat_model \"default\" {\nurl = %q\nmodel = \"m\"\n}\n", chat.URL)}
}

// serve starts a worker, and returns once it has connected.
func (r *rig) serve(dir string, flags ...string) *exec.Cmd {
	cmd := r.command(dir, append([]string{"serve"}, flags...)...)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.HasPrefix(line, "Serving") {
		r.Fatal(line)
	}
	go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the worker
	return cmd
}

// start runs a command, and gives a function that waits for its output and wants an exit code.
func (r *rig) start(cmd *exec.Cmd) func(code int) (stdout, stderr string) {
	var out, errs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Start(); err != nil {
		r.Fatal(err)
	}
	return func(code int) (string, string) {
		r.Helper()
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
			r.Fatalf("%v: %v, want %d\n%.3000s\n%.3000s", cmd.Args, cmd.ProcessState, code, &errs, &out)
		}
		return out.String(), errs.String()
	}
}

func (r *rig) submit(dir string, code int, args ...string) (stdout, stderr string) {
	r.Helper()
	return r.start(r.command(dir, append([]string{"submit"}, args...)...))(code)
}

// planOf has scenarios that each open a page of their own. The odd ones are repeatable.
func planOf(scenarios int, head string) map[string]string {
	plan := "# Help\n" + head
	for i := range scenarios {
		plan += fmt.Sprintf("\n## Case %d\nURL: /%[1]d\nRepeatable: %t\n\n### Steps\n- Read the page\n\n### Expected\n- Returns still take 30 days\n", i, i%2 == 1)
	}
	return map[string]string{"plan.md": plan}
}
