package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
	"github.com/engine/engine/report"
)

// maxScreenshots keeps a scenario that fails again and again from swelling the report.
const maxScreenshots = 10

// trial is one scenario under way, or the hooks of a plan. It keeps the
// timeline in the engine, so that a crash or an interruption loses none of it.
type trial struct {
	*Player
	tell    func(report.Update)
	take    Take
	url     string
	session *desk.Local
	started time.Time

	mu          sync.Mutex
	result      *report.Scenario
	tape        tape
	screenshots int
	waitedAt    string // the last URL at which the knowledge's waits were kept
}

type trialKey struct{}

// trialOf returns nil outside a suite.
func trialOf(ctx context.Context) *trial {
	t, _ := ctx.Value(trialKey{}).(*trial)
	return t
}

func (t *trial) runFlow(ctx context.Context, name string, inputs map[string]any) (json.RawMessage, error) {
	flow := t.Interpreter.Program.Actions["flow."+name]
	encoded, err := json.Marshal(inputs)
	if err != nil {
		return nil, err
	}
	args, err := t.Interpreter.Decoder.Args(encoded, flow)
	if err != nil {
		return nil, err
	}
	outcome := t.Interpreter.Run(context.WithValue(logbook.With(desk.With(ctx, t.session), t.Book), trialKey{}, t), flow, args, interp.User{Observe: t.observe})
	if t.result.Usage.Add(outcome.Usage); outcome.Err != nil {
		return nil, outcome.Err
	}
	return outcome.Result, nil
}

func (t *trial) observe(event interp.Event) {
	switch event.Kind {
	case interp.Asking:
		t.update(report.Asking, "")
	case interp.Decided:
		t.add(report.Entry{Decision: &event.Decision})
		t.update(report.Answered, "")
	case interp.Progress:
		t.update(report.Stepped, event.Text)
	}
}

func (t *trial) update(kind report.UpdateKind, text string) {
	t.tell(report.Update{Kind: kind, Text: text})
}

func (t *trial) add(entry report.Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry.Seconds = time.Since(t.started).Seconds()
	t.result.Timeline = append(t.result.Timeline, entry)
}

func (t *trial) record(ctx context.Context, step qa.Step) {
	if step.Failed {
		step.Screenshot = t.screenshot(ctx, step.Role != "tester")
	}
	t.mu.Lock()
	t.tape.note(&step)
	t.mu.Unlock()
	t.add(report.Entry{Step: &step})
	t.update(report.Stepped, headline(step))
}

// screenshot returns nil if it is the same as the last, or none can be had: the failure that it shows may be the browser's.
func (t *trial) screenshot(ctx context.Context, final bool) []byte {
	t.mu.Lock()
	t.screenshots++
	enough := t.screenshots > maxScreenshots && !final
	t.mu.Unlock()
	if enough {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var shot web.Screenshot
	if raw, err := t.session.Do(ctx, desk.Request{Action: "browser.screenshot", Args: json.RawMessage("{}")}); err == nil {
		_ = json.Unmarshal(raw, &shot)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, entry := range slices.Backward(t.result.Timeline) {
		if entry.Step == nil || entry.Step.Screenshot == nil {
			continue
		}
		if bytes.Equal(entry.Step.Screenshot, shot.PNG) {
			return nil
		}
		break
	}
	return shot.PNG
}

func headline(step qa.Step) string {
	if step.Failed {
		return step.Role + ": " + step.Action + " (failed)"
	}
	return step.Role + ": " + step.Action
}
