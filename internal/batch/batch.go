// Package batch runs a flow once for each row of a table, and writes the results in the table's order.
package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/rows"
	"github.com/engine/engine/internal/statedir"
)

// Result is how one row's run ended. As JSON it is a line of the output.
type Result struct {
	Line int `json:"line"`
	// Row holds the cells that were read.
	Row json.RawMessage `json:"row"`
	Outcome
}

// Outcome is a run's result, with what its decisions cost.
type Outcome struct {
	interp.Result
	Cost
}

// Cost is what decision models read, and its price where that is known.
type Cost struct {
	DecisionTokens  int     `json:"decision_tokens,omitempty"`
	DecisionDollars float64 `json:"decision_cost_usd,omitempty"`
}

// OutcomeOf adds a result's cost to it.
func OutcomeOf(result interp.Result) Outcome {
	return Outcome{result, Cost{result.Usage.DecisionTokens, result.Usage.DecisionDollars}}
}

// Job is a row that is ready to run.
type Job struct {
	Line   int
	Inputs map[string]any
}

// Batch says what to run, and where the results go.
type Batch struct {
	Target *dsl.Action
	Table  *rows.Table
	Fixed  map[string]any // inputs that all rows share
	// Output is a file. Without one, JSON Lines go to Stdout.
	Output string
	Stdout io.Writer
	// Ledgers is the folder where progress is kept.
	Ledgers         statedir.Dir
	Resume, Restart bool

	// Run gives one result for each of at most Chunk jobs. Up to Parallel calls are under way.
	Run             func(ctx context.Context, jobs []Job) []Outcome
	Parallel, Chunk int

	Mask func(string) string
	Warn func(message string)
	// Observe gets each result as it is written, with the totals so far.
	Observe func(*Result, *Summary)
}

// task is a chunk of rows on its way through a batch.
type task struct {
	first   int // the place of its first row in the table
	rows    []rows.Row
	results []*Result
	done    chan struct{}
}

// window bounds the rows that may finish behind a slow one, and so the memory.
const window = 1024

// Do runs the batch. When the context ends, the summary says that it was interrupted.
func (b *Batch) Do(ctx context.Context) (*Summary, error) {
	started := time.Now()
	if b.Output != "" && b.Table.Is(b.Output) {
		return nil, errors.New("--output names the file of inputs; give another")
	}
	book, err := openLedger(b)
	if err != nil {
		return nil, err
	}
	defer book.close()
	b.warnOfColumns()
	out, err := b.openOutput()
	if err != nil {
		return nil, err
	}
	defer out.close() //nolint:errcheck // the call below reports it

	summary := &Summary{Rows: b.Table.Count, Statuses: map[action.Status]int{}, Shortcuts: map[string]*Shortcut{}}
	emit := func(result *Result) error {
		summary.add(result)
		b.Observe(result, summary)
		return out.write(result)
	}
	ahead, inFlight, err := book.replay(emit)
	if summary.Resumed, summary.InFlight = summary.Done+len(ahead), inFlight; err != nil {
		return nil, action.Break("output", "the earlier results cannot be written: %v; mend that, and pass --resume again", err)
	}
	if len(inFlight) > 0 {
		b.Warn(fmt.Sprintf("the rows on these lines were in flight when the batch stopped, may have had their effects, and run again: %s", joinInts(inFlight)))
	}
	err = b.pump(ctx, book, summary.Done, ahead, emit, out.flush)
	summary.Seconds, summary.Interrupted = time.Since(started).Seconds(), summary.Done < summary.Rows
	if err = cmp.Or(err, out.close()); err != nil {
		return summary, action.Break("output", "the results cannot be written: %v; mend that, and go on with --resume", err)
	}
	if summary.Interrupted {
		return summary, nil
	}
	return summary, book.finish()
}

// warnOfColumns points out what may be a misspelt optional input, which would take its default in silence.
func (b *Batch) warnOfColumns() {
	columns := Columns(b.Target, b.Fixed)
	absent := slices.DeleteFunc(slices.Clone(columns.Optional), func(name string) bool { return slices.Contains(b.Table.Columns, name) })
	if others := unused(b.Table, columns); len(absent) > 0 && len(others) > 0 {
		b.Warn(fmt.Sprintf("%s has no column for the inputs %q, which take their defaults, and its columns %q are no inputs", b.Table.Name, absent, others))
	}
}

// pump runs the rows after those that were written, but for the ones that are known already, and emits all in order.
func (b *Batch) pump(ctx context.Context, book *ledger, written int, known map[int]*Result, emit func(*Result) error, flush func() error) error {
	caller := ctx
	ctx, stop := context.WithCancelCause(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop(nil)

	ordered, work := make(chan *task, max(window/b.Chunk, 2*b.Parallel)), make(chan *task)
	workers.Go(func() {
		defer close(ordered)
		defer close(work)
		for t := range b.tasks(written, known) {
			for _, queue := range []chan *task{ordered, work} {
				select {
				case queue <- t:
				case <-ctx.Done():
					return
				}
			}
		}
	})
	for range b.Parallel {
		workers.Go(func() {
			for t := range work {
				if err := b.work(ctx, book, t); err != nil {
					stop(err)
				} else if ctx.Err() == nil {
					close(t.done)
				}
			}
		})
	}

	tick := time.NewTicker(time.Second / 10) // a reader of the output need not wait for a full buffer
	defer tick.Stop()
	for t := range ordered {
		for waiting := true; waiting; {
			select {
			case <-t.done:
				waiting = false
			case <-tick.C:
				if err := flush(); err != nil {
					return err
				}
			case <-ctx.Done():
				return ownCause(ctx, caller)
			}
		}
		for _, result := range t.results {
			if err := emit(result); err != nil {
				return err
			}
		}
	}
	return ownCause(ctx, caller)
}

// ownCause is why a context ended, unless that was its caller's doing.
func ownCause(ctx, caller context.Context) error {
	if cause := context.Cause(ctx); !errors.Is(cause, context.Cause(caller)) {
		return cause
	}
	return nil
}

func (b *Batch) tasks(skip int, known map[int]*Result) iter.Seq[*task] {
	return func(yield func(*task) bool) {
		var t *task
		place := -1
		for row := range b.Table.All() {
			if place++; place < skip {
				continue
			}
			if t == nil {
				t = &task{first: place, done: make(chan struct{})}
			}
			if t.rows, t.results = append(t.rows, row), append(t.results, known[place]); len(t.rows) == b.Chunk {
				if !yield(t) {
					return
				}
				t = nil
			}
		}
		if t != nil {
			yield(t)
		}
	}
}

// work fills in a task's results. Each is in the ledger before anyone sees it.
func (b *Batch) work(ctx context.Context, book *ledger, t *task) error {
	conclude := func(i int, outcome Outcome) error {
		t.results[i] = &Result{Line: t.rows[i].Line, Row: b.echo(t.rows[i]), Outcome: outcome}
		return book.note(entry{Place: t.first + i, Result: t.results[i]})
	}
	var jobs []Job
	var places []int
	for i, row := range t.rows {
		if t.results[i] != nil || ctx.Err() != nil {
			continue
		}
		inputs, err := Inputs(b.Target, b.Table, row, b.Fixed)
		if err != nil {
			err = conclude(i, OutcomeOf(interp.Refused(errors.New(b.Mask(err.Error())))))
		} else {
			jobs, places = append(jobs, Job{Line: row.Line, Inputs: inputs}), append(places, i)
			err = book.note(entry{Place: t.first + i, Started: row.Line})
		}
		if err != nil {
			return err
		}
	}
	if jobs == nil {
		return nil
	}
	for j, outcome := range b.Run(ctx, jobs) {
		if ctx.Err() != nil && outcome.Reason == interp.Interrupted { // it stays in flight
			continue
		}
		if err := conclude(places[j], outcome); err != nil {
			return err
		}
	}
	return nil
}

// echo gives a row's cells for the output, without secrets.
func (b *Batch) echo(row rows.Row) json.RawMessage {
	cells := make(map[string]any, len(row.Cells))
	for name, cell := range row.Cells {
		text := rows.Text(cell)
		if cells[name] = cell; b.Mask(text) != text {
			cells[name] = b.Mask(text)
		}
	}
	encoded, _ := json.Marshal(cells) // strings and valid JSON
	return encoded
}

func joinInts(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}
