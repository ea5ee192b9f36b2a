// Package procgroup ends a child process. Windows has no groups to end with it.
package procgroup

import (
	"os"
	"os/exec"
)

// Lead does nothing on Windows.
func Lead(*exec.Cmd) {}

// Kill ends the process.
func Kill(leader int) {
	if process, err := os.FindProcess(leader); err == nil {
		_ = process.Kill()
	}
}
