package textfile

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace writes a file so that a crash leaves the old content or the new. It keeps the file's mode, and follows a link.
func Replace(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil { // there is nothing to lose, and a new file gets the user's usual mode
		return os.WriteFile(path, content, 0o666)
	}
	return atomic.WriteFile(target, bytes.NewReader(content))
}
