package flowtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/match"
	"github.com/engine/engine/internal/action"
)

// outside are the families of actions that reach beyond the engine. A test runs them only where it says so.
var outside = []string{"browser", "chat", "exec", "http", "human", "qa"}

// intercept answers a call from the test's mocks, and notes it.
func (t *trial) intercept(target *dsl.Action, args cty.Value) (cty.Value, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[target.Name] = append(t.calls[target.Name], args)
	scope := t.Scope(args)
	for _, mock := range t.Mocks {
		if mock.Action != target && (mock.Action != nil || !strings.HasPrefix(target.Name, mock.Family)) {
			continue
		}
		switch fits, err := scope.Holds(mock.When); {
		case err != nil:
			return cty.NilVal, t.broken(err)
		case !fits:
			continue
		case mock.Real:
			return cty.NilVal, nil
		case mock.Fail != nil:
			message, err := scope.Text(mock.Fail)
			return cty.NilVal, cmp.Or(t.broken(err), error(action.Fail("mock", "%s", message)))
		}
		result, err := scope.Eval(mock.Result)
		return result, t.broken(err)
	}
	if family, _, _ := strings.Cut(target.Name, "."); slices.Contains(outside, family) {
		return cty.NilVal, t.broken(fmt.Errorf("%s was called with %s, and no mock fits. Add mock %[1]q { result = … }, or real = true there to run it", target.Name, show(args)))
	}
	return cty.NilVal, nil
}

// broken fails the test for a mistake of its own, even if the flow goes on from the error.
func (t *trial) broken(err error) error {
	if err == nil {
		return nil
	}
	t.mistakes = append(t.mistakes, err.Error())
	return action.Invalid("%v", err)
}

// Ask plays the decision model. A decision for which the test has no answer goes to match.
func (t *trial) Ask(ctx context.Context, request gate.Request) (gate.Reply, error) {
	if !slices.ContainsFunc(t.Answers, func(a dsl.ScriptedAnswer) bool { return a.Decision == request.Decision }) {
		return match.New().Ask(ctx, request)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var reply gate.Reply
	for _, question := range request.Questions {
		pick, err := t.pick(t.next(request.Decision, question.ID), question)
		if err != nil {
			return gate.Reply{}, &gate.Failure{Fault: gate.FaultOfRequest, Err: err}
		}
		reply.Picks = append(reply.Picks, pick)
	}
	return reply, nil
}

// next gives a question's scripted answers in turn, and keeps to the last. One with a key beats one without.
func (t *trial) next(decision, id string) dsl.ScriptedAnswer {
	name, key, _ := strings.Cut(strings.TrimSuffix(id, "]"), "[")
	var own, general []dsl.ScriptedAnswer
	for _, a := range t.Answers {
		switch {
		case a.Decision != decision || a.Question != name:
		case a.Key == nil:
			general = append(general, a)
		case key == *a.Key || key == strconv.Quote(*a.Key):
			own = append(own, a)
		}
	}
	if own == nil {
		own = general
	}
	if own == nil {
		return dsl.ScriptedAnswer{Undecided: true}
	}
	t.turns[decision+"."+id]++
	return own[min(t.turns[decision+"."+id], len(own))-1]
}

func (t *trial) pick(a dsl.ScriptedAnswer, question gate.Question) (gate.Pick, error) {
	switch {
	case a.Timeout:
		return gate.Pick{}, context.DeadlineExceeded
	case a.Fail:
		return gate.Pick{}, errors.New("the test makes this request fail")
	case a.Undecided:
		return gate.Pick{Index: gate.NoAnswer}, nil
	case a.Pick != nil:
		a.Index = dsl.FindOption(question.Options, *a.Pick)
	}
	if question.Choice && (a.Index < 0 || a.Index >= len(question.Options)) {
		return gate.Pick{}, t.broken(fmt.Errorf("%s: the answer is not among the options of %s, which are %q", dsl.Place(a.Range), question.ID, question.Options))
	}
	return gate.Pick{Index: a.Index, Probability: a.Probability}, nil
}
