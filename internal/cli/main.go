// Package cli holds the commands of engine and engine-worker: flags, wiring and exit codes.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/terminal"
)

// exitCode is also an error, which says that the command has printed all that there is to say.
type exitCode int

const (
	exitOK          exitCode = 0
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitUnknown     exitCode = 3
	exitBroke       exitCode = 4
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// stdout remembers a failed write, so that no command succeeds without its result.
var stdout = &checkedOutput{}

type checkedOutput struct{ err error }

func (o *checkedOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	o.err = cmp.Or(o.err, err)
	return n, err
}

// Main is the command engine.
func Main() {
	c := &cli{}
	c.execute(c.root())
}

func (c *cli) execute(root *cobra.Command) {
	engine.ServeRole()
	// These pages are never touched. They count as live, which spares a short command every collection.
	ballast := make([]byte, 8<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	err := root.ExecuteContext(ctx)
	code, reported := errors.AsType[exitCode](err)
	if stdout.err != nil {
		err, reported = action.Break("output", "the result cannot be written: %v", stdout.err), false
	}
	if err != nil && !reported {
		code = c.fail(err)
	}
	if ctx.Err() != nil {
		code = exitInterrupted
	}
	runtime.KeepAlive(ballast)
	os.Exit(int(code))
}

// fail reports an error that kept a command from starting its work.
func (c *cli) fail(err error) exitCode {
	fmt.Fprintln(os.Stderr, terminal.Plain(err.Error()))
	result := engine.Refused(err)
	if c.json {
		_ = printJSON(result) // the error is on stderr already
	}
	return exitCodeOf(result)
}

func exitCodeOf(result *engine.Result) exitCode {
	switch {
	case result.Status == engine.OK:
		return exitOK
	case result.Status == engine.Failed:
		return exitFailed
	case result.Status == engine.Unknown:
		return exitUnknown
	case result.Reason == engine.ReasonInvalid:
		return exitUsage
	}
	return exitBroke
}
