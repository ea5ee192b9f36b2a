// Package scaffold writes the first files of a project or a plugin.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/engine/engine/internal/statedir"
)

//go:embed all:project all:plugin
var templates embed.FS

type files map[string][]byte

// read gives the files in and below a folder, by their paths under prefix.
func read(source fs.FS, folder, prefix string) files {
	found := files{}
	_ = fs.WalkDir(source, folder, func(name string, entry fs.DirEntry, _ error) error { // embedded files can be read
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			found[path.Join(prefix, strings.TrimSuffix(strings.TrimPrefix(name, folder+"/"), ".tmpl"))], _ = fs.ReadFile(source, name)
		}
		return nil
	})
	return found
}

// write writes nothing if any file exists already.
func (f files) write(dir string) (names []string, err error) {
	names = slices.Sorted(maps.Keys(f))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s exists already, so nothing was written; choose an empty folder", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		target := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, f[name], 0o666)); err != nil {
			return nil, err
		}
	}
	return names, nil
}

// Project writes a small project, and names its files.
func Project(dir string) ([]string, error) { return read(templates, "project", "").write(dir) }

// sdkCopy is where a plugin's module keeps the SDK, which no module proxy has.
const sdkCopy = "third_party/engine"

// Plugin writes a Go module. The SDK's source is a part of the engine's module, with its go.mod and go.sum.
func Plugin(ctx context.Context, dir, name string, sdk fs.FS) error {
	module := read(templates, "plugin", "")
	for file, content := range module {
		module[file] = bytes.ReplaceAll(content, []byte("PLUGIN_NAME"), []byte(name))
	}
	maps.Copy(module, read(sdk, ".", sdkCopy))

	// The plugin gets the engine's requirements, so it builds from the same module cache.
	mod, err := modfile.Parse("go.mod", module[sdkCopy+"/go.mod"], nil)
	if err != nil {
		return err
	}
	engine := mod.Module.Mod.Path
	module[sdkCopy+"/go.mod"] = fmt.Appendf(nil, "module %s\n\ngo %s\n", engine, mod.Go.Version)
	err = cmp.Or(mod.AddModuleStmt("engine-plugin-"+name), mod.AddRequire(engine, "v0.0.0"), mod.AddReplace(engine, "", "./"+sdkCopy, ""))
	if err != nil {
		return err
	}
	module["go.mod"], module["go.sum"] = modfile.Format(mod.Syntax), module[sdkCopy+"/go.sum"]
	delete(module, sdkCopy+"/go.sum")
	if _, err := module.write(dir); err != nil {
		return err
	}

	// The module works without either of these.
	self, _ := os.Executable()
	if link, err := statedir.Of(dir).File("engine"); err == nil {
		_ = os.Symlink(self, link) // for sdktest
	}
	tidy := exec.CommandContext(ctx, "go", "mod", "tidy")
	tidy.Dir = dir
	_ = tidy.Run()
	return nil
}
