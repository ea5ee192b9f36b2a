package gate

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

const spanName = "judge.decide"

// recording gives each question of a decision a span. They are siblings that cover the same time.
type recording struct {
	tracer  trace.Tracer
	parent  context.Context
	first   trace.Span
	started time.Time
}

func startRecording(parent context.Context) (context.Context, recording) {
	tracer := otel.Tracer("github.com/engine/engine/gate")
	ctx, span := tracer.Start(parent, spanName)
	return ctx, recording{tracer: tracer, parent: parent, first: span, started: time.Now()}
}

func (r recording) end(d *Decision, outcome *Outcome) {
	defer r.first.End()
	if !r.first.IsRecording() {
		return
	}
	describe(r.first, d, outcome, 0)
	for i := 1; i < len(d.Questions); i++ {
		_, span := r.tracer.Start(r.parent, spanName, trace.WithTimestamp(r.started))
		describe(span, d, outcome, i)
		span.End()
	}
}

func describe(span trace.Span, d *Decision, outcome *Outcome, i int) {
	text := func(key, value string) {
		if value != "" {
			span.SetAttributes(attribute.String("judge."+key, value))
		}
	}
	branch := "fallback"
	if outcome.Approved {
		branch = "approve"
	}
	text("decision", d.Name)
	text("branch", branch)
	text("reason", string(outcome.Reason))
	text("model", outcome.Model)
	text("model_version", outcome.Version)
	span.SetAttributes(attribute.Float64("judge.threshold", outcome.Threshold))
	if outcome.Err != nil {
		text("error", outcome.Err.Error())
		span.SetStatus(codes.Error, outcome.Err.Error())
	}
	if i >= len(d.Questions) {
		return
	}
	question := &d.Questions[i]
	text("question_id", question.ID)
	text("question", question.Text)
	if outcome.Answers == nil {
		return
	}
	answer := outcome.Answers[i]
	span.SetAttributes(attribute.Float64("judge.probability", answer.Probability))
	switch {
	case answer.Index == NoAnswer:
		text("answer", string(Undecided))
	case question.Choice:
		text("answer", question.Options[answer.Index])
		span.SetAttributes(attribute.Int("judge.answer_index", answer.Index))
	case answer.Approved:
		text("answer", "yes")
	default:
		text("answer", "not confirmed")
	}
}
