// Package pluginhost runs plugins as go-plugin processes, and offers their actions to the engine.
package pluginhost

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/engine/engine/internal/action"
)

// DefaultSilence is how long a plugin may send nothing during a call before it counts as hung.
// Time spent waiting for the engine does not count.
const DefaultSilence = time.Minute

// mostProcesses bounds those of one plugin. Beyond it, concurrent runs share.
const mostProcesses = 16

// Plugin starts on first use, and again after a crash or a hang. Concurrent runs get
// processes of their own, so that one's crash harms no other. It is safe for concurrent calls.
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

	mu     sync.Mutex
	pool   []*process // those that take new calls
	closed bool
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
	for _, process := range slices.Clone(p.pool) {
		if process.runner != nil && process.runner.hasExited() {
			p.retireLocked(process)
		}
	}
	run := action.RunOf(ctx)
	chosen := p.choose(run)
	if chosen == nil {
		var err error
		if chosen, err = p.start(ctx); err != nil {
			return nil, err
		}
		p.pool = append(p.pool, chosen)
	}
	if chosen.calls++; chosen.calls == 1 {
		chosen.run = run
	}
	return chosen, nil
}

// choose gives the process that a run has used last, else an idle one, else none unless the pool is full.
func (p *Plugin) choose(run string) *process {
	if i := slices.IndexFunc(p.pool, func(process *process) bool { return process.run == run }); i >= 0 {
		return p.pool[i]
	}
	if len(p.pool) == 0 {
		return nil
	}
	leastBusy := slices.MinFunc(p.pool, func(a, b *process) int { return a.calls - b.calls })
	if leastBusy.calls == 0 || len(p.pool) == mostProcesses {
		return leastBusy
	}
	return nil
}

func (p *Plugin) release(process *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if process.calls--; process.calls == 0 && !slices.Contains(p.pool, process) {
		process.kill()
	}
}

// retire gives a process no more calls. It ends when those under way have, so one hang harms no other call.
func (p *Plugin) retire(process *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireLocked(process)
}

func (p *Plugin) retireLocked(process *process) {
	if i := slices.Index(p.pool, process); i >= 0 {
		if p.pool = slices.Delete(p.pool, i, i+1); process.calls == 0 {
			process.kill()
		}
	}
}

// Close ends the plugin's processes once no call is using them.
func (p *Plugin) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.closed = true; len(p.pool) > 0; {
		p.retireLocked(p.pool[0])
	}
}
