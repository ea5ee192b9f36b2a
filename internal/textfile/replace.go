package textfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace writes a file so that a crash leaves the old content or the new. It keeps the file's mode, and follows a link.
func Replace(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil { // a new file, which gets the user's usual mode
		draft := filepath.Join(filepath.Dir(path), ".draft-"+rand.Text())
		defer os.Remove(draft)
		if err := os.WriteFile(draft, content, 0o666); err != nil {
			return err
		}
		return os.Rename(draft, path)
	}
	return atomic.WriteFile(target, bytes.NewReader(content))
}

// WriteWhole is os.WriteFile, but removes a file that it could not write to its end, as on a full disk.
func WriteWhole(path string, content []byte, mode os.FileMode) error {
	err := os.WriteFile(path, content, mode)
	if failure, ok := errors.AsType[*os.PathError](err); ok && failure.Op != "open" {
		if info, statErr := os.Lstat(path); statErr == nil && info.Mode().IsRegular() {
			_ = os.Remove(path)
		}
	}
	return err
}
