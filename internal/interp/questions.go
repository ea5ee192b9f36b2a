package interp

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/values"
)

// questionnaire is a decision as the gate sees it, with what is needed to read the answers back.
type questionnaire struct {
	gate.Decision
	scope     *dsl.Scope
	declared  []*dsl.Question
	instances []dsl.Instances // for each declared question
	options   [][]cty.Value   // for each of Decision.Questions
}

// Question gives a decision for the gate, with a state and questions that are ready.
func (in *Interpreter) Question(d *dsl.Decision, state json.RawMessage, questions []gate.Question) gate.Decision {
	return gate.Decision{Name: d.Name, State: state, Questions: questions, Threshold: d.Threshold, ThresholdFor: in.Thresholds.For(d, questions), Timeout: d.Timeout}
}

// unescaped undoes what encoding/json does for HTML, so that a model reads the text as it was written.
var unescaped = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func (in *Interpreter) compose(d *dsl.Decision, scope *dsl.Scope) (*questionnaire, error) {
	q := &questionnaire{scope: scope, declared: d.Questions}
	if d.State != nil {
		state, err := scope.Eval(d.State)
		if err != nil {
			return nil, err
		}
		if q.State, err = values.ToJSON(state); err != nil {
			return nil, err
		}
		q.State = json.RawMessage(unescaped.Replace(string(q.State)))
	}
	for _, declared := range d.Questions {
		instances, err := scope.Expand(declared.ForEach)
		if err != nil {
			return nil, err
		}
		q.instances = append(q.instances, instances)
		for i, inner := range instances.Scopes {
			if err := q.add(instances.Name(declared.Name, i), declared, inner); err != nil {
				return nil, err
			}
		}
	}
	q.Decision = in.Question(d, q.State, q.Questions)
	if d.ApproveIf != nil {
		q.ApproveIf = func(answers []gate.Answer) (bool, error) {
			return scope.With("answer", q.value(answers)).Holds(d.ApproveIf)
		}
	}
	return q, nil
}

func (q *questionnaire) add(id string, declared *dsl.Question, scope *dsl.Scope) error {
	question := gate.Question{ID: id, Choice: declared.Options != nil, MinOptions: declared.MinOptions}
	var options []cty.Value
	var errs [4]error
	question.Text, errs[0] = scope.Text(declared.Text)
	question.Match, errs[1] = scope.Text(declared.Match)
	question.Within, errs[2] = scope.Text(declared.Within)
	if question.Choice {
		options, question.Options, errs[3] = scope.Options(declared)
	}
	q.Questions, q.options = append(q.Questions, question), append(q.options, options)
	return errors.Join(errs[:]...)
}

// option is the value of an answer. A statement that was not approved has none: a rejection is never a "no".
func (q *questionnaire) option(i int, answer gate.Answer) cty.Value {
	switch choice := q.Questions[i].Choice; {
	case choice && answer.Index >= 0:
		return q.options[i][answer.Index]
	case !choice && answer.Approved:
		return cty.True
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// value is the `answer` variable.
func (q *questionnaire) value(answers []gate.Answer) cty.Value {
	all := make([]cty.Value, len(answers))
	for i, answer := range answers {
		all[i] = dsl.Answer(q.option(i, answer), answer.Index, answer.Probability, answer.Approved)
	}
	byName := make(map[string]cty.Value, len(q.declared))
	for i, instances := range q.instances {
		count := len(instances.Scopes)
		byName[q.declared[i].Name], all = instances.Collect(all[:count]), all[count:]
	}
	return cty.ObjectVal(byName)
}

func (q *questionnaire) describe(i int, answer gate.Answer) Answer {
	question := q.Questions[i]
	described := Answer{Probability: answer.Probability, Question: question.Text}
	described.Value, _ = values.ToJSON(q.option(i, answer)) // what JSON cannot carry is shown as null
	switch {
	case answer.Index < 0:
	case question.Choice:
		described.Label = question.Options[answer.Index]
	default:
		described.Label = "yes"
	}
	return described
}
