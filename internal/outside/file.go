package outside

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/engine/engine/internal/action"
)

type readArgs struct {
	Path string `json:"path" jsonschema:"relative to the project's folder"`
}

type fileText struct {
	Text string `json:"text"`
}

// read keeps to the project and away from its hidden files, such as .env and .engine, since a path may come from an input.
func (f folder) read(_ context.Context, in readArgs) (fileText, error) {
	// Links are followed first, so that the rule sees where a path leads.
	root, _ := filepath.EvalSymlinks(string(f))
	path := in.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, path)
	}
	target, _ := filepath.EvalSymlinks(path)
	path, _ = filepath.Rel(root, cmp.Or(target, path)) // "" is not local
	if !filepath.IsLocal(path) || strings.Contains("/"+filepath.ToSlash(path), "/.") {
		return fileText{}, action.Invalid("file.read reads only files in the project's folder that are not hidden, and %q is not one; move or copy it there", in.Path)
	}
	if info, err := os.Stat(filepath.Join(string(f), path)); err == nil && !info.Mode().IsRegular() {
		return fileText{}, action.Fail("unreadable", "%s is not a file", in.Path)
	}
	file, err := os.OpenInRoot(string(f), path)
	if err != nil {
		return fileText{}, action.Fail("unreadable", "%s cannot be read in %s: %v", in.Path, f, err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(withoutBOM(file), MaxBytes+1))
	switch {
	case err != nil:
		return fileText{}, action.Fail("unreadable", "%s cannot be read: %v", in.Path, err)
	case len(text) > MaxBytes:
		return fileText{}, action.Fail("too_large", "%s is larger than %d MiB; split it, or give its rows to `engine run --inputs`", in.Path, MaxBytes>>20)
	case !utf8.Valid(text):
		return fileText{}, action.Fail("unreadable", "%s is not UTF-8 text; save it as UTF-8", in.Path)
	}
	return fileText{strings.ReplaceAll(string(text), "\r\n", "\n")}, nil
}
