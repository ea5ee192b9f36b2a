package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/pluginstore"
	"github.com/engine/engine/internal/values"
	"github.com/engine/engine/internal/wire"
	"github.com/engine/engine/plugins/sdk"
)

// attachedSocket gives the socket of a plugin that its author runs, or "".
func attachedSocket(name string) string {
	for pair := range strings.SplitSeq(getenv(wire.AttachVariable), ",") {
		if socket, ok := strings.CutPrefix(pair, name+"="); ok {
			return socket
		}
	}
	return ""
}

// connectPlugins adds the actions and flows of the declared plugins, and the actions of the
// roles that none replaces. It runs no plugin, but for one that is attached.
func (p *Project) connectPlugins(ctx context.Context, sources *dsl.Sources) error {
	store, err := pluginstore.Open(p.dir)
	if err != nil {
		return err
	}
	models := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(p.config.Plugins)) {
		description, err := p.declare(ctx, store, name)
		if err != nil {
			return err
		}
		if models[name], err = p.adopt(description, sources); err != nil {
			return err
		}
	}
	for name, model := range p.config.DecisionModels {
		if model.Plugin != "" && !models[model.Plugin] {
			return fmt.Errorf("decision_model %q names the plugin %q, which is not installed or is no decision model; `engine plugins list` shows what there is", name, model.Plugin)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for name, role := range roles {
		if p.plugins[name] != nil {
			continue
		}
		host := p.host(&pluginhost.Plugin{Name: name, Command: []string{self, roleArgument, name}, Verify: checkServesRoles})
		for _, a := range role().Actions {
			if _, err := p.offer(untrusted(host.Offer(a)), sources); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Project) host(plugin *pluginhost.Plugin) *pluginhost.Plugin {
	if plugin.Mask = p.interpreter.Decoder.Mask; getenv("ENGINE_PLUGIN_LOG") != "" {
		plugin.Log = os.Stderr
	}
	p.plugins[plugin.Name] = plugin
	return plugin
}

// declare sets up a plugin block's host, and gives the plugin's description.
func (p *Project) declare(ctx context.Context, store *pluginstore.Store, name string) (*pluginhost.Description, error) {
	declared := p.config.Plugins[name]
	binary := store.Binary(name, declared.Path)
	host := p.host(&pluginhost.Plugin{Name: name, Command: []string{binary}, Silence: declared.Silence, PassEnv: declared.PassEnv, Attach: attachedSocket(name)})
	if err := pluginhost.CheckName(name); err != nil {
		return nil, err
	}
	if host.Attach != "" {
		description, err := host.Describe(ctx)
		if err == nil && description.Name != name {
			err = fmt.Errorf("the attached plugin is %q, not %q; mend %s", description.Name, name, wire.AttachVariable)
		}
		return description, err
	}
	entry := store.Plugins[name]
	if p.candidate != nil && p.candidate.Name == name {
		entry = &p.candidate.Entry
	}
	if entry == nil {
		source := "SOURCE"
		if declared.Path != "" {
			source = name
		}
		return nil, fmt.Errorf("plugin %q is declared, and %s does not have it; run `engine plugins install %s`", name, pluginstore.LockName, source)
	}
	host.Version, host.Verify = entry.Version, func() error { return entry.Verify(binary) }
	return &entry.Description, nil
}

// adopt adds a plugin's actions and flows, and tells whether it is a decision model.
func (p *Project) adopt(description *pluginhost.Description, sources *dsl.Sources) (isModel bool, err error) {
	name := description.Name
	actions, err := description.Actions()
	if err != nil {
		return false, err
	}
	isModel = slices.ContainsFunc(actions, func(a action.Action) bool { return a.Name == sdk.DecideAction })
	actions = slices.DeleteFunc(actions, func(a action.Action) bool { return a.Name == sdk.DecideAction })
	var sealed []string
	if role := roles[name]; role != nil {
		if sealed, err = fitRole(role(), actions); err != nil {
			return false, fmt.Errorf("plugin %s cannot take the place of the built-in role: %w; give it the role's types, or another name", name, err)
		}
	}
	for _, a := range actions {
		signature, err := p.offer(untrusted(p.plugins[name].Offer(a)), sources)
		if err != nil {
			return false, err
		}
		signature.Sealed = slices.Contains(sealed, a.Name)
	}
	for _, file := range slices.Sorted(maps.Keys(description.Files)) {
		sources.Files = append(sources.Files, dsl.File{Name: path.Join("plugin:"+name, path.Clean("/"+file)), Content: []byte(description.Files[file]), Origin: dsl.FromPlugin, Plugin: name})
	}
	return isModel, nil
}

// fitRole holds a role's replacement to its types, and gives its actions the role's kinds. It names those that lead to a verdict.
func fitRole(role sdk.Plugin, actions []action.Action) (sealed []string, err error) {
	for _, original := range role.Actions {
		i := slices.IndexFunc(actions, func(a action.Action) bool { return a.Name == original.Name })
		if i < 0 {
			return nil, fmt.Errorf("it has no action %q", original.Name)
		}
		if err := values.Fits(actions[i], original); err != nil {
			return nil, fmt.Errorf("its action %q %w", original.Name, err)
		}
		if original.Kind == action.Sealed || original.Kind == action.Check && actions[i].Kind != action.Sealed {
			actions[i].Kind = original.Kind
		}
		if (&dsl.Action{Calls: original.Calls}).MayCall("pilot.verdict") {
			sealed = append(sealed, original.Name)
		}
	}
	return sealed, nil
}

// pluginProvider asks a plugin that is connected later.
func (p *Project) pluginProvider(declared dsl.DecisionModel) gate.Provider {
	return gate.ProviderFunc(func(ctx context.Context, request gate.Request) (gate.Reply, error) {
		return p.plugins[declared.Plugin].Decide(ctx, request, declared.Model)
	})
}

// untrusted holds all that a plugin's action does in the browser to the allowed origins.
func untrusted(a action.Action) action.Action {
	run := a.Run
	a.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return run(desk.Untrusted(ctx), args)
	}
	return a
}
