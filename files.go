package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/flows"
)

// readProject reads engine.hcl, which may be absent, and the flow files, built-in ones too.
func readProject(dir string) (config dsl.File, files []dsl.File, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return config, nil, fmt.Errorf("%s is not a folder; name the project's folder, which holds engine.hcl and flows/", dir)
	}
	config, err = readFile(os.DirFS(dir), "engine.hcl", filepath.Join(dir, "engine.hcl"), dsl.FromProject)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config, nil, err
	}
	if files, err = readFlows(flows.Files, "built-in", dsl.BuiltIn); err != nil {
		return config, nil, err
	}
	own, err := readFlows(os.DirFS(filepath.Join(dir, "flows")), filepath.Join(dir, "flows"), dsl.FromProject)
	return config, append(files, own...), err
}

// readFlows reads the .hcl files in and below a folder, which may be absent. Hidden files are editors' leftovers.
func readFlows(folder fs.FS, shownAs string, origin dsl.Origin) (files []dsl.File, err error) {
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
		case hidden || entry.IsDir() || path.Ext(base) != ".hcl" || strings.HasSuffix(base, ".test.hcl"):
			return nil
		}
		file, err := readFile(folder, name, filepath.Join(shownAs, name), origin)
		files = append(files, file)
		return err
	})
	return files, err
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
