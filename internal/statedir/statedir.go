// Package statedir names the folders below a project's .engine, which is private to its user and ignored by git.
package statedir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/engine/engine/internal/textfile"
)

// Dir is a folder below .engine. It need not exist.
type Dir struct{ state, Path string }

// Of names a folder of a project.
func Of(project string, names ...string) Dir {
	state := filepath.Join(project, ".engine")
	return Dir{state: state, Path: filepath.Join(state, filepath.Join(names...))}
}

// File makes the folder, and names a file in it.
func (d Dir) File(name string) (string, error) {
	ignore := filepath.Join(d.state, ".gitignore")
	err := os.MkdirAll(d.Path, 0o700)
	if _, absent := os.Stat(ignore); err == nil && absent != nil {
		err = textfile.WriteWhole(ignore, []byte("*\n"), 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("the folder %s cannot be made: %w", d.Path, err)
	}
	return filepath.Join(d.Path, name), nil
}
