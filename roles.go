package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/background"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/plugins/navigator"
	"github.com/engine/engine/plugins/pilot"
	"github.com/engine/engine/plugins/prima"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/tester"
)

// roles are the plugins that every program built on this package carries.
var roles = map[string]func() sdk.Plugin{
	"navigator": navigator.Plugin,
	"pilot":     pilot.Plugin,
	"prima":     prima.Plugin,
	"tester":    tester.Plugin,
}

// reservedNames are the families of the engine's own actions.
var reservedNames = []string{"browser", "chat", "decision", "flow", "human", "qa", "run", "session"}

const roleArgument = "__engine_role"

var (
	servesRoles  atomic.Bool
	errServeRole = action.Invalid("roles and shared sessions run as new processes of this program: call engine.ServeRole() first in its main function")
)

// ServeRole lets the program run the built-in roles and shared sessions. Call it
// first in main, or in TestMain. The engine starts each as a new process of the
// same program; in such a process ServeRole does that work and never returns.
func ServeRole() {
	if len(os.Args) == 3 && os.Args[1] == roleArgument && roles[os.Args[2]] != nil {
		sdk.Serve(roles[os.Args[2]]())
		os.Exit(0)
	}
	if len(os.Args) == 3 && os.Args[1] == background.Argument {
		if err := background.Serve(os.Args[2]); err != nil {
			fmt.Print(err) // to the command that waits for it
			os.Exit(1)
		}
		os.Exit(0)
	}
	servesRoles.Store(true)
}

// connectPlugins returns the actions of the declared plugins, and of the roles that none replaces.
func (p *Project) connectPlugins(ctx context.Context) ([]action.Action, error) {
	dir, config := p.dir, p.config
	var offered []action.Action
	for _, name := range slices.Sorted(maps.Keys(config.Plugins)) {
		if slices.Contains(reservedNames, name) {
			return nil, fmt.Errorf("a plugin cannot be named %q, as the engine's own actions are; rename it", name)
		}
		declared := config.Plugins[name]
		host := pluginhost.New(name, []string{inProject(dir, declared.Path)}, declared.Silence)
		p.plugins[name] = host
		actions, err := host.Describe(ctx)
		if err != nil {
			return nil, err
		}
		for _, a := range actions {
			offered = append(offered, untrusted(host.Offer(a)))
		}
	}

	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for name, role := range roles {
		if _, replaced := config.Plugins[name]; replaced {
			continue
		}
		host := pluginhost.New(name, []string{self, roleArgument, name}, 0)
		p.plugins[name] = host
		for _, a := range role().Actions {
			if a = untrusted(host.Offer(a)); !servesRoles.Load() {
				a.Run = func(context.Context, json.RawMessage) (json.RawMessage, error) {
					return nil, errServeRole
				}
			}
			offered = append(offered, a)
		}
	}
	return offered, nil
}

// untrusted holds all that a plugin's action does in the browser to the allowed origins.
func untrusted(a action.Action) action.Action {
	run := a.Run
	a.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		return run(desk.Untrusted(ctx), args)
	}
	return a
}

// inProject resolves a path from engine.hcl. An empty one stays empty.
func inProject(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
