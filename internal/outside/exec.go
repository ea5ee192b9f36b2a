package outside

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/procgroup"
)

const runTimeout = 5 * time.Minute

type runArgs struct {
	Command []string          `json:"command" jsonschema:"the program and its arguments"`
	Stdin   string            `json:"stdin,omitempty"`
	Env     map[string]string `json:"env,omitempty" jsonschema:"variables to set"`
	PassEnv []string          `json:"pass_env,omitempty" jsonschema:"variables of the engine to pass on, beside PATH, HOME and the like"`
	Accept  []int             `json:"accept,omitempty" jsonschema:"other exit codes that are no failure"`
}

type ran struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
}

var errTooMuchOutput = fmt.Errorf("it printed more than %d MiB; have it print less", MaxBytes>>20)

// capped ends a program that prints too much.
type capped struct {
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > MaxBytes {
		c.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return c.text.Write(p)
}

func (f folder) run(ctx context.Context, in runArgs) (ran, error) {
	if len(in.Command) == 0 || in.Command[0] == "" {
		return ran{}, action.Invalid(`exec.run needs a command, such as ["git", "status"]`)
	}
	ctx, cancel := bounded(ctx, runTimeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	stdout, stderr := &capped{stop: stop}, &capped{stop: stop}
	cmd := exec.CommandContext(ctx, in.Command[0], in.Command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = string(f), strings.NewReader(in.Stdin), stdout, stderr
	cmd.Env = procgroup.Environment(in.PassEnv...)
	for name, value := range in.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.WaitDelay = 100 * time.Millisecond // for children that hold its output
	procgroup.Lead(cmd)
	if err := cmd.Start(); err != nil {
		return ran{}, action.Invalid("%q did not start: %v; command is a list of the program and each argument, and no shell splits it", in.Command[0], err)
	}
	err := cmd.Wait()
	procgroup.Kill(cmd.Process.Pid)

	result := ran{Stdout: stdout.text.String(), Stderr: stderr.text.String(), ExitCode: cmd.ProcessState.ExitCode()}
	var failure *action.Error
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, context.DeadlineExceeded):
		failure = action.Break("timeout", "%s did not end in time; give the step a longer timeout", in.Command[0])
	case cause != nil:
		failure = action.Break("stopped", "%s was stopped: %v", in.Command[0], cause)
	case result.ExitCode == 0 || slices.Contains(in.Accept, result.ExitCode):
		return result, nil
	default:
		return ran{}, action.Fail("exit_code", "%s ended with %v%s", in.Command[0], err, excerpt(result.Stderr))
	}
	failure.MayHaveActed = true
	return ran{}, failure
}

// excerpt gives whole lines from the end of a text, for the end of a message. It cuts none, so secrets can still be masked.
func excerpt(text string) string {
	const longest = 2000
	if len(text) > longest {
		_, text, _ = strings.Cut(text[len(text)-longest:], "\n")
	}
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return ": " + text
}
