//go:build unix

package main

import (
	"bufio"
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

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/engine/engine/internal/modeltest"
)

// probeProject writes a project that has the test plugin.
func probeProject(t *testing.T, flows string) string {
	t.Helper()
	probe, err := exec.LookPath("probe")
	if err != nil {
		t.Fatal(err)
	}
	dir := writeProject(t, map[string]string{"flows/f.hcl": flows})
	if out, err := exec.Command("engine", "plugins", "install", probe, "-C", dir).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	return dir
}

func writeProject(t testing.TB, files map[string]string) string {
	return modeltest.WriteFiles(t, t.TempDir(), files)
}

// awaitEnd returns when a process has ended; the test's own timeout bounds it. Nobody may reap an orphan, so a zombie counts.
func awaitEnd(pid string) {
	for {
		if state, err := exec.Command("ps", "-o", "stat=", "-p", pid).Output(); err != nil || strings.Contains(string(state), "Z") {
			return
		}
	}
}

func TestNoOrphanAfterASignal(t *testing.T) {
	for signal, code := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			cmd := exec.Command("engine", "run", "probe.hang", "-C", probeProject(t, ""))
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stderr, _ := cmd.StderrPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			var plugin, child, socketFolder string
			if _, err := fmt.Fscanf(bufio.NewReader(stderr), "probe.hang: hanging %s %s %s\n", &plugin, &child, &socketFolder); err != nil {
				t.Fatal(err)
			}
			if exec.Command("ps", "-p", plugin+","+child).Run() != nil {
				t.Fatal("ps does not see the plugin")
			}
			if err := syscall.Kill(-cmd.Process.Pid, signal); err != nil { // the whole group, as a terminal does
				t.Fatal(err)
			}
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != code {
				t.Errorf("ended with %s, want exit code %d", cmd.ProcessState, code)
			}
			awaitEnd(plugin)
			awaitEnd(child)
			if _, err := os.Stat(socketFolder); err == nil {
				t.Errorf("%s is left", socketFolder)
			}
		})
	}
}

func TestAPluginReadsNoneOfTheEnginesInput(t *testing.T) {
	input, feed, _ := os.Pipe()
	defer input.Close()
	fmt.Fprint(feed, "for the engine")
	feed.Close()
	cmd := exec.Command("engine", "run", "probe.look", "-C", probeProject(t, ""))
	cmd.Stdin = input
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	if left, _ := io.ReadAll(input); string(left) != "for the engine" {
		t.Errorf("only %q is left", left)
	}
}

const tracedFlows = `
flow "traced" {
  step "probe.call" "relay" { action = "decision.pick" }
  step "probe.look" "look" {}
  result = step.look.trace_id
}
decision "pick" {
  choice "fruit" {
    question = "Which fruit?"
    options  = ["apple", "pear"]
    match    = "pear"
  }
  approve { result = 1 }
  fallback { result = 2 }
}`

func TestOneTraceAcrossProcesses(t *testing.T) {
	var mu sync.Mutex
	names, parents, traces, details := map[string]string{}, map[string]string{}, map[string]bool{}, ""
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var request collector.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &request); err != nil {
			t.Error(err)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, scope := range request.GetResourceSpans()[0].GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				names[string(span.GetSpanId())], parents[span.GetName()] = span.GetName(), string(span.GetParentSpanId())
				traces[fmt.Sprintf("%x\n", span.GetTraceId())] = true
				details += fmt.Sprint(span.GetAttributes())
			}
		}
	}))
	defer server.Close()

	cmd := exec.Command("engine", "run", "traced", "-C", probeProject(t, tracedFlows))
	cmd.Env = append(os.Environ(), "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	seenByPlugin, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	if len(traces) != 1 || !traces[string(seenByPlugin)] {
		t.Errorf("the plugin saw trace %s, and the collector %v", seenByPlugin, traces)
	}
	var chain []string
	for name := "judge.decide"; name != ""; name = names[parents[name]] {
		chain = append(chain, name)
	}
	if want := []string{"judge.decide", "step decision.pick", "plugin probe.call", "step probe.call", "run flow.traced"}; !slices.Equal(chain, want) {
		t.Errorf("got %q, want %q", chain, want)
	}
	for _, want := range []string{"Which fruit?", `"pear"`, "judge.probability", "judge.threshold", `"match"`, `"approve"`, "relayed"} {
		if !strings.Contains(details, want) {
			t.Errorf("no span has %s", want)
		}
	}
}

func TestASilentCollectorCostsOneWarning(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer server.Close()
	cmd := exec.Command("engine", "run", "traced", "-C", probeProject(t, tracedFlows))
	cmd.Env = append(os.Environ(), "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL)
	if out, err := cmd.CombinedOutput(); err != nil || strings.Count(string(out), "traces were not exported") != 1 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSIGTERMStillTearsDownAndWritesReports(t *testing.T) {
	asked, tornDown := make(chan struct{}), make(chan struct{})
	chat := modeltest.Chat(modeltest.Account{}, func(modeltest.ChatRequest) modeltest.Response {
		close(asked)
		return modeltest.Hang()
	})
	defer chat.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fmt.Fprint(w, "<h1>Site</h1>"); r.URL.Path == "/clean" {
			close(tornDown)
		}
	}))
	defer site.Close()
	cmd := exec.Command("engine", "qa", "plan.md", "--url", site.URL, "--junit", "junit.xml", "--html", "report.html")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Dir = writeProject(t, map[string]string{
		"engine.hcl":  fmt.Sprintf("chat_model \"default\" {\nurl = %q\nmodel = \"m\"\n}", chat.URL),
		"flows/f.hcl": "flow \"clean\" {\nstep \"browser.open\" \"o\" { url = \"/clean\" }\n}",
		"plan.md":     "# Slow\nTeardown: clean\n## Expected\n- It ends\n",
	})
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	<-asked
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("ended with %s", cmd.ProcessState)
	}
	for _, name := range []string{"junit.xml", "report.html"} {
		if report, _ := os.ReadFile(filepath.Join(cmd.Dir, name)); !strings.Contains(string(report), "interrupted") {
			t.Errorf("%s is %q", name, report)
		}
	}
	select {
	case <-tornDown:
	default:
		t.Error("the teardown did not run")
	}
}
