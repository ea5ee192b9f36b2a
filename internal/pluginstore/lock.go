// Package pluginstore installs a project's plugins, and keeps the lock file that says which binaries may run.
package pluginstore

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/lockfile"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/statedir"
)

const (
	// LockName is the lock file's name in a project.
	LockName    = "plugins.lock.json"
	lockVersion = 1

	thisPlatform = runtime.GOOS + "/" + runtime.GOARCH
	anyPlatform  = "any" // of a script
)

// Store is a project's plugins.
type Store struct {
	Version int               `json:"version"`
	Plugins map[string]*Entry `json:"plugins"`

	project string
}

// Entry is one locked plugin.
type Entry struct {
	// Source is where it came from: a path, a URL or a Go package with its version.
	Source    string            `json:"source"`
	ModuleSum string            `json:"module_sum,omitempty"` // of a Go package's module
	Checksums map[string]string `json:"sha256"`               // by platform
	pluginhost.Description
}

// Open reads a project's lock file, which may be absent.
func Open(project string) (*Store, error) {
	s := &Store{project: project}
	if err := lockfile.Read(filepath.Join(project, LockName), lockVersion, s); err != nil {
		return nil, err
	}
	maps.DeleteFunc(s.Plugins, func(name string, entry *Entry) bool { return entry == nil || entry.Name != name })
	if s.Plugins == nil {
		s.Plugins = map[string]*Entry{}
	}
	return s, nil
}

func (s *Store) save() error {
	s.Version = lockVersion
	return lockfile.Write(filepath.Join(s.project, LockName), s)
}

func (s *Store) folder() statedir.Dir { return statedir.Of(s.project, "plugins") }

// Binary gives the file of a plugin whose block has the given path, which may be empty.
func (s *Store) Binary(name, path string) string {
	switch {
	case path == "":
		return filepath.Join(s.folder().Path, name+map[string]string{"windows": ".exe"}[runtime.GOOS])
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(s.project, path)
}

// Verify refuses a binary that is not the locked one.
func (e *Entry) Verify(binary string) error {
	platform, sum, err := checksum(binary)
	refuse := func(format string, args ...any) error {
		return action.Break("plugin_start", "plugin %s was not started: %s", e.Name, fmt.Sprintf(format, args...))
	}
	switch locked := e.Checksums[platform]; {
	case err != nil:
		return refuse("%v. Run `engine plugins install` to get what the lock file names", err)
	case locked == "":
		return refuse("%s has no checksum of it for %s. If you trust %s, run `engine plugins install %s`", LockName, platform, binary, e.Name)
	case locked != sum:
		return refuse("%s has changed since it was installed. If you trust the change, run `engine plugins install %s`", binary, e.Name)
	}
	return nil
}

// checksum also tells for which platform a file is.
func checksum(path string) (platform, sum string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	platform, start := thisPlatform, make([]byte, 2)
	if _, _ = file.ReadAt(start, 0); string(start) == "#!" {
		platform = anyPlatform
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return platform, hex.EncodeToString(hash.Sum(nil)), err
}
