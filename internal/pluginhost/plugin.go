// Package pluginhost runs plugins as go-plugin processes, and offers their actions to the engine.
package pluginhost

import (
	"context"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/engine/engine/internal/action"
)

// DefaultSilence is how long a plugin may send nothing during a call before it counts as hung.
// Time spent waiting for the engine does not count.
const DefaultSilence = time.Minute

// Plugin starts on first use, and again after a crash or a hang. It is safe for concurrent calls.
type Plugin struct {
	Name, Version string
	Command       []string
	PassEnv       []string
	// Silence is by default [DefaultSilence].
	Silence time.Duration
	// Attach, if set, is the socket of a process to use in place of Command. It is never stopped, and may be silent for ever.
	Attach string
	// Verify, if set, may refuse each start.
	Verify func() error
	// Log, if set, gets all that the plugin prints.
	Log io.Writer
	// Mask takes secrets out of the plugin's spans.
	Mask func(string) string

	mu      sync.Mutex
	current *process // takes new calls; nil if none is running
	closed  bool
}

// Offer gives a described action its full name, and makes it run in the plugin's process.
func (p *Plugin) Offer(a action.Action) action.Action {
	local := a.Name
	a.Name = p.Name + "." + local
	a.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return p.invoke(ctx, local, args)
	}
	return a
}

func (p *Plugin) acquire(ctx context.Context) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, action.Break("closed", "plugin %s was called after its project was closed", p.Name)
	}
	if p.current != nil && p.current.runner != nil && p.current.runner.hasExited() {
		p.retireLocked()
	}
	if p.current == nil {
		var err error
		if p.current, err = p.start(ctx); err != nil {
			return nil, err
		}
	}
	p.current.calls++
	return p.current, nil
}

func (p *Plugin) release(process *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if process.calls--; process.calls == 0 && process != p.current {
		process.kill()
	}
}

// retire gives a process no more calls. It ends when those under way have, so one hang harms no other run.
func (p *Plugin) retire(process *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if process == p.current {
		p.retireLocked()
	}
}

func (p *Plugin) retireLocked() {
	if p.current != nil && p.current.calls == 0 {
		p.current.kill()
	}
	p.current = nil
}

// Close ends the plugin's process once no call is using it.
func (p *Plugin) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.retireLocked()
}
