package fleet

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	taskqueue "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/job"
)

const (
	// arrival is how long a worker gets to show up.
	arrival = 10 * time.Second
	// absence is well over the minute for which a worker's poll lasts.
	absence = 150 * time.Second
	// farewell bounds the wait for a stopped job, whose teardown still runs.
	farewell = 6 * time.Minute
)

// staffed says why no worker serves a queue, if none does.
func (q *queue) staffed(ctx context.Context, flows string) error {
	description, err := q.DescribeTaskQueue(ctx, q.name(flows), enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil {
		return action.Break("fleet", "Temporal at %s does not describe the queue (%v); check the server and the namespace", q.Address, err)
	}
	if !slices.ContainsFunc(description.GetPollers(), func(p *taskqueue.PollerInfo) bool { return time.Since(p.GetLastAccessTime().AsTime()) < absence }) {
		return action.Break("fleet", "no worker of the queue %q holds these flow files (%s); start `engine-worker serve` on the same files, with the same version of the engine", q.Name, flows)
	}
	return nil
}

func (q *queue) Join(ctx context.Context, flows string) (context.Context, func(), error) {
	started := time.Now()
	for err := q.staffed(ctx, flows); err != nil; err = q.staffed(ctx, flows) {
		if ctx.Err() != nil || time.Since(started) > arrival {
			return nil, nil, err
		}
		time.Sleep(beat / 10)
	}
	joined, end := context.WithCancelCause(ctx)
	gone, lose := context.WithCancelCause(context.Background())
	q.gone = gone
	go func() {
		for tick, last := time.Tick(arrival), time.Now(); ; {
			select {
			case <-gone.Done():
				return
			case <-tick:
			}
			// The server forgets its pollers when it restarts, and they come back.
			if err := q.staffed(gone, flows); err == nil {
				last = time.Now()
			} else if time.Since(last) > 3*arrival {
				q.Warn(err.Error())
				end(err)
				lose(err)
			}
		}
	}()
	return joined, func() { end(nil); lose(nil) }, nil
}

func (q *queue) Do(ctx context.Context, j job.Job, tell func(json.RawMessage)) (json.RawMessage, error) {
	// The job is followed to its end even if ctx ends, so that it is never left running unreported.
	following, stop := context.WithCancelCause(q.gone)
	defer stop(nil)
	id := "engine-" + rand.Text()
	run, err := q.ExecuteWorkflow(following, client.StartWorkflowOptions{ID: id, TaskQueue: q.name(j.Flows), WorkflowExecutionTimeout: mostAttempts * longestJob}, workflowName, order{j, q.LostAfter})
	if err != nil {
		return nil, fmt.Errorf("it could not be queued: %w", err)
	}
	cancel := sync.OnceFunc(func() {
		brief, done := context.WithTimeout(context.Background(), arrival)
		defer done()
		_ = q.CancelWorkflow(brief, id, "") // it may have ended
	})
	defer context.AfterFunc(ctx, func() {
		cancel()
		time.AfterFunc(farewell, func() { stop(job.ErrLost) })
	})()

	listener := &listener{tell: tell}
	var peeking sync.WaitGroup
	if tell != nil {
		peeking.Go(func() { q.peek(following, id, listener) })
	}
	var r receipt
	err = run.Get(following, &r)
	for err != nil && following.Err() == nil && !errors.As(err, new(*temporal.WorkflowExecutionError)) { // the server is away, and the job goes on
		time.Sleep(beat)
		err = run.Get(following, &r)
	}
	abandoned := following.Err() != nil
	stop(nil)
	peeking.Wait()

	failure, _ := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case err == nil:
		if tell != nil {
			listener.hear(r.Notes)
		}
		return r.Result, nil
	case abandoned:
		cancel() // or the next worker would run it
	case temporal.IsCanceledError(err):
		return nil, context.Canceled
	case failure != nil && failure.Type() != stopped:
		return nil, errors.New(failure.Message())
	}
	return nil, job.ErrLost
}

// peek passes on the notes in a job's heartbeats.
func (q *queue) peek(ctx context.Context, id string, l *listener) {
	for tick := time.Tick(beat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if q.peeks.Wait(ctx) != nil {
			return
		}
		description, err := q.DescribeWorkflow(ctx, id, "")
		if err != nil { // the result has the notes too
			continue
		}
		for _, pending := range description.RawResponse.GetPendingActivities() {
			var n notes
			if details := pending.GetHeartbeatDetails(); details != nil && converter.GetDefaultDataConverter().FromPayloads(details, &n) == nil {
				l.hear(n)
			}
		}
	}
}

// listener tells each note of each attempt once.
type listener struct {
	tell          func(json.RawMessage)
	attempt, told int
}

func (l *listener) hear(n notes) {
	if n.Attempt != l.attempt {
		l.attempt, l.told = n.Attempt, 0
	}
	for i, note := range n.Latest {
		if n.Skipped+i >= l.told {
			l.tell(note)
			l.told = n.Skipped + i + 1
		}
	}
}
