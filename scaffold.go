package engine

import (
	"context"
	"embed"
	"fmt"

	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/scaffold"
)

// sdkSource is the SDK and all of ours that it imports.
//
//go:embed go.mod go.sum plugins/sdk internal/action internal/procgroup internal/socketdir internal/wire
var sdkSource embed.FS

// NewProject writes a small project that runs with no key, and names its files. It overwrites none.
func NewProject(dir string) ([]string, error) { return scaffold.Project(dir) }

// NewPlugin writes a plugin's Go module, with a copy of the SDK, into a folder. It overwrites no file.
func NewPlugin(ctx context.Context, dir, name string) error {
	if err := pluginhost.CheckName(name); err != nil {
		return err
	}
	if roles[name] != nil {
		return fmt.Errorf("a plugin named %q replaces that built-in role, and must have its actions; choose another name, or start from the role's source", name)
	}
	return scaffold.Plugin(ctx, dir, name, sdkSource)
}
