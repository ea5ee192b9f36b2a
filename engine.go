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
	"cmp"
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/flows"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/outside"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/pluginstore"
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
	// Tests has the *.test.hcl files read and checked too.
	Tests bool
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
	hosts         map[string]string // how each decider is configured, by name
	signer        values.Signer
	chatSlots     []string
	destinations  []Destination
	candidate     *pluginstore.Candidate // a plugin that is being checked, and is not installed yet
}

// Open reads and checks the project in a folder. If its files have mistakes, the error is a [dsl.Problems].
func Open(ctx context.Context, dir string, options Options) (*Project, error) {
	return open(ctx, dir, options, nil)
}

// open takes secrets besides those of engine.hcl, which win.
func open(ctx context.Context, dir string, options Options, secrets []secret.Secret) (*Project, error) {
	configFile, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(dir, options.Tests)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	config, problems := dsl.ParseConfig(configFile, secret.Placeholder)
	p := &Project{dir: dir, options: options, config: config, secrets: readSecrets(config, secrets)}
	if err = p.load(ctx, sources, problems); err == nil {
		err = cmp.Or(p.browserConfig.Validate(), p.openRecords())
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// load connects the actions, and compiles the sources against them. It reports the configuration's problems with theirs.
func (p *Project) load(ctx context.Context, sources dsl.Sources, problems dsl.Problems) error {
	vault := secret.NewVault(p.secrets)
	p.plugins, p.browserConfig = map[string]*pluginhost.Plugin{}, browserConfig(p.dir, p.config.Browser, p.options)
	p.signer = values.Signer{}
	p.browser = browser.New(p.browserConfig, vault)
	p.interpreter = &interp.Interpreter{Actions: map[string]action.Action{}, Decoder: values.Decoder{Mask: vault.Mask}}

	chatActions, err := p.connectModels()
	if err = cmp.Or(err, p.connectPlugins(ctx, &sources)); err != nil && len(problems) > 0 {
		return problems
	} else if err != nil {
		return err
	}
	for _, a := range slices.Concat(interp.Actions(), suite.Actions(), desk.Actions(), logbook.Actions(), outside.Actions(p.dir, vault), chatActions) {
		if _, err := p.offer(a, &sources); err != nil {
			return err
		}
	}
	builtIn, err := readFolder(flows.Files, "built-in", dsl.BuiltIn, func(string) bool { return true })
	if err != nil {
		return err
	}
	sources.Files, sources.Entry, sources.Config, sources.Types = append(sources.Files, builtIn...), p.options.Only, p.config, Types()
	program, more := dsl.Compile(sources)
	if problems = append(problems, more...); len(problems) > 0 {
		return problems
	}
	p.interpreter.Program = program
	return nil
}

// offer makes an action callable.
func (p *Project) offer(a action.Action, sources *dsl.Sources) (*dsl.Action, error) {
	signature, err := p.signer.Signature(a)
	if err == nil {
		p.interpreter.Actions[a.Name], sources.Actions = a, append(sources.Actions, signature)
	}
	return signature, err
}

// Types gives the types that flows can name, beside the language's own.
func Types() map[string]cty.Type {
	return map[string]cty.Type{
		"browser.page":    values.TypeOf(action.SchemaOf[web.Page]()),
		"browser.control": values.TypeOf(action.SchemaOf[web.Control]()),
	}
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
	if p.interpreter.Journal != nil {
		p.interpreter.Journal.Close()
	}
}
