package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/engine/engine/internal/batch"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/internal/rows"
	"github.com/engine/engine/internal/statedir"
)

// Batch runs a flow once for each row of a table.
type Batch struct {
	Flow string
	// File is CSV or JSON Lines, with a column for each input. "-" is standard input.
	File string
	// Inputs are those that all rows share.
	Inputs Inputs
	// Output is the file for the results: CSV if it ends in .csv or .tsv, else JSON Lines. Without one, JSON Lines go to Stdout.
	Output string
	Stdout io.Writer
	// Parallel is the number of rows at a time; by default 1.
	Parallel int
	// Resume goes on from where the same batch stopped. Restart forgets that.
	Resume, Restart bool
	// Fleet, if set, runs the rows, Chunk at a time; Parallel then counts chunks. Repeatable marks them as safe to run again if their worker dies.
	Fleet      Fleet
	Chunk      int
	Repeatable bool
	// Observe gets each result in the table's order, with the totals so far. It may be nil.
	Observe func(*RowResult, *BatchSummary)
}

type (
	// RowResult is a [Result] with the Line and the Row that it is for.
	RowResult = batch.Result
	// BatchSummary counts a batch's Rows, their Statuses, the Shortcuts taken and the Usage.
	BatchSummary = batch.Summary
)

// RunBatch runs a batch, waiting out rate limits. An error without a summary means that nothing has run.
func (p *Project) RunBatch(ctx context.Context, b Batch, options ...RunOption) (*BatchSummary, error) {
	target, err := p.Find(b.Flow)
	if err != nil {
		return nil, err
	}
	if err := p.interpreter.Decoder.Check(b.Inputs, target); err != nil {
		return nil, err
	}
	if len(b.Inputs) == len(target.Params) {
		return nil, fmt.Errorf("%s has no input left for the rows to give; declare one, or drop an --input", target.Name)
	}
	table, err := rows.Open(b.File, batch.Columns(target, b.Inputs))
	if err != nil {
		return nil, err
	}
	defer table.Close()
	work := batch.Batch{
		Target: target, Table: table, Fixed: b.Inputs, Output: b.Output, Stdout: cmp.Or(b.Stdout, io.Discard),
		Ledgers: statedir.Of(p.dir, "batches"), Resume: b.Resume, Restart: b.Restart, Parallel: max(1, b.Parallel), Chunk: 1,
		Mask: p.interpreter.Decoder.Mask, Warn: p.options.warn, Observe: b.Observe,
		Run: func(ctx context.Context, jobs []batch.Job) []batch.Outcome {
			return []batch.Outcome{p.runRow(ctx, target.Name, jobs[0].Inputs, options)}
		},
	}
	if work.Observe == nil {
		work.Observe = func(*RowResult, *BatchSummary) {}
	}
	if b.Fleet != nil {
		var remote *submitter
		if ctx, remote, err = p.join(ctx, b.Fleet, b.Repeatable); err != nil {
			return nil, err
		}
		defer remote.leave()
		work.Chunk, work.Run = max(1, b.Chunk), func(ctx context.Context, jobs []batch.Job) []batch.Outcome {
			return remote.rows(ctx, target, settingsOf(options).Consented, jobs)
		}
	}
	return work.Do(p.patient(ctx))
}

func (p *Project) runRow(ctx context.Context, flow string, inputs Inputs, options []RunOption) batch.Outcome {
	result, err := p.Run(ctx, flow, inputs, options...)
	if err != nil {
		result = Refused(err)
	}
	return batch.OutcomeOf(*result)
}

// patient gives a context that waits out rate limits, and says so once.
func (p *Project) patient(ctx context.Context) context.Context {
	return patience.WithNotice(ctx, sync.OnceFunc(func() { p.options.warn("a host is limiting the rate of requests, so the work waits as it asks") }))
}
