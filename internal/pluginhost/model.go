package pluginhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk"
)

// Questions gives a request as a plugin's decision model gets it.
func Questions(request gate.Request, model string) sdk.Questions {
	asked := sdk.Questions{Model: model, State: request.State}
	for _, q := range request.Questions {
		asked.Questions = append(asked.Questions, sdk.Question{ID: q.ID, Text: q.Text, Choice: q.Choice, Options: append([]string{}, q.Options...), Match: q.Match, Within: q.Within})
	}
	return asked
}

// Decide puts a request to the plugin's decision model.
func (p *Plugin) Decide(ctx context.Context, request gate.Request, model string) (gate.Reply, error) {
	reply := gate.Reply{Requests: 1}
	args, err := json.Marshal(Questions(request, model))
	if err != nil {
		return reply, err
	}
	// All runs share one process: a model is large, and its crash costs only shortcuts.
	result, err := p.invoke(action.WithRun(action.WithCaller(ctx, noCalls{}), ""), sdk.DecideAction, args)
	if err != nil {
		return reply, &gate.Failure{Fault: faultOf(action.Classify(err)), Err: errors.New(err.Error())} // a model cannot hand back
	}
	var said sdk.Answers
	if err := json.Unmarshal(result, &said); err != nil {
		return reply, fmt.Errorf("the answers of plugin %s have another shape: %w", p.Name, err)
	}
	reply.Version = strings.TrimSpace(p.Version + " " + said.Version)
	for _, answer := range said.Answers {
		pick := gate.Pick{Index: gate.NoAnswer, Probabilities: answer.Probabilities}
		if answer.Probability != nil {
			pick.Probability = *answer.Probability
		} else if answer.Index != nil {
			return reply, fmt.Errorf("an answer of plugin %s has no probability", p.Name)
		}
		if answer.Index != nil {
			pick.Index = *answer.Index
		}
		if len(pick.Probabilities) == 0 {
			pick.Probabilities = nil
		}
		reply.Picks = append(reply.Picks, pick)
	}
	return reply, nil
}

func faultOf(failure *action.Error) gate.Fault {
	switch {
	case failure.Code == "plugin_start":
		return gate.FaultOfSetup
	case failure.Status == action.Failed:
		return gate.FaultOfRequest
	}
	return gate.FaultOfHost
}

// noCalls keeps a decision model from having any effect but its answer.
type noCalls struct{}

func (noCalls) Call(_ context.Context, name string, _ json.RawMessage) (json.RawMessage, error) {
	return nil, action.Break("undeclared", "a decision model cannot call %s, or any other action", name)
}

func (noCalls) Progress(string) {}
