//go:build unix

package browser

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// TestHoldsABrowser is the program that the next test kills.
func TestHoldsABrowser(t *testing.T) {
	if os.Getenv("ENGINE_TEST_HOLD_BROWSER") == "" {
		t.Skip("only runs as a child process")
	}
	visit(t, "held")
	fmt.Println(shared.link.process.Profile)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func TestNothingOutlivesAKilledEngine(t *testing.T) {
	// A wrapper records the browser's environment, and hands it a pipe that ends with its last process.
	folder := t.TempDir()
	executable, err := Find()
	script := fmt.Sprintf("#!/bin/sh\nenv >%[1]s/env\nexec %[2]q \"$@\" >%[1]s/alive\n", folder, executable)
	same(t, []error{err, os.WriteFile(folder+"/browser", []byte(script), 0o700), syscall.Mkfifo(folder+"/alive", 0o600)}, "[<nil> <nil> <nil>]")
	engine := exec.Command(os.Args[0], "-test.run=TestHoldsABrowser")
	engine.Env = append(os.Environ(), "ENGINE_TEST_HOLD_BROWSER=1", "ENGINE_BROWSER="+folder+"/browser", "SOME_API_KEY=marker")
	_, _ = engine.StdinPipe()
	output, _ := engine.StdoutPipe()
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { _, err := os.ReadFile(folder + "/alive"); ended <- err }()
	profile, _ := bufio.NewReader(output).ReadString('\n')
	if _, err := os.Stat(strings.TrimSpace(profile)); err != nil {
		t.Fatal(profile, err)
	}
	_ = engine.Process.Kill()
	_ = engine.Wait()
	same(t, <-ended, "<nil>")
	for err = nil; err == nil; { // the test's own timeout ends this if the profile stays
		_, err = os.Stat(strings.TrimSpace(profile))
	}
	environment, _ := os.ReadFile(folder + "/env")
	has(t, string(environment), "PATH=")
	lacks(t, string(environment), "marker")
}

func TestStartsAgainAfterTheBrowserDies(t *testing.T) {
	b := New(Config{ViewportWidth: 400, ViewportHeight: 300}, nil)
	defer b.Close()
	u := newUser(t, b, serve(t, map[string]string{"/": `<body><script>document.write(innerWidth+'x'+innerHeight)</script>`}))
	u.open(u.URL)
	b.link.close()
	<-b.link.conn.Closed()
	u.open(u.URL)
	u.shows("400x300")
}

func TestAttachesToARunningBrowser(t *testing.T) {
	executable, _ := Find()
	profile, _ := os.MkdirTemp("", "attached-") //nolint:usetesting // a dying browser may still write to it
	running := exec.Command(executable, "--headless", "--no-sandbox", "--disable-background-networking", "--disable-component-update",
		"--remote-debugging-port=0", "--user-data-dir="+profile, "about:blank")
	running.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	log, _ := running.StderrPipe()
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = syscall.Kill(-running.Process.Pid, syscall.SIGKILL)
		_ = running.Wait()
		_ = os.RemoveAll(profile)
	}()
	address := ""
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "listening on ws://")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	host, _, _ := strings.Cut(address, "/")
	for _, address := range []string{"ws://" + address, "http://" + host} { // the second finds the browser still running
		b := New(Config{CDP: address}, nil)
		u := newUser(t, b, serve(t, map[string]string{"/": `<button onclick="this.textContent='Done'">Go</button>`}))
		u.open(u.URL)
		u.click("Go")
		u.shows("Done")
		b.Close()
	}
}
