// Package pluginhost runs plugins as go-plugin processes, and offers their actions to the engine.
package pluginhost

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/wire"
)

// DefaultSilence is how long a plugin may send nothing during a call before it counts as hung.
// Time spent waiting for the engine does not count.
const DefaultSilence = time.Minute

// Plugin starts on first use, and again after a crash or a hang. It is safe for concurrent calls.
type Plugin struct {
	name    string
	command []string
	silence time.Duration

	mu      sync.Mutex
	current *process // takes new calls; nil if none is running
	closed  bool
}

// New returns a plugin that has not started. A silence of 0 means [DefaultSilence].
func New(name string, command []string, silence time.Duration) *Plugin {
	return &Plugin{name: name, command: command, silence: cmp.Or(silence, DefaultSilence)}
}

// Describe starts the plugin and asks for its actions.
func (p *Plugin) Describe(ctx context.Context) ([]action.Action, error) {
	process, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer p.release(process)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	description, err := process.Describe(ctx, &wire.DescribeRequest{})
	if err != nil {
		return nil, action.Break("plugin_start", "plugin %s did not describe itself: %v. %s", p.name, err, &process.runner.stderr)
	}
	if description.GetName() != p.name {
		return nil, action.Invalid("%s is the plugin %q, not %q; give its plugin block that name", p.command[0], description.GetName(), p.name)
	}
	var actions []action.Action
	for _, described := range description.GetActions() {
		a := action.Action{Name: described.GetName(), Doc: described.GetDoc(), Kind: action.Kind(described.GetKind()), Calls: described.GetCalls()}
		err := errors.Join(json.Unmarshal(described.GetArgsSchema(), &a.Args), json.Unmarshal(described.GetResultSchema(), &a.Result))
		if !slices.Contains([]action.Kind{action.Ordinary, action.ReadOnly, action.Check, action.Sealed}, a.Kind) {
			err = fmt.Errorf("unknown kind %q", a.Kind)
		}
		if err != nil {
			return nil, action.Break("plugin_start", "plugin %s describes its action %q wrongly: %v", p.name, a.Name, err)
		}
		actions = append(actions, a)
	}
	return actions, nil
}

// Offer gives a described action its full name, and makes it run in the plugin's process.
func (p *Plugin) Offer(a action.Action) action.Action {
	local := a.Name
	a.Name = p.name + "." + local
	a.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return p.invoke(ctx, local, args)
	}
	return a
}

func (p *Plugin) acquire(ctx context.Context) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, action.Break("closed", "plugin %s was called after its project was closed", p.name)
	}
	if p.current != nil && p.current.runner.hasExited() {
		p.retireLocked()
	}
	if p.current == nil {
		var err error
		if p.current, err = start(ctx, p.name, p.command); err != nil {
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
