//go:build unix

package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/proto"

	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

func suiteIn(t testing.TB, text string) (suite report.Suite) {
	if err := json.Unmarshal([]byte(text), &suite); err != nil {
		t.Fatal(err)
	}
	return suite
}

// The doomed worker is killed while it holds one repeatable scenario and one that is not.
func TestEachScenarioIsReportedOnceThoughAWorkerIsKilled(t *testing.T) {
	const scenarios = 200
	r := newRig(t, "")
	var held [2]atomic.Int32
	stuck := make(chan bool)
	doomed := r.serve(r.machine(r.withChat(func(n int) bool {
		hold := n > 20 && held[n%2].CompareAndSwap(0, int32(n))
		if hold {
			stuck <- true
		}
		return hold
	})))
	r.serve(r.machine(r.withChat(nil)))
	r.serve(r.machine(r.withChat(nil)))
	wait := r.start(r.command(r.machine(planOf(scenarios, "")), "submit", "qa", "plan.md", "--url", r.site.URL, "--json", "--lost-after", "15s"))
	<-stuck
	<-stuck
	_ = doomed.Process.Kill()

	stdout, stderr := wait(4)
	suite, lost, again := suiteIn(t, stdout), int(held[0].Load()), int(held[1].Load())
	if len(suite.Scenarios) != scenarios || len(regexp.MustCompile(`(?m)^\[\d+/200\] (PASS|ERROR)`).FindAllString(stderr, -1)) != scenarios {
		t.Fatalf("%d scenarios were reported:\n%s", len(suite.Scenarios), stderr)
	}
	for i, s := range suite.Scenarios {
		status, visits := report.Passed, 1
		switch i {
		case lost:
			status = report.Error
		case again:
			visits = 2
		}
		if got := r.visitsOf(fmt.Sprint("/", i)); s.Title != fmt.Sprint("Case ", i) || s.Status != status || got != visits {
			t.Errorf("%s ran %d times, and is %s: %s", s.Title, got, s.Status, s.Reason)
		}
	}
	if reason := suite.Scenarios[lost].Reason; !strings.HasPrefix(reason, "Interrupted") || !strings.Contains(reason, "not marked repeatable") {
		t.Error(reason)
	}
}

const hooks = `
flow "seed" {
  step "http.request" "get" { url = "SITE/seed" }
}
flow "clear" {
  step "http.request" "get" { url = "SITE/clear" }
}`

func TestAFleetGivesWhatALocalRunDoes(t *testing.T) {
	r := newRig(t, hooks)
	plan := planOf(3, "Setup: seed\nTeardown: clear\n")
	plan["plan.md"] += "\n## Case 3\n\n### Steps\n- Remember ${secret.password}, which is " + password + "\n\n### Expected\n- A sofa is on offer\n"
	worker := r.machine(r.withChat(nil))
	r.serve(worker)
	home := r.machine(plan)

	local := exec.Command("engine", "qa", filepath.Join(r.machine(plan), "plan.md"), "--url", r.site.URL, "-C", worker)
	local.Env = r.command("").Env
	wantOut, wantErr := r.start(local)(3)
	gotOut, gotErr := r.submit(home, 3, "qa", "plan.md", "--url", r.site.URL, "--parallel", "1", "--junit", "junit.xml", "--html", "report.html")
	varying := regexp.MustCompile(`[\d.]+ ?m?s\b|\S*plan\.(md|recordings)`)
	if got, want := varying.ReplaceAllString(gotErr+gotOut, ""), varying.ReplaceAllString(wantErr+wantOut, ""); got != want {
		t.Errorf("the fleet printed\n%s\nand a local run\n%s", got, want)
	}
	if r.visitsOf("/seed") != 2 || r.visitsOf("/clear") != 2 {
		t.Errorf("the hooks ran %v", r.visits)
	}

	// The recordings came home, and travel with the next run.
	stdout, _ := r.submit(home, 0, "qa", "plan.md", "--url", r.site.URL, "--replay=strict", "--grep", "Case [0-2]", "--json")
	if suite := suiteIn(t, stdout); suite.Usage.ChatRequests > 0 || suite.Scenarios[2].ReplayMark() != "replayed" {
		t.Error(stdout)
	}
	if history := r.history(); strings.Contains(history, password) || !strings.Contains(history, "which is {{secret:password}}") {
		t.Error("the history has the password, or not its placeholder")
	}
}

// history is all that Temporal keeps of the rig's queue.
func (r *rig) history() string {
	temporal, err := client.Dial(client.Options{HostPort: os.Getenv("TEMPORAL_ADDRESS")})
	if err != nil {
		r.Fatal(err)
	}
	defer temporal.Close()
	listed, err := temporal.ListWorkflow(r.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("TaskQueue STARTS_WITH '%s'", r.queue)})
	if err != nil {
		r.Fatal(err)
	}
	var all []byte
	for _, execution := range listed.GetExecutions() {
		for events := temporal.GetWorkflowHistory(r.Context(), execution.GetExecution().GetWorkflowId(), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, _ := events.Next()
			all, _ = proto.MarshalOptions{}.MarshalAppend(all, event)
		}
	}
	return string(all)
}

func TestWorkersRefuseWhatTheyDoNotHold(t *testing.T) {
	r := newRig(t, hooks)
	worker := r.machine(r.withChat(nil))
	r.serve(worker)
	plan := planOf(1, "")
	qa := []string{"qa", "plan.md", "--url", r.site.URL}

	plan["flows/f.hcl"] = hooks
	if _, stderr := r.submit(r.machine(plan), 4, qa...); !strings.Contains(stderr, "no worker of the queue") {
		t.Error(stderr)
	}
	plan["flows/f.hcl"] = strings.ReplaceAll(r.files["flows/f.hcl"], "\n", "\r\n")
	r.submit(r.machine(plan), 0, qa...)

	prying := r.machine(map[string]string{"plan.md": plan["plan.md"] + "- It shows ${env.HOME}\n"})
	if _, stderr := r.submit(prying, 4, qa...); !strings.Contains(stderr, "--pass-env HOME") {
		t.Error(stderr)
	}
	_ = os.WriteFile(filepath.Join(worker, "flows", "new.hcl"), []byte(`flow "new" {}`), 0o600)
	if _, stderr := r.submit(r.machine(plan), 4, qa...); !strings.Contains(stderr, "restart the worker on the same files") || r.visitsOf("/0") != 1 {
		t.Error(stderr)
	}
}

func TestAnInterruptedSubmissionStopsItsWorkAndTearsDown(t *testing.T) {
	r := newRig(t, hooks)
	stuck := make(chan bool, 1)
	r.serve(r.machine(r.withChat(func(int) bool { stuck <- true; return true })), "--parallel", "1")
	cmd := r.command(r.machine(planOf(5, "Teardown: clear\n")), "submit", "qa", "plan.md", "--url", r.site.URL, "--json")
	wait := r.start(cmd)
	<-stuck
	_ = cmd.Process.Signal(syscall.SIGINT)
	stdout, _ := wait(130)
	if suite := suiteIn(t, stdout); !suite.Interrupted || len(suite.Scenarios) != 5 || r.visitsOf("/clear") != 1 || len(stuck) > 0 {
		t.Errorf("%v: %s", r.visits, stdout)
	}
}

const rowFlows = `
flow "send" {
  input "id" { type = number }
  input "size" {
    type    = number
    default = 0
  }
  step "http.request" "post" {
    url    = "SITE/${input.id}"
    method = "POST"
  }
  result = input.size > 0 ? join("", [for _ in range(100) : format("%${input.size}s", "")]) : tostring(input.id * 2)
}`

func TestABatchOverAFleet(t *testing.T) {
	r := newRig(t, rowFlows)
	doomed := r.serve(r.machine(nil), "--parallel", "1")
	stuck := make(chan bool)
	r.visited = func(request *http.Request) {
		if request.URL.Path == "/5" {
			stuck <- true
			<-request.Context().Done()
		}
	}
	rows, want := "id,size\n", "line,id,size,status,result\n"
	for id := range 12 {
		rows += fmt.Sprintf("%d,\n", id)
		if want += fmt.Sprintf("%d,%d,,", id+2, id); id/4 == 1 {
			want += "error,\n"
		} else {
			want += fmt.Sprintf("ok,%d\n", 2*id)
		}
	}
	rows, want = rows+"many,\n13,9999\n14,9999\n", want+"14,many,,error,\n15,13,9999,ok,\n16,14,9999,error,\n"
	home := r.machine(map[string]string{"rows.csv": rows})
	wait := r.start(r.command(home, "submit", "run", "send", "--inputs", "rows.csv", "--output", "out.csv", "--chunk", "4", "--parallel", "1", "--lost-after", "5s"))
	<-stuck
	r.serve(r.machine(nil))
	_ = doomed.Process.Kill()

	_, stderr := wait(4)
	table, _ := csv.NewReader(strings.NewReader(modeltest.ReadFile(t, filepath.Join(home, "out.csv")))).ReadAll()
	got := ""
	for _, row := range table {
		got += strings.TrimSpace(strings.Join(row[:5], ",")) + "\n"
	}
	if got != want || r.visitsOf("/4") != 1 || strings.Count(stderr, "not marked repeatable") != 4 || !strings.Contains(stderr, "rows.csv:16: the row ran, and its result did not fit") {
		t.Errorf("got\n%s\n%s", got, stderr)
	}
}
