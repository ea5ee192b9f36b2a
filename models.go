package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/logprobs"
	"github.com/engine/engine/gate/match"
	"github.com/engine/engine/gate/openai"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/chat"
	"github.com/engine/engine/internal/modelhttp"
)

// connectModels sets up the gate and its switches, and returns the chat actions.
func (p *Project) connectModels() ([]action.Action, error) {
	config, options := p.config, p.options
	var err error
	switches := &p.interpreter.Switches
	if switches.DirectOff, err = switchedOff(options.NoDirect || !config.Direct, "ENGINE_DIRECT"); err != nil {
		return nil, err
	}
	if switches.ToolOff, err = switchedOff(options.NoTool || !config.Tool, "ENGINE_TOOL"); err != nil {
		return nil, err
	}
	if p.deciders, err = p.decisionModels(cmp.Or(options.DecisionModel, getenv("ENGINE_DECISION_MODEL"))); err != nil {
		return nil, err
	}
	p.interpreter.Gate = gate.New(p.deciders, options.warn)

	hosts := maps.Clone(config.ChatModels)
	if choice := cmp.Or(options.ChatModel, getenv("ENGINE_CHAT_MODEL")); choice != "" {
		if hosts["default"], err = chatChoice(choice); err != nil {
			return nil, err
		}
	}
	p.chatSlots = slices.Sorted(maps.Keys(hosts))
	slots := map[string]chat.Model{}
	for _, slot := range p.chatSlots {
		host, err := withChatPreset(hosts[slot])
		if err != nil {
			return nil, fmt.Errorf("chat_model %q: %w", slot, err)
		}
		receives := "goals, test plans, knowledge and page text"
		if slot == "vision" {
			receives = "screenshots and page text"
		}
		slots[slot] = chat.Model{
			URL: host.URL, Model: host.Model, APIKey: getenv(host.APIKeyEnv), KeyEnv: host.APIKeyEnv, Timeout: host.Timeout,
			BeforeRequest: p.addModelHost("chat model "+slot, host.URL, receives),
		}
	}
	return chat.New(slots).Actions(), nil
}

// switchedOff adds a variable's say to a switch. Off wins, wherever it is set.
func switchedOff(already bool, variable string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(getenv(variable), "true"))
	if err != nil {
		return false, fmt.Errorf("%s is %q; set it to true or false", variable, getenv(variable))
	}
	return already || !on, nil
}

// decisionModels builds the chain that a flag or variable chooses or, without one, that of the file.
func (p *Project) decisionModels(choice string) ([]gate.Model, error) {
	names := p.config.Models
	if choice == "none" {
		names = nil
	} else if choice != "" {
		names = strings.FieldsFunc(choice, func(r rune) bool { return r == ',' || r == ' ' })
	}
	var models []gate.Model
	p.hosts = map[string]string{}
	for _, name := range names {
		if name == dsl.MatchModel {
			models = append(models, gate.Model{Name: name, Provider: match.New()})
			continue
		}
		declared, ok := p.config.DecisionModels[name]
		var err error
		if !ok && choice != "" {
			if declared, err = decisionChoice(name); err != nil {
				return nil, err
			}
		}
		if declared, err = withDecisionPreset(declared); err != nil {
			return nil, fmt.Errorf("decision model %q: %w", name, err)
		}
		p.hosts[name] = describeHost(declared)
		model := gate.Model{
			Name: name, Provider: p.decisionProvider(name, declared),
			Limits: gate.Limits{MaxOptions: declared.MaxOptions, MaxQuestions: declared.MaxQuestions, MaxBytes: declared.MaxBytes},
		}
		if declared.Price != nil {
			model.Price = *declared.Price
		}
		models = append(models, model)
	}
	return models, nil
}

func (p *Project) decisionProvider(name string, declared dsl.DecisionModel) gate.Provider {
	if declared.Provider == dsl.ProviderPlugin {
		return p.pluginProvider(declared)
	}
	announce := p.addModelHost("decision model "+name, declared.URL, "the state of decisions, which includes page text")
	address, err := withAccount(declared.URL)
	if err != nil {
		return unusable(err)
	}
	host := modelhttp.Host{URL: address, Model: declared.Model, APIKey: getenv(declared.APIKeyEnv), KeyEnv: declared.APIKeyEnv}
	switch declared.Provider {
	case dsl.ProviderOpenAI:
		return announced{openai.New(host), announce}
	case dsl.ProviderLogprobs:
		return announced{logprobs.New(host, chatPresets[declared.Preset].dialect), announce}
	}
	return announced{systemone.New(host), announce}
}

// describeHost leaves out a local host's address, which differs from one machine to the next.
func describeHost(declared dsl.DecisionModel) string {
	parts := []string{declared.Provider, declared.Plugin, declared.Model}
	if d := newDestination("", declared.URL, ""); !d.Local {
		parts = append(parts, d.Host)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// unusable stands for a model that lacks a setting. As with a missing key, it is paused and the project runs on.
func unusable(cause error) gate.Provider {
	return gate.ProviderFunc(func(context.Context, gate.Request) (gate.Reply, error) {
		return gate.Reply{}, &gate.Failure{Fault: gate.FaultOfSetup, Err: cause}
	})
}

// getenv drops the white space that pasting leaves around a key or a setting.
func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }
