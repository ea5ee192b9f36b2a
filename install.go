package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/pluginstore"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/internal/wire"
	"github.com/engine/engine/plugins/sdk"
)

// Plugins manages a project's plugins. It works while the project's flows are not valid.
type Plugins struct {
	dir    string
	config *dsl.Config
	store  *pluginstore.Store
}

// OpenPlugins reads a project's engine.hcl and lock file.
func OpenPlugins(dir string) (*Plugins, error) {
	file, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	config, problems := dsl.ParseConfig(file, secret.Placeholder)
	if problems != nil {
		return nil, problems
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	store, err := pluginstore.Open(dir)
	return &Plugins{dir: dir, config: config, store: store}, err
}

// PluginInfo describes a plugin, and which binary stands for it.
type PluginInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Binary  string `json:"binary"`
	Why     string `json:"why"`
	Problem string `json:"problem,omitempty"` // why it would not start
}

// List gives the declared plugins and the built-in roles, by name. It runs none.
func (m *Plugins) List() (infos []PluginInfo) {
	self, _ := os.Executable()
	names := slices.AppendSeq(slices.Collect(maps.Keys(roles)), maps.Keys(m.config.Plugins))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		declared, isDeclared := m.config.Plugins[name]
		info := PluginInfo{Name: name, Binary: m.store.Binary(name, declared.Path), Why: "its block in engine.hcl gives this path"}
		switch entry := m.store.Plugins[name]; {
		case !isDeclared:
			info.Binary, info.Why = self, "built in, and engine.hcl declares no other of this name"
		case attachedSocket(name) != "":
			info.Binary, info.Why = attachedSocket(name), "attached by "+wire.AttachVariable
		case entry == nil:
			info.Problem = "it is not in the lock file; run `engine plugins install`"
		default:
			if info.Version = entry.Version; declared.Path == "" {
				info.Why = "installed from " + entry.Source
			}
			if err := entry.Verify(info.Binary); err != nil {
				info.Problem = err.Error()
			}
		}
		if isDeclared && roles[name] != nil {
			info.Why += "; it replaces the built-in role"
		}
		infos = append(infos, info)
	}
	return infos
}

// Offer is what a plugin would add to a project, and what it asks for.
type Offer struct {
	Name     string   `json:"name"`
	Version  string   `json:"version"`
	Source   string   `json:"source"`
	Actions  []string `json:"actions"` // its flows and decisions too
	Model    bool     `json:"decision_model"`
	Replaces bool     `json:"replaces_role"`
	// Calls are the actions of others that its actions and flows may call. The engine refuses any other.
	Calls []string `json:"calls"`
	// Off are its decisions that stand before another's action, and stay off until the project enables them.
	Off []string `json:"off"`
}

// Install fetches a plugin and, if accept agrees to what it offers, locks and declares it. The
// source is a file, the folder of a Go program, a URL, a Go package, or the name of a declared
// plugin, whose present binary or source is then accepted. Checksums are [OS/ARCH=]SHA256.
func (m *Plugins) Install(ctx context.Context, source string, checksums []string, accept func(Offer) error) error {
	sums, err := pluginstore.ParseChecksums(checksums)
	if err != nil {
		return err
	}
	base, err := os.Getwd()
	if err != nil {
		return err
	}
	if declared, ok := m.config.Plugins[source]; ok && (declared.Path != "" || m.store.Plugins[source] != nil) {
		return m.reinstall(ctx, source, sums, false, accept)
	}
	candidate, err := m.store.Fetch(ctx, source, base, sums)
	if err != nil {
		return err
	}
	defer candidate.Discard()
	return m.accept(ctx, candidate, accept)
}

// Restore installs each declared plugin that is missing, as the lock file has it.
func (m *Plugins) Restore(ctx context.Context, accept func(Offer) error) error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(m.config.Plugins)) {
		entry, path := m.store.Plugins[name], m.config.Plugins[name].Path
		switch {
		case entry == nil && path == "":
			failures = append(failures, fmt.Errorf("nothing says where plugin %s comes from; run `engine plugins install SOURCE`", name))
		case entry == nil:
			failures = append(failures, m.reinstall(ctx, name, nil, false, accept))
		case path != "":
			failures = append(failures, entry.Verify(m.store.Binary(name, path)))
		case entry.Verify(m.store.Binary(name, "")) != nil:
			failures = append(failures, m.reinstall(ctx, name, nil, true, accept))
		}
	}
	return errors.Join(failures...)
}

// reinstall fetches a declared plugin from its path or locked source. With asLocked, it must be what the lock file says.
func (m *Plugins) reinstall(ctx context.Context, name string, sums map[string]string, asLocked bool, accept func(Offer) error) error {
	entry, path := m.store.Plugins[name], m.config.Plugins[name].Path
	source := path
	if source == "" {
		if source = entry.Source; len(sums) == 0 && (asLocked || pluginstore.IsURL(source)) {
			sums = entry.Checksums
		}
	}
	candidate, err := m.store.Fetch(ctx, source, m.dir, sums)
	if err != nil {
		return err
	}
	defer candidate.Discard()
	switch {
	case candidate.Name != name:
		return fmt.Errorf("%s is the plugin %q, not %q; give its plugin block that name", source, candidate.Name, name)
	case asLocked && !entry.Same(&candidate.Entry):
		return fmt.Errorf("%s no longer gives the plugin that the lock file has; if you trust the change, run `engine plugins install %s`", source, name)
	case path != "":
		candidate.Path = path
	}
	return m.accept(ctx, candidate, accept)
}

func (m *Plugins) accept(ctx context.Context, candidate *pluginstore.Candidate, accept func(Offer) error) error {
	offer, err := examine(ctx, candidate, m)
	if err == nil {
		err = accept(offer)
	}
	if err != nil {
		return err
	}
	return m.store.Accept(candidate)
}

// examine checks a plugin's actions and flows beside the built-in ones, and those of the project's other plugins.
func examine(ctx context.Context, candidate *pluginstore.Candidate, beside *Plugins) (Offer, error) {
	name := candidate.Name
	config, _ := dsl.ParseConfig(dsl.File{}, secret.Placeholder)
	config.Plugins[name] = dsl.Plugin{}
	project := &Project{dir: filepath.Join(os.TempDir(), rand.Text()), config: config, candidate: candidate, options: Options{DecisionModel: "none"}}
	if beside != nil {
		project.dir, config.Secrets = beside.dir, beside.config.Secrets
		for other := range beside.store.Plugins {
			config.Plugins[other] = dsl.Plugin{}
		}
	}
	defer project.Close()
	if err := project.load(ctx, dsl.Sources{}, nil); err != nil {
		return Offer{}, err
	}
	offer := Offer{
		Name: name, Version: candidate.Version, Source: candidate.Source, Replaces: roles[name] != nil, Actions: []string{}, Calls: []string{}, Off: []string{},
		Model: slices.ContainsFunc(candidate.Schemas, func(s pluginhost.Schema) bool { return s.Name == sdk.DecideAction }),
	}
	for _, a := range project.Actions() {
		if !strings.HasPrefix(a.Name, name+".") && (a.Decl() == nil || a.Decl().Plugin != name) {
			continue
		}
		offer.Actions, offer.Calls = append(offer.Actions, a.Name), append(offer.Calls, a.Calls...)
		for _, step := range a.Steps() {
			offer.Calls = append(offer.Calls, step.Action.Name)
		}
		if a.Decision != nil && a.Decision.Guest {
			offer.Off = append(offer.Off, a.Decision.Name+" before "+a.Decision.Before.Name)
		}
	}
	slices.Sort(offer.Calls)
	offer.Calls = slices.DeleteFunc(slices.Compact(offer.Calls), func(called string) bool { return slices.Contains(offer.Actions, called) })
	return offer, nil
}

// Remove takes a plugin out of engine.hcl and the lock file.
func (m *Plugins) Remove(name string) error {
	if _, declared := m.config.Plugins[name]; !declared && m.store.Plugins[name] == nil {
		return fmt.Errorf("the project has no plugin %q. %s", name, dsl.Suggest(name, maps.Keys(m.config.Plugins)))
	}
	return m.store.Remove(name)
}

// CheckPlugin tries a binary against the protocol. It runs none of the plugin's actions.
func CheckPlugin(ctx context.Context, binary string) (checks Checks) {
	path, err := filepath.Abs(binary)
	host := &pluginhost.Plugin{Name: filepath.Base(binary), Command: []string{path}}
	defer host.Close()
	var description *pluginhost.Description
	if err == nil {
		description, err = host.Describe(ctx)
	}
	if checks.add("handshake", fmt.Sprintf("speaks protocol %d and describes itself", wire.Version), err); err != nil {
		return checks
	}
	if _, err = description.Actions(); err == nil {
		_, err = examine(ctx, &pluginstore.Candidate{Entry: pluginstore.Entry{Description: *description}}, nil)
	}
	checks.add("schemas", "its actions and flows are valid", err)
	for _, probe := range pluginhost.Probes {
		checks.add(probe.Name, probe.Expected, host.Try(ctx, probe))
	}
	return checks
}
