// Package job is the contract between the engine and whatever carries its work to other machines.
package job

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// MaxBytes bounds a job and its result, below what Temporal takes in one payload.
const MaxBytes = 1_500_000

// Job is one scenario, the hooks of a plan, or a chunk of rows. It holds no secret.
type Job struct {
	// Flows is the digest of the flow files that it is for.
	Flows string `json:"flows"`
	// Repeatable jobs may run again after their worker has died.
	Repeatable bool            `json:"repeatable"`
	Work       json.RawMessage `json:"work"`
}

// Do carries a job out. It may tell notes on its progress, one at a time.
type Do func(ctx context.Context, job Job, tell func(note json.RawMessage)) (json.RawMessage, error)

// ErrLost means that a job's worker died, or was stopped, after it may have started.
var ErrLost = errors.New("its worker stopped answering")

// Fleet has other machines carry out jobs.
type Fleet interface {
	// Join fails unless some worker holds these flow files. The context that it
	// gives ends, with the cause, if all of them go. Call leave when the work is done.
	Join(ctx context.Context, flows string) (joined context.Context, leave func(), err error)
	// Do is a [Do]. When its context ends it stops the job, and still gives what the worker made of it.
	Do(ctx context.Context, job Job, tell func(note json.RawMessage)) (json.RawMessage, error)
}

// Queue is both ends of a fleet.
type Queue interface {
	Fleet
	// Serve carries out jobs for these flow files, some at a time, until the context ends.
	Serve(ctx context.Context, flows string, parallel int, do Do) error
	Close()
}

// Settings say where a [Queue] is. Empty ones come from the environment.
type Settings struct {
	Address, Namespace, Name string
	// LostAfter is how long a worker may be silent before it counts as dead.
	LostAfter time.Duration
	Warn      func(message string)
}
