//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// Row 3 hangs while later ones finish, so the batch stops with results beyond a gap.
func TestResumeRepeatsNoFinishedRow(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		var mu sync.Mutex
		calls, stuck := map[string]int{}, make(chan bool)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			id := r.FormValue("id")
			mu.Lock()
			calls[id]++
			hang := calls[id] == 1 && (id == "3" || id == "7")
			mu.Unlock()
			if hang {
				stuck <- true
				<-r.Context().Done()
			}
			fmt.Fprint(w, "done "+id)
		}))
		defer server.Close()
		dir := writeProject(t, map[string]string{"rows.csv": "id\n1\n2\n3\n4\n5\n6\n7\n8\n9\n", "flows/f.hcl": `
flow "send" {
  input "id" { type = string }
  input "note" {
    type    = string
    default = ""
  }
  step "http.request" "post" {
    url    = "` + server.URL + `"
    method = "POST"
    form   = { id = input.id }
  }
  result = step.post.text
}`})
		command := func(more ...string) *exec.Cmd {
			cmd := exec.Command("engine", append([]string{"run", "send", "--inputs", "rows.csv", "--output", "out.csv", "--parallel", "2"}, more...)...)
			cmd.Dir = dir
			return cmd
		}
		says := func(want string, more ...string) {
			if out, _ := command(more...).CombinedOutput(); !strings.Contains(string(out), want) {
				t.Errorf("%v, %v: got %s", signal, more, out)
			}
		}
		first := command()
		if err := first.Start(); err != nil {
			t.Fatal(err)
		}
		<-stuck
		<-stuck
		says("running in another process", "--resume")
		_ = first.Process.Signal(signal)
		_ = first.Wait()

		says("pass --resume to go on")
		says("have changed since the last batch", "--resume", "--input", "note=x")
		says("run again: 4, 8\n9 of 9 rows", "--resume")
		if got := fmt.Sprint(calls); got != "map[1:1 2:1 3:2 4:1 5:1 6:1 7:2 8:1 9:1]" {
			t.Errorf("%v: the calls were %s", signal, got)
		}
		want := "line,id,status,result,message,decisions\n"
		for id := 1; id <= 9; id++ {
			want += fmt.Sprintf("%d,%d,ok,done %[2]d,,\n", id+1, id)
		}
		if got, _ := os.ReadFile(filepath.Join(dir, "out.csv")); string(got) != want {
			t.Errorf("%v: got\n%s", signal, got)
		}
	}
}

func TestAPersonAtATerminalPicksAnOption(t *testing.T) {
	cmd := exec.Command("engine", "run", "human.ask", "--input", "prompt=Team?", "--input", `options=["billing", "outage"]`, "--json", "-C", t.TempDir())
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	fmt.Fprint(terminal, "sales\n2\n")
	screen, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil || !strings.Contains(string(screen), `"result":"outage"`) || strings.Count(string(screen), "1. billing") != 2 {
		t.Errorf("%v\n%s", err, screen)
	}
}

func TestAnAuthorAttachesARunningPlugin(t *testing.T) {
	plugin := exec.Command("probe", "--debug")
	stdout, _ := plugin.StdoutPipe()
	if err := plugin.Start(); err != nil {
		t.Fatal(err)
	}
	var word string
	for !strings.HasPrefix(word, "ENGINE_PLUGIN_ATTACH=") {
		if _, err := fmt.Fscan(stdout, &word); err != nil {
			t.Fatal(err)
		}
	}
	run := func() (string, error) {
		cmd := exec.Command("engine", "run", "probe_shout", "--input", "text=hi", "-C", writeProject(t, map[string]string{"engine.hcl": `plugin "probe" {}`}))
		cmd.Env = append(os.Environ(), word)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	for range 2 { // the first run leaves it running
		if out, err := run(); err != nil || !strings.HasPrefix(out, "HI\n") {
			t.Errorf("%v: %s", err, out)
		}
	}
	_ = plugin.Process.Signal(syscall.SIGINT)
	_ = plugin.Wait()
	if out, _ := run(); !strings.Contains(out, "Check that it still runs") {
		t.Error(out)
	}
}

// The first row waits inside the plugin while the second crashes it.
func TestAPluginsCrashHarmsNoOtherRun(t *testing.T) {
	waiting, crashed := make(chan bool), make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/wait":
			close(waiting)
			<-crashed
		case "/before":
			<-waiting
		case "/after":
			close(crashed)
		}
	}))
	defer server.Close()
	dir := probeProject(t, strings.ReplaceAll(`
flow "inner" {
  step "http.request" "wait" { url = "SITE/wait" }
}
flow "row" {
  input "crash" { type = bool }
  step "probe.call" "wait" {
    when   = !input.crash
    action = "flow.inner"
    args   = {}
  }
  step "decision.crash" "crash" { when = input.crash }
}
decision "crash" {
  statement "s" {
    question = "?"
    match    = "yes"
    within   = "yes"
  }
  approve {
    on_failure = "fallback"
    step "http.request" "before" { url = "SITE/before" }
    step "probe.crash" "crash" {}
    result = null
  }
  fallback {
    step "http.request" "after" { url = "SITE/after" }
    result = null
  }
}`, "SITE", server.URL))
	cmd := exec.Command("engine", "run", "row", "--inputs", "-", "--parallel", "2", "-C", dir)
	cmd.Stdin = strings.NewReader("crash\nfalse\ntrue\n")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "crashed (exit status 7)") {
		t.Errorf("%v\n%s", err, out)
	}
}
