package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/engine/engine/internal/wire"
)

const (
	// conformanceLimit is for each thing that a plugin should do at once.
	conformanceLimit = 5 * time.Second
	// abandonedCalls is more than a usual pool has threads.
	abandonedCalls = 64
)

// Probe is one part of the protocol to try on a plugin. None runs an action of the plugin's.
type Probe struct {
	Name, Expected string
	try            func(context.Context, *process) error
}

// Probes are the conformance checks that follow the handshake and the schemas.
var Probes = []Probe{
	{"unknown action", "finishes with a failure", refusesUnknownAction},
	{"cancellation", fmt.Sprintf("answers after %d cancelled calls", abandonedCalls), survivesCancellation},
	{"concurrency", "answers while other calls are open", answersBesideOpenCalls},
	{"exit", "ends and removes its socket's folder when standard input closes", exitsWithEngine},
}

// Try runs a probe.
func (p *Plugin) Try(ctx context.Context, probe Probe) error {
	process, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(process)
	ctx, cancel := context.WithTimeout(ctx, conformanceLimit)
	defer cancel()
	if err = probe.try(ctx, process); err != nil {
		p.retire(process)
		return fmt.Errorf("%w. %s", err, process.output())
	}
	return nil
}

func refusesUnknownAction(ctx context.Context, process *process) error {
	stream, err := process.Invoke(ctx)
	if err != nil {
		return err
	}
	_ = stream.Send(&wire.EngineMessage{Message: &wire.EngineMessage_Start{Start: &wire.Call{Action: "no such action", Args: []byte("{}")}}}) // Recv has the cause
	message, err := stream.Recv()
	if err != nil {
		return fmt.Errorf("a call of an action that it does not have got no finish (%w)", err)
	} else if message.GetFinish().GetFailure() == nil {
		return errors.New("a call of an action that it does not have did not finish with a failure")
	}
	return nil
}

// openCalls opens streams that never start, and makes one more call while they wait.
func openCalls(ctx context.Context, process *process, n int) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for range n {
		if _, err := process.Invoke(ctx); err != nil {
			return err
		}
	}
	return refusesUnknownAction(ctx, process)
}

func survivesCancellation(ctx context.Context, process *process) error {
	for i := range abandonedCalls {
		if err := openCalls(ctx, process, 1); err != nil {
			return fmt.Errorf("after %d cancelled calls: %w; a call must end when its stream is cancelled", i, err)
		}
	}
	return nil
}

func answersBesideOpenCalls(ctx context.Context, process *process) error {
	const open = 8
	if err := openCalls(ctx, process, open); err != nil {
		return fmt.Errorf("beside %d open calls: %w; it must serve calls concurrently", open, err)
	}
	return nil
}

func exitsWithEngine(ctx context.Context, process *process) error {
	process.runner.lifeline.Close()
	select {
	case <-ctx.Done():
		return errors.New("it went on running after its standard input closed, so a killed engine would leave it behind")
	case <-process.runner.exited:
	}
	if _, err := os.Stat(process.runner.socketDir); err == nil {
		return errors.New("it left $PLUGIN_UNIX_SOCKET_DIR behind")
	}
	return nil
}
