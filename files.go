package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
)

// readConfig reads engine.hcl, which may be absent.
func readConfig(dir string) (dsl.File, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return dsl.File{}, fmt.Errorf("%s is not a folder; name the project's folder, which holds engine.hcl and flows/", dir)
	}
	config, err := readFile(os.DirFS(dir), "engine.hcl", filepath.Join(dir, "engine.hcl"), dsl.FromProject)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return config, err
}

func isTest(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".test.hcl") }

// readSources reads a project's flow files and, if asked, its test files.
func readSources(dir string, withTests bool) (sources dsl.Sources, err error) {
	read := func(folder string, wanted func(name string) bool) []dsl.File {
		files, failure := readFolder(os.DirFS(filepath.Join(dir, folder)), filepath.Join(dir, folder), dsl.FromProject, wanted)
		err = cmp.Or(err, failure)
		return files
	}
	if sources.Files = read("flows", func(name string) bool { return !isTest(name) }); withTests {
		beside, _ := fs.Glob(os.DirFS(dir), "[^.]*.test.hcl") // the pattern is sound
		for _, name := range beside {
			file, failure := readFile(os.DirFS(dir), name, filepath.Join(dir, name), dsl.FromProject)
			sources.Tests, err = append(sources.Tests, file), cmp.Or(err, failure)
		}
		sources.Tests = slices.Concat(sources.Tests, read("flows", isTest), read("tests", func(string) bool { return true }))
	}
	return sources, err
}

// ProjectFiles reads a project's engine.hcl, flow files and test files, and checks none. Given
// an .hcl file, or a flows or tests folder, it reads just that.
func ProjectFiles(dir string) ([]dsl.File, error) {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		file, err := readFile(os.DirFS(filepath.Dir(dir)), filepath.Base(dir), dir, dsl.FromProject)
		return []dsl.File{file}, err
	} else if base := filepath.Base(dir); !exists("engine.hcl") && (base == "flows" || base == "tests") {
		return readFolder(os.DirFS(dir), dir, dsl.FromProject, func(string) bool { return true })
	}
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(dir, true)
	return slices.Concat([]dsl.File{config}, sources.Files, sources.Tests), err
}

// readFolder reads the wanted .hcl files in and below a folder, which may be absent. Hidden files are editors' leftovers.
func readFolder(folder fs.FS, shownAs string, origin dsl.Origin, wanted func(name string) bool) (files []dsl.File, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", shownAs, err)
		}
		base := strings.ToLower(path.Base(name))
		switch hidden := name != "." && strings.HasPrefix(base, "."); {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && entry.Type() == fs.ModeSymlink && isFolder(folder, name):
			return fmt.Errorf("%s is a link to a folder, which is not followed; link its files, or copy it", filepath.Join(shownAs, name))
		case hidden || entry.IsDir() || path.Ext(base) != ".hcl" || !wanted(name):
			return nil
		}
		file, err := readFile(folder, name, filepath.Join(shownAs, name), origin)
		files = append(files, file)
		return err
	})
	return files, err
}

func isFolder(folder fs.FS, name string) bool {
	info, err := fs.Stat(folder, name)
	return err == nil && info.IsDir()
}

// readFile reads just enough of an oversized file for the language to refuse it.
func readFile(folder fs.FS, name, shownAs string, origin dsl.Origin) (dsl.File, error) {
	file := dsl.File{Name: shownAs, Origin: origin}
	opened, err := folder.Open(name)
	if err == nil {
		defer opened.Close()
		file.Content, err = io.ReadAll(io.LimitReader(opened, dsl.MaxFileSize+1))
	}
	if err != nil {
		return file, fmt.Errorf("reading %s: %w", shownAs, err)
	}
	return file, nil
}

// inProject resolves a path from engine.hcl. An empty one stays empty.
func inProject(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
