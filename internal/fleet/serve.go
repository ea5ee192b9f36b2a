package fleet

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/job"
)

const (
	workflowName = "engine.job"
	activityName = "engine.do"
	mostAttempts = 3
	longestJob   = 24 * time.Hour
	// grace is how long a worker that is told to stop goes on with its jobs.
	grace = time.Minute
	beat  = time.Second

	// A job's notes travel in its heartbeats and in its result, so they are bounded.
	mostNotes, longestNote = 400, 1000

	refused = "refused"
	stopped = "stopped"
)

// order is a workflow's input.
type order struct {
	Job       job.Job
	LostAfter time.Duration
}

// notes are the latest of a job's, with the number of those before them.
type notes struct {
	Attempt, Skipped int
	Latest           []json.RawMessage
}

// receipt is a workflow's result.
type receipt struct {
	Result json.RawMessage
	Notes  notes
}

func carry(ctx workflow.Context, o order) (r receipt, err error) {
	retry := &temporal.RetryPolicy{MaximumAttempts: 1, NonRetryableErrorTypes: []string{refused}}
	if o.Job.Repeatable {
		retry.MaximumAttempts = mostAttempts
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestJob, HeartbeatTimeout: o.LostAfter, RetryPolicy: retry, WaitForCancellation: true,
		DisableEagerExecution: true, // so that jobs start in the queue's order
	})
	err = workflow.ExecuteActivity(ctx, activityName, o.Job).Get(ctx, &r)
	return r, err
}

func (q *queue) Serve(ctx context.Context, flows string, parallel int, do job.Do) error {
	worker.SetStickyWorkflowCacheSize(0) // a workflow must not wait for the worker that began it, which may be dead
	fatal := make(chan error, 1)
	w := worker.New(q.Client, q.name(flows), worker.Options{
		MaxConcurrentActivityExecutionSize: parallel, MaxHeartbeatThrottleInterval: beat, WorkerStopTimeout: grace,
		OnFatalError: func(err error) { fatal <- err },
	})
	var running sync.WaitGroup
	w.RegisterWorkflowWithOptions(carry, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(func(jobCtx context.Context, j job.Job) (receipt, error) {
		running.Add(1)
		defer running.Done()
		r, err := perform(jobCtx, j, do)
		if ctx.Err() != nil && jobCtx.Err() != nil {
			return receipt{}, temporal.NewApplicationError("the worker was stopped", stopped)
		}
		return r, err
	}, activity.RegisterOptions{Name: activityName})

	err := w.Start()
	if err == nil {
		select {
		case <-ctx.Done():
		case err = <-fatal:
		}
		w.Stop()
		running.Wait() // for teardowns
	}
	if err != nil {
		return action.Break("fleet", "Temporal at %s does not take this worker (%v); check the namespace and the credentials", q.Address, err)
	}
	return nil
}

// perform does a job, and beats while it lasts.
func perform(ctx context.Context, j job.Job, do job.Do) (r receipt, err error) {
	var mu sync.Mutex
	r.Notes.Attempt = int(activity.GetInfo(ctx).Attempt)
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for tick := time.Tick(beat / 2); ; {
			select {
			case <-done:
				return
			case <-tick:
				mu.Lock()
				latest := r.Notes
				mu.Unlock()
				activity.RecordHeartbeat(ctx, latest)
			}
		}
	})
	result, err := do(ctx, j, func(note json.RawMessage) {
		mu.Lock()
		defer mu.Unlock()
		if len(note) <= longestNote {
			r.Notes.Latest = append(r.Notes.Latest, note)
		}
		if len(r.Notes.Latest) > mostNotes {
			r.Notes.Skipped, r.Notes.Latest = r.Notes.Skipped+1, r.Notes.Latest[1:]
		}
	})
	close(done)
	beating.Wait()
	if r.Result = result; err != nil {
		return receipt{}, temporal.NewApplicationError(err.Error(), refused)
	}
	return r, nil
}
