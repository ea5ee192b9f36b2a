package pluginstore

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/textfile"
)

// Fetch gets a plugin from a source, checks any checksums, and only then runs it to
// read its description. A relative path is taken from base. Discard the candidate when done.
func (s *Store) Fetch(ctx context.Context, source, base string, checksums map[string]string) (_ *Candidate, err error) {
	c := &Candidate{Entry: Entry{Source: source, Checksums: map[string]string{}}}
	maps.Copy(c.Checksums, checksums)
	if _, err = s.folder().File(""); err == nil {
		c.scratch, err = os.MkdirTemp(s.folder().Path, ".fetching-")
	}
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.Discard()
		}
	}()
	c.binary = filepath.Join(c.scratch, "plugin.exe") // Windows needs the ending
	if err := s.fetch(ctx, c, base); err != nil {
		return nil, err
	}
	platform, sum, err := checksum(c.binary)
	if err != nil {
		return nil, err
	}
	if expected := cmp.Or(c.Checksums[platform], c.Checksums[thisPlatform]); expected != "" && expected != sum && !c.built {
		return nil, fmt.Errorf("%s has the checksum %s, not %s, so it was not run; check the source and the checksum with its author", source, sum, expected)
	}
	delete(c.Checksums, thisPlatform)
	c.Checksums[platform] = sum

	host := &pluginhost.Plugin{Name: source, Command: []string{c.binary}}
	defer host.Close()
	description, err := host.Describe(ctx)
	if err != nil {
		return nil, err
	}
	c.Description = *description
	_, err = c.Actions()
	return c, err
}

// Discard removes what is left of a candidate.
func (c *Candidate) Discard() { os.RemoveAll(c.scratch) }

// Same reports whether two entries are of one release: the same version, schemas and flows.
func (e *Entry) Same(other *Entry) bool {
	first, _ := json.Marshal(e.Description) // its schemas have been read
	second, _ := json.Marshal(other.Description)
	return bytes.Equal(first, second) && e.ModuleSum == other.ModuleSum
}

// Accept puts a candidate in place, locks it, and declares it in engine.hcl.
func (s *Store) Accept(c *Candidate) error {
	if c.Path == "" {
		if err := os.Rename(c.binary, s.Binary(c.Name, "")); err != nil {
			return err
		}
	}
	if old := s.Plugins[c.Name]; old != nil && old.Same(&c.Entry) && c.Checksums[anyPlatform] == "" { // other platforms' checksums still hold
		for platform, sum := range old.Checksums {
			if platform != anyPlatform {
				c.Checksums[platform] = cmp.Or(c.Checksums[platform], sum)
			}
		}
	}
	s.Plugins[c.Name] = &c.Entry
	if err := s.save(); err != nil {
		return err
	}
	return s.editConfig(func(config dsl.File) ([]byte, dsl.Problems) { return dsl.DeclarePlugin(config, c.Name, c.Path) })
}

// Remove takes a plugin out of engine.hcl and the lock file, and deletes the installed copy of its binary.
func (s *Store) Remove(name string) error {
	if err := s.editConfig(func(config dsl.File) ([]byte, dsl.Problems) { return dsl.RemovePlugin(config, name) }); err != nil {
		return err
	}
	if err := os.Remove(s.Binary(name, "")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	delete(s.Plugins, name)
	return s.save()
}

func (s *Store) editConfig(edit func(dsl.File) ([]byte, dsl.Problems)) error {
	path := filepath.Join(s.project, "engine.hcl")
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, problems := edit(dsl.File{Name: path, Content: before})
	if problems != nil {
		return problems
	} else if bytes.Equal(before, after) {
		return nil
	}
	return textfile.Replace(path, after)
}
