//go:build linux

package faults

import (
	"strings"
	"syscall"
	"time"

	"github.com/engine/engine/test/internal/proctree"
)

// roleOf tells what a descendant of the test is, or gives "".
func roleOf(p proctree.Process) target {
	program, _, _ := strings.Cut(p.Command, " ")
	switch {
	case strings.Contains(p.Command, "--type=renderer"):
		return renderer
	case strings.Contains(p.Command, "--remote-debugging-pipe") && !strings.Contains(p.Command, "--type="):
		return browser
	case strings.Contains(p.Command, " __engine_role "), strings.HasSuffix(program, "/probe"):
		return plugin
	case strings.Contains(p.Command, " __engine_session "):
		return background
	case strings.HasSuffix(program, "/engine"):
		return command
	}
	return ""
}

// orphans gives the descendants that do not end by themselves, and ends them.
func orphans() (left []proctree.Process) {
	deadline := time.Now().Add(30 * time.Second)
	for poll := time.Tick(20 * time.Millisecond); ; <-poll {
		if left = proctree.Descendants(); len(left) == 0 || time.Now().After(deadline) {
			break
		}
	}
	for _, p := range left {
		_ = syscall.Kill(p.ID, syscall.SIGKILL)
	}
	return left
}
