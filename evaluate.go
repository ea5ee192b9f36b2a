package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/journal"
	"github.com/engine/engine/internal/statedir"
	"github.com/engine/engine/internal/thresholds"
)

// JournalDir gives the folder of a project's journal.
func JournalDir(project string) string { return statedir.Of(project, "journal").Path }

// openRecords sets up the journal and reads the calibrated thresholds.
func (p *Project) openRecords() (err error) {
	settings := p.config.Journal
	off, err := switchedOff(!settings.Enabled, "ENGINE_JOURNAL")
	if err != nil {
		return err
	}
	if !off {
		p.interpreter.Journal = &journal.Writer{Dir: statedir.Of(p.dir, "journal"), MaxBytes: int64(settings.MaxMB) * 1e6, KeepState: settings.State, Warn: p.options.warn}
	}
	p.interpreter.Thresholds, err = thresholds.Read(p.dir, p.hosts, p.options.warn)
	return err
}

// Cases names labelled cases of a decision.
type Cases struct {
	Decision string
	// File is CSV or JSON Lines, with the decision's inputs and a column `expected`.
	File string
	// Recorded takes each case's answer from its columns `answer` and `probability`, and asks no model.
	Recorded bool
	// Parallel is the number of cases at a time; by default 1.
	Parallel int
	// Progress is told of each case that a model has answered, from any goroutine. It may be nil.
	Progress func(model string, total int)
}

type (
	// Evaluation has a decision's figures on each of its Models.
	Evaluation = evaluate.Report
	// Calibration tells whether a Threshold was Found for one Model or, if not, how many MoreCases it needs.
	Calibration = evaluate.Finding
)

// Evaluate asks each configured model every case. A threshold of 0 is the one that a run would
// use. With reverse, each choice is asked again with its options in reverse.
func (p *Project) Evaluate(ctx context.Context, cases Cases, threshold float64, reverse bool) (*Evaluation, error) {
	d, subjects, err := p.subjects(ctx, cases)
	if err != nil {
		return nil, err
	}
	ctx = p.patient(ctx)
	report := &Evaluation{Decision: d.Name, Fingerprint: d.Fingerprint()}
	for _, subject := range subjects {
		for i := 0; threshold > 0 && i < len(subject.Cases); i++ {
			subject.Cases[i].Decision.Threshold, subject.Cases[i].Decision.ThresholdFor = threshold, nil
		}
		report.Models = append(report.Models, p.runner(cases).Measure(ctx, subject, reverse))
	}
	return report, ctx.Err()
}

// Calibrate finds, for each configured model, the threshold with the widest coverage whose error is at most
// maxError at 95% confidence. It writes those that it finds to the lock file, which holds from the next [Open].
func (p *Project) Calibrate(ctx context.Context, cases Cases, maxError float64) ([]Calibration, error) {
	if maxError <= 0 || maxError >= 1 {
		return nil, errors.New("the error to allow is a number between 0 and 1; for 2%, write 0.02")
	}
	if d, err := p.Decision(cases.Decision); err == nil && d.ApproveIf != nil {
		return nil, fmt.Errorf("decision %q has an approve_if, which no one threshold stands for; measure it with `engine eval`, and change its numbers there", d.Name)
	}
	d, subjects, err := p.subjects(ctx, cases)
	if err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		for i := range subject.Cases {
			subject.Cases[i].Decision.ThresholdFor = nil
		}
		if !slices.ContainsFunc(p.deciders, func(m gate.Model) bool { return m.Name == subject.Model.Name }) {
			p.options.warn(fmt.Sprintf("no configured decision model is named %q, and its threshold applies only to one that is; name the model in a column `model`", subject.Model.Name))
		}
	}
	findings, err := p.runner(cases).Calibrate(p.patient(ctx), d, subjects, maxError)
	var found []thresholds.Entry
	for i := range findings {
		f := &findings[i]
		_, locked := p.interpreter.Thresholds.Find(d.Name, f.Model)
		if f.Host, f.Revoked = p.hosts[f.Model], locked && !f.Found && f.Answered > 0 && f.MoreCases == 0; f.Revoked {
			f.Threshold = 1
		}
		if f.Found || f.Revoked {
			found = append(found, f.Entry)
		}
	}
	if found != nil {
		err = p.interpreter.Thresholds.Write(found)
	}
	return findings, err
}

// Decision finds a decision by its name, with or without "decision." before it.
func (p *Project) Decision(name string) (*dsl.Decision, error) {
	name = strings.TrimPrefix(name, "decision.")
	var names []string
	for _, a := range p.Actions() {
		if a.Decision != nil && a.Decision.Name == name {
			return a.Decision, nil
		} else if a.Decision != nil {
			names = append(names, a.Decision.Name)
		}
	}
	return nil, fmt.Errorf("there is no decision %q. %s", name, cmp.Or(dsl.Suggest(name, slices.Values(names)), "`engine list` shows what there is."))
}

func (p *Project) runner(cases Cases) evaluate.Runner {
	runner := evaluate.Runner{Parallel: cases.Parallel, Warn: p.options.warn, Progress: cases.Progress}
	if runner.Progress == nil {
		runner.Progress = func(string, int) {}
	}
	return runner
}

func (p *Project) subjects(ctx context.Context, cases Cases) (*dsl.Decision, []evaluate.Subject, error) {
	d, err := p.Decision(cases.Decision)
	if err != nil {
		return nil, nil, err
	}
	if !cases.Recorded && len(p.deciders) == 0 {
		return nil, nil, errors.New("no decision model is configured; give one with --decision-model, or pass --recorded")
	}
	if i := slices.IndexFunc(d.Sources, func(s *dsl.Step) bool { return strings.HasPrefix(s.Action.Name, "browser.") }); i >= 0 {
		p.options.warn(fmt.Sprintf("decision %q reads the page itself, and cases given by their inputs have none; export cases from the journal", d.Name))
	}
	session := p.newSession("eval")
	defer session.Close()
	read, err := evaluate.Source{
		Path: cases.File, Decision: d, Recorded: cases.Recorded, Question: p.interpreter.Question, Warn: p.options.warn,
		Compose: func(inputs map[string]any) (*gate.Decision, error) {
			args, err := p.interpreter.Decoder.Inputs(inputs, d.Action)
			if err != nil {
				return nil, err
			}
			return p.interpreter.Compose(session.enter(ctx), d, args)
		},
	}.Read()
	if err != nil || cases.Recorded {
		return d, evaluate.RecordedSubjects(read), err
	}
	var subjects []evaluate.Subject
	for _, model := range p.deciders {
		subjects = append(subjects, evaluate.Subject{Model: model, Cases: read})
	}
	return d, subjects, nil
}
