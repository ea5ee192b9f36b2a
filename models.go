package engine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/match"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/chat"
)

var (
	decisionPresets = map[string]dsl.DecisionModel{
		"typesafe": {Host: dsl.Host{URL: "https://api.typesafe.ai/v1/systemone", APIKeyEnv: "TYPESAFE_API_KEY"}, MaxOptions: 255, MaxQuestions: 512},
		"ollama":   {Host: dsl.Host{URL: "http://localhost:11434/v1/systemone"}, MaxOptions: 26, MaxQuestions: 64},
	}
	chatPresets = map[string]dsl.Host{
		"openai": {URL: "https://api.openai.com/v1", APIKeyEnv: "OPENAI_API_KEY"},
		"ollama": {URL: "http://localhost:11434/v1"},
	}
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
		host, model, err := preset("chat", chatPresets, choice)
		if err != nil {
			return nil, err
		}
		host.Model = model
		hosts["default"] = host
	}
	p.chatSlots = slices.Sorted(maps.Keys(hosts))
	slots := map[string]chat.Model{}
	for _, slot := range p.chatSlots {
		host, receives := hosts[slot], "goals, test plans, knowledge and page text"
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
	for _, name := range names {
		if name == dsl.MatchModel {
			models = append(models, gate.Model{Name: name, Provider: match.New()})
			continue
		}
		declared, ok := p.config.DecisionModels[name]
		if !ok && choice != "" {
			host, model, err := preset("decision", decisionPresets, name)
			if err != nil {
				return nil, fmt.Errorf("%w; or give match, none, or the name of a decision_model block", err)
			}
			declared, declared.Model = host, model
		}
		models = append(models, gate.Model{
			Name: name,
			Provider: announced{
				Provider: systemone.New(systemone.Config{URL: declared.URL, Model: declared.Model, APIKey: getenv(declared.APIKeyEnv), KeyEnv: declared.APIKeyEnv}),
				announce: p.addModelHost("decision model "+name, declared.URL, "the state of decisions, which includes page text"),
			},
			Limits: gate.Limits{MaxOptions: declared.MaxOptions, MaxQuestions: declared.MaxQuestions},
		})
	}
	return models, nil
}

// preset splits HOST/MODEL and looks the host up.
func preset[T any](kind string, presets map[string]T, choice string) (host T, model string, err error) {
	name, model, _ := strings.Cut(choice, "/")
	host, ok := presets[name]
	if !ok || model == "" {
		return host, "", fmt.Errorf("unknown %s model %q; write HOST/MODEL, where HOST is one of: %s", kind, choice, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
	}
	return host, model, nil
}

// getenv drops the white space that pasting leaves around a key or a setting.
func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }
