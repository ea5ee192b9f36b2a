// Package engine opens a project and runs its flows.
//
//	func main() {
//		engine.ServeRole()
//		project, err := engine.Open(ctx, "triage", engine.Options{})
//		…
//		defer project.Close()
//		result, err := project.Run(ctx, "triage", engine.Inputs{"ticket": "I was charged twice"})
//	}
//
// Spans go to OpenTelemetry's global tracer provider.
package engine

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/internal/suite"
	"github.com/engine/engine/internal/values"
	"github.com/engine/engine/plugins/sdk/web"
)

// Options beat the environment, which beats engine.hcl. The zero value changes nothing.
type Options struct {
	// DecisionModel lists the models to ask, separated by commas: names from
	// engine.hcl, "match", presets such as "typesafe/jev-latest", or "none".
	DecisionModel string
	// ChatModel is a preset such as "ollama/qwen3". It fills the default slot.
	ChatModel string
	// NoDirect switches decision points off, and NoTool the judge tool.
	NoDirect, NoTool bool
	// Headed shows the browser's window.
	Headed bool
	// Only names the one flow or action that will be run. Open then skips the built-in flows that it cannot reach, which saves a short command half its time.
	Only string
	// Warn is told of a paused decision model, the first use of a remote host, or a doubtful line in a plan.
	// By default that goes to log/slog.
	Warn func(message string)
}

func (o Options) warn(message string) {
	if o.Warn == nil {
		slog.Warn(message)
		return
	}
	o.Warn(message)
}

// Project is a checked set of flows, with the models, browser and plugins that
// they use. These start on first use. It is safe for concurrent runs.
type Project struct {
	interpreter *interp.Interpreter
	browser     *browser.Browser
	plugins     map[string]*pluginhost.Plugin

	dir           string
	options       Options
	config        *dsl.Config
	browserConfig browser.Config
	secrets       []secret.Secret // with their values
	deciders      []gate.Model
	chatSlots     []string
	destinations  []Destination
}

// Open reads and checks the project in a folder. If its files have mistakes, the error is a [dsl.Problems].
func Open(ctx context.Context, dir string, options Options) (*Project, error) {
	return open(ctx, dir, options, nil)
}

// open takes secrets besides those of engine.hcl, which win.
func open(ctx context.Context, dir string, options Options, secrets []secret.Secret) (_ *Project, err error) {
	configFile, files, err := readProject(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	config, problems := dsl.ParseConfig(configFile, secret.Placeholder)
	p := &Project{
		dir: dir, options: options, config: config, plugins: map[string]*pluginhost.Plugin{},
		browserConfig: browserConfig(dir, config.Browser, options), secrets: readSecrets(config, secrets),
	}
	vault := secret.NewVault(p.secrets)
	p.browser = browser.New(p.browserConfig, vault)
	p.interpreter = &interp.Interpreter{Actions: map[string]action.Action{}, Decoder: values.Decoder{Mask: vault.Mask}}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	chatActions, err := p.connectModels()
	if err != nil {
		return nil, err
	}
	pluginActions, err := p.connectPlugins(ctx)
	if err != nil && len(problems) > 0 {
		return nil, problems
	} else if err != nil {
		return nil, err
	}

	sources := dsl.Sources{Files: files, Entry: options.Only, Config: config, Types: map[string]cty.Type{
		"browser.page":    values.TypeOf(action.SchemaOf[web.Page]()),
		"browser.control": values.TypeOf(action.SchemaOf[web.Control]()),
	}}
	for _, a := range slices.Concat(interp.Actions(), suite.Actions(), desk.Actions(), logbook.Actions(), chatActions, pluginActions) {
		signature, err := values.Signature(a)
		if err != nil {
			return nil, err
		}
		p.interpreter.Actions[a.Name], sources.Actions = a, append(sources.Actions, signature)
	}
	program, more := dsl.Compile(sources)
	if problems = append(problems, more...); len(problems) > 0 {
		return nil, problems
	}
	if err := p.browserConfig.Validate(); err != nil {
		return nil, err
	}
	p.interpreter.Program = program
	return p, nil
}

// Actions lists everything callable, flows and decisions too, by name. Callers must not change them.
func (p *Project) Actions() []*dsl.Action {
	actions := p.interpreter.Program.Actions
	listed := make([]*dsl.Action, 0, len(actions))
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		listed = append(listed, actions[name])
	}
	return listed
}

// Close ends the browser and the plugins.
func (p *Project) Close() {
	for _, plugin := range p.plugins {
		plugin.Close()
	}
	p.browser.Close()
}
