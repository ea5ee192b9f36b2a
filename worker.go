package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/batch"
	"github.com/engine/engine/internal/job"
	"github.com/engine/engine/internal/knowledge"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/internal/suite"
	"github.com/engine/engine/report"
)

// Worker does the jobs of a [Fleet] with one project's flows, models and secrets. It is safe for concurrent jobs.
type Worker struct {
	// Flows is the digest of the flow files that it holds.
	Flows string

	dir       string
	options   Options
	knowledge *knowledge.Base
	variables []string // those that a plan may name

	mu   sync.Mutex
	runs map[string]*guestRun
}

// guestRun is what the jobs of one submission share: a browser, and its signed-in accounts.
type guestRun struct {
	project *Project
	play    suite.Play
	jobs    int
	idle    *time.Timer
}

// linger is how long a submission's browser waits for its next job.
const linger = time.Minute

// NewWorker checks the project in a folder. Plans may name only the environment
// variables that its knowledge does, and the given ones, since a plan chooses the site that gets them.
func NewWorker(ctx context.Context, dir string, options Options, variables ...string) (*Worker, error) {
	project, err := Open(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	project.Close()
	w := &Worker{dir: dir, options: options, runs: map[string]*guestRun{}}
	if w.knowledge, _, err = knowledge.Load(filepath.Join(dir, "knowledge")); err != nil {
		return nil, err
	}
	w.variables = append(suite.Named("env", w.knowledge.Texts()), variables...)
	w.Flows, err = flowsDigest(dir)
	return w, err
}

// Do carries out one job.
func (w *Worker) Do(ctx context.Context, j job.Job, tell func(note json.RawMessage)) (json.RawMessage, error) {
	var a assignment
	if err := json.Unmarshal(j.Work, &a); err != nil || (a.Order == nil) != (a.Unit == nil) {
		return nil, fmt.Errorf("the worker cannot read the job (%w); run one version of the engine everywhere", err)
	}
	run, err := w.enter(ctx, j.Flows, a)
	if err != nil {
		return nil, err
	}
	defer w.leave(a.Run, run)
	if a.Unit == nil {
		return run.rows(ctx, a)
	}
	var telling sync.Mutex
	return run.play(ctx, *a.Unit, func(update report.Update) {
		note, _ := json.Marshal(struct {
			Kind report.UpdateKind
			Text string
		}{update.Kind, fmt.Sprintf("%.150s", update.Text)})
		telling.Lock()
		defer telling.Unlock()
		tell(note)
	}).Encode(job.MaxBytes)
}

func (w *Worker) enter(ctx context.Context, flows string, a assignment) (run *guestRun, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if run = w.runs[a.Run]; run == nil {
		if run, err = w.open(ctx, flows, a); err != nil {
			return nil, err
		}
		w.runs[a.Run] = run
	}
	if run.jobs++; run.idle != nil {
		run.idle.Stop()
	}
	return run, nil
}

func (w *Worker) open(ctx context.Context, flows string, a assignment) (run *guestRun, err error) {
	if held, err := flowsDigest(w.dir); err != nil {
		return nil, err
	} else if held != flows || held != w.Flows {
		return nil, fmt.Errorf("the job is for the flow files %s, and its worker holds %s; restart the worker on the same files", flows, held)
	}
	var secrets []secret.Secret
	if a.Order != nil {
		if i := slices.IndexFunc(a.Order.Variables, func(name string) bool { return !slices.Contains(w.variables, name) }); i >= 0 {
			return nil, fmt.Errorf("a plan names ${env.%s}, which its worker does not hand out; start the workers with --pass-env %[1]s", a.Order.Variables[i])
		}
		secrets = a.Order.Secrets()
	}
	options := w.options
	options.NoDirect, options.NoTool = options.NoDirect || a.NoDirect, options.NoTool || a.NoTool
	run = &guestRun{}
	if run.project, err = open(ctx, w.dir, options, secrets); err == nil && a.Order != nil {
		if run.play, err = run.project.player(*a.Order, w.knowledge); err != nil {
			run.project.Close()
		}
	}
	return run, err
}

func (w *Worker) leave(id string, run *guestRun) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if run.jobs--; run.jobs > 0 {
		return
	}
	run.idle = time.AfterFunc(linger, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if run.jobs == 0 && w.runs[id] == run {
			delete(w.runs, id)
			run.project.Close()
		}
	})
}

// Close ends the browsers and plugins. No job may be under way.
func (w *Worker) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, run := range w.runs {
		delete(w.runs, id)
		run.project.Close()
	}
}

func (r *guestRun) rows(ctx context.Context, a assignment) (json.RawMessage, error) {
	var options []RunOption
	if a.Consented {
		options = append(options, Consented())
	}
	results, room := make([]json.RawMessage, len(a.Rows)), job.MaxBytes-500*len(a.Rows) // what is left holds a refusal for each
	for i, row := range a.Rows {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(row, &members); err != nil {
			return nil, err
		}
		inputs := make(Inputs, len(members))
		for name, member := range members {
			inputs[name] = member
		}
		results[i], _ = json.Marshal(r.project.runRow(patience.With(ctx), a.Flow, inputs, options))
		if len(results[i]) > room {
			results[i], _ = json.Marshal(batch.OutcomeOf(*Refused(action.Break("too_large", "the row ran, and its result did not fit the %d bytes of its chunk; lower --chunk, or return less", job.MaxBytes))))
		} else {
			room -= len(results[i])
		}
	}
	return json.Marshal(results)
}
