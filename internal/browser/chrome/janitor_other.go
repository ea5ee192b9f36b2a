//go:build !unix

package chrome

import (
	"errors"
	"os"
	"os/exec"
)

func startWithJanitor(*exec.Cmd, string, *os.File) (*exec.Cmd, error) {
	return nil, errors.New(`the engine cannot start a browser on this system; start one with --remote-debugging-port=9222 and set browser { cdp = "http://127.0.0.1:9222" }`)
}
