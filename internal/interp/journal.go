package interp

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/zclconf/go-cty/cty"
	"go.opentelemetry.io/otel/trace"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/chat"
	"github.com/engine/engine/internal/journal"
)

func newRunID() string { return fmt.Sprintf("%012x", rand.Uint64()>>16) }

// attempt is one decision under way.
type attempt struct {
	*dsl.Decision
	args    cty.Value
	asked   *questionnaire // nil if no question was put
	outcome gate.Outcome
	place   int // among the run's decisions
	head    journal.Head
}

// metered runs a branch and notes its cost.
func (f frame) metered(ctx context.Context, a *attempt, branch *dsl.Branch, scope *dsl.Scope, cost *journal.Cost) (cty.Value, error) {
	var meter chat.Meter
	started := time.Now()
	result, err := f.branch(chat.WithMeter(ctx, &meter), a.Decision, branch, scope, a.args)
	*cost = journal.Cost{
		Micros: time.Since(started).Microseconds(), Requests: int(meter.Requests.Load()), Tokens: int(meter.InputTokens.Load() + meter.OutputTokens.Load()),
	}
	return result, err
}

// journal writes down a decision that has ended with a result or an error.
func (f frame) journal(ctx context.Context, a *attempt, result cty.Value, err error) {
	decided, head := f.decision(a.place), a.head
	head.ID, head.Flow, head.Decision, head.Fingerprint = f.id+"-"+strconv.Itoa(a.place+1), f.entry, a.Name, a.Fingerprint()
	head.Model, head.ModelVersion, head.Threshold = a.outcome.Model, a.outcome.Version, a.outcome.Threshold
	head.Branch, head.Approved, head.Failed = decided.Branch, a.outcome.Approved, err != nil
	if decided.Reason != nil {
		head.Reason = string(*decided.Reason)
	}
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		head.Trace = span.TraceID().String()
	}
	record := journal.Record{Head: head}
	if a.asked != nil || decided.Detail != "" {
		record.Asked = &journal.Asked{Detail: decided.Detail}
	}
	if a.asked != nil {
		record.Asked.State, record.Asked.Questions = a.asked.State, journalQuestions(a.asked.Questions, a.outcome.Answers)
	}
	if head.Trial != "" && err == nil {
		if a.outcome.Reason != gate.Undecided {
			record.Agrees = a.asked.agrees(a.Decision, a.outcome.Answers, result)
		}
		record.Asked.Questions[0].Agreeing = a.asked.agreeing(a.Decision, result)
	}
	f.Journal.Append(record)
}

func journalQuestions(questions []gate.Question, answers []gate.Answer) []journal.Question {
	written := make([]journal.Question, len(questions))
	for i, q := range questions {
		written[i] = journal.Question{ID: q.ID, Text: q.Text, Choice: q.Choice, Options: q.Options, Match: q.Match, Within: q.Within}
		if answers == nil {
			continue
		}
		if written[i].Probability, written[i].Probabilities = answers[i].Probability, answers[i].Probabilities; answers[i].Index != gate.NoAnswer {
			written[i].Index = &answers[i].Index
		}
	}
	return written
}
