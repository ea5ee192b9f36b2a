package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/values"
)

// Preview is where a dry run stopped.
type Preview struct {
	// Requests are those of the first decision or chat call. A decision has one for each model of the chain.
	Requests []Request `json:"requests"`
	// Stopped names the action that would have had effects, if the run came to one first, and Args its arguments.
	Stopped string          `json:"stopped_before,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	// Result is set if the run came to neither.
	Result *Result `json:"result,omitempty"`
}

// Request is what a model would get.
type Request struct {
	For   string          `json:"for"`             // a decision or a chat action
	Model string          `json:"model,omitempty"` // of a decision
	URL   string          `json:"url,omitempty"`   // empty for match and for a plugin
	Body  json.RawMessage `json:"body"`
}

// DryRun runs a flow until its first request to a model, and sends none. It only
// reads and opens pages, and stops before any other action with effects.
func (p *Project) DryRun(ctx context.Context, flow string, inputs Inputs) (*Preview, error) {
	target, args, err := p.prepare(flow, inputs)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	run := &dryRun{project: p, stop: stop, Preview: Preview{Requests: []Request{}}}
	models := p.interpreter.Gate.Models()
	for i, model := range models {
		models[i].Provider = gate.ProviderFunc(func(ctx context.Context, request gate.Request) (gate.Reply, error) {
			run.ask(ctx, model, request)
			return gate.Reply{}, &gate.Failure{Fault: gate.FaultOfRequest, Err: errWithheld} // so the next model is asked
		})
	}
	dry := *p.interpreter
	dry.Journal, dry.Intercept, dry.Gate = nil, run.intercept, gate.New(models, nil)

	session := p.newSession("run")
	defer session.Close()
	outcome := dry.Run(session.enter(ctx), target, args, interp.User{Observe: func(event Event) {
		if event.Kind == Decided && run.found() {
			stop()
		}
	}})
	if !run.found() {
		run.Result = resultOf(ctx, outcome)
	}
	return &run.Preview, nil
}

var errWithheld = errors.New("this is a dry run")

type dryRun struct {
	project *Project
	stop    func()
	mu      sync.Mutex
	Preview
}

func (d *dryRun) found() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.Requests) > 0 || d.Stopped != ""
}

// withhold gives a context under which a request to a host is noted in place of being sent.
func (d *dryRun) withhold(ctx context.Context, caller, model string) context.Context {
	return modelhttp.Withhold(ctx, func(address string, body []byte) {
		d.note(Request{For: caller, Model: model, URL: address, Body: body})
	})
}

func (d *dryRun) note(request Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.Requests = append(d.Requests, request)
}

func (d *dryRun) ask(ctx context.Context, model gate.Model, request gate.Request) {
	if model.Name != dsl.MatchModel && d.project.config.DecisionModels[model.Name].Plugin == "" {
		_, _ = model.Provider.Ask(d.withhold(ctx, "decision."+request.Decision, model.Name), request)
		return
	}
	body, _ := json.Marshal(pluginhost.Questions(request, "")) // its state is JSON already
	d.note(Request{For: "decision." + request.Decision, Model: model.Name, Body: body})
}

func (d *dryRun) intercept(target *dsl.Action, args cty.Value) (cty.Value, error) {
	family, _, _ := strings.Cut(target.Name, ".")
	_, thirdParty := d.project.config.Plugins[family]
	switch test := target.ReadsWith; {
	case target.Decl() != nil, target.ReadOnly, test != nil && test.Holds(args.GetAttr(test.Name)):
		return cty.NilVal, nil
	// A built-in role has effects only through the actions that it calls.
	case !thirdParty && (target.Check || roles[family] != nil || slices.Contains([]string{"browser.open", "qa.visit", "qa.record"}, target.Name)):
		return cty.NilVal, nil
	}
	encoded, _ := values.ToJSON(args) // what JSON cannot carry is shown as null
	if family == "chat" {
		if _, err := d.project.interpreter.Actions[target.Name].Run(d.withhold(context.Background(), target.Name, ""), encoded); !d.found() {
			return cty.NilVal, err
		}
	} else {
		d.mu.Lock()
		d.Stopped, d.Args = target.Name, encoded
		d.mu.Unlock()
	}
	d.stop()
	return cty.NilVal, errWithheld
}
