//go:build unix

// Package procgroup ends a child process together with whatever it started.
package procgroup

import (
	"os/exec"
	"syscall"
)

// Lead makes a command the leader of a new group, out of reach of the terminal's Ctrl-C.
func Lead(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Kill ends the group that a process leads, if it leads one.
func Kill(leader int) { _ = syscall.Kill(-leader, syscall.SIGKILL) }
