package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/thresholds"
)

// Program gives the checked flows and decisions. Callers must not change it.
func (p *Project) Program() *dsl.Program { return p.interpreter.Program }

// Warnings finds wording in the project's decisions that will cost shortcuts with the configured models, and calibrated thresholds that it has outdated.
func (p *Project) Warnings() dsl.Problems {
	var limits []dsl.ModelLimits
	for _, model := range p.interpreter.Gate.Models() {
		limits = append(limits, dsl.ModelLimits{Name: model.Name, MaxOptions: model.Limits.MaxOptions, MaxQuestions: model.Limits.MaxQuestions, WordsOnly: model.WordsOnly()})
	}
	warnings := p.Program().Warnings(limits)
	for _, entry := range p.interpreter.Thresholds.Entries {
		stale := fmt.Sprintf("there is no decision %q any more; remove its entry", entry.Decision)
		if d, err := p.Decision(entry.Decision); err == nil {
			now := entry.Basis // the rest shows only in a run
			now.Fingerprint, now.Host = d.Fingerprint(), cmp.Or(p.hosts[entry.Model], entry.Host)
			stale = entry.Stale(d, now)
		}
		if stale != "" {
			warnings = append(warnings, dsl.Problem{File: thresholds.FileName, Summary: "Stale threshold", Detail: stale})
		}
	}
	return warnings
}

// Shortcut tells whether a decision is asked, and why.
type Shortcut struct {
	On     bool        `json:"on"`
	Reason gate.Reason `json:"reason,omitempty"` // that of its fallback, if it is off
	Why    string      `json:"why"`
	Shadow bool        `json:"shadow,omitempty"`
	Audit  float64     `json:"audit,omitempty"`
}

// Shortcuts gives the state of each decision that a flow can reach, by name. One that
// is reached in several ways may have several. With no flow it gives that of all, outside any flow.
func (p *Project) Shortcuts(flow string) (map[string][]Shortcut, error) {
	w := &switchWalk{Interpreter: p.interpreter, states: map[string][]Shortcut{}, seen: map[string]bool{}}
	if flow == "" {
		for _, a := range p.Actions() {
			if a.Decision != nil {
				w.note(a.Decision, nil)
			}
		}
		return w.states, nil
	}
	target, err := p.Find(flow)
	if err == nil {
		w.visit(target, nil)
	}
	return w.states, err
}

type switchWalk struct {
	*interp.Interpreter
	states map[string][]Shortcut
	seen   map[string]bool
}

// visit walks all that an action can call, inside the given flows, each of which sets something.
func (w *switchWalk) visit(a *dsl.Action, within []*dsl.Flow) {
	key := fmt.Sprint(a.Name, within)
	if w.seen[key] {
		return
	}
	w.seen[key] = true
	for _, d := range a.Decisions {
		w.visit(d.Action, within)
	}
	switch flow := a.Flow; {
	case a.Verdict: // no decision is asked during it
		return
	case a.Decision != nil:
		w.note(a.Decision, within)
	case flow != nil && !slices.Contains(within, flow) && (flow.Switches.DirectOff || flow.Switches.ToolOff || flow.Switches.Shortcuts != nil || flow.Trials.Modes != nil):
		within = append(slices.Clip(within), flow)
	}
	for _, callee := range w.Program.Callees(a) {
		w.visit(callee, within)
	}
}

func (w *switchWalk) note(d *dsl.Decision, within []*dsl.Flow) {
	switches, trials := w.Switches, []dsl.Trials{}
	state := Shortcut{Reason: interp.Off(d, switches)}
	state.Why = map[gate.Reason]string{
		"": "nothing switches it off", gate.Disabled: "enabled = false",
		gate.DirectOff: "direct is off for the whole project", gate.ToolOff: "tool is off for the whole project",
	}[state.Reason]
	if state.Reason == gate.Disabled && d.Guest {
		state.Why = fmt.Sprintf(`plugin %s ships it; switch it on with override "decision" %q { enabled = true }`, d.Plugin, d.Name)
	}
	for _, flow := range within {
		switches, trials = switches.Within(gate.Switches(flow.Switches)), append(trials, flow.Trials)
		if reason := interp.Off(d, switches); reason != state.Reason {
			setting := map[gate.Reason]string{gate.DirectOff: "direct = false", gate.ToolOff: "tool = false"}[reason]
			state.Reason, state.Why = reason, fmt.Sprintf("flow %s sets %s", flow.Name, cmp.Or(setting, fmt.Sprintf("shortcuts = { %s = %t }", d.Name, reason == "")))
		}
	}
	switch hasWords := slices.ContainsFunc(d.Questions, func(q *dsl.Question) bool { return q.Match != nil }); {
	case state.Reason != "":
	case !w.Gate.HasModel():
		state.Reason, state.Why = gate.NoModel, "no decision model is configured"
	case !w.Gate.Understands() && !hasWords:
		state.Why = "but match, the only model, cannot answer it"
	}
	if state.On = state.Reason == ""; state.On {
		state.Shadow, state.Audit = interp.Trial(d, trials)
	}
	if !slices.Contains(w.states[d.Name], state) {
		w.states[d.Name] = append(w.states[d.Name], state)
	}
}
