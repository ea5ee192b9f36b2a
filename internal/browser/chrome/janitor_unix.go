//go:build unix

package chrome

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// janitorScript waits for the end of its input, which comes however this program
// ends, even by SIGKILL. Then it ends the browser's process group and removes the
// profile, twice if a dying process was still writing to it.
const janitorScript = `read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }`

// startWithJanitor starts the browser, and a shell that cleans up after it once lifeline ends.
// Both have process groups of their own, out of the reach of Ctrl-C.
func startWithJanitor(browser *exec.Cmd, profile string, lifeline *os.File) (*exec.Cmd, error) {
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := browser.Start(); err != nil {
		return nil, err
	}
	janitor := exec.Command("/bin/sh", "-c", janitorScript, "engine-browser-janitor", strconv.Itoa(browser.Process.Pid), profile)
	janitor.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	janitor.Stdin = lifeline
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := janitor.Start(); err != nil {
		_ = browser.Process.Kill()
		_ = browser.Wait()
		return nil, err
	}
	return janitor, nil
}
