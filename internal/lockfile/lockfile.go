// Package lockfile reads and writes the versioned JSON files that the engine writes and a team commits.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/engine/engine/internal/textfile"
)

// Read fills in content from a file whose "version" is at most the given one. An absent file changes nothing.
func Read(path string, version int, content any) error {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var head struct{ Version int }
	if saved, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), saved); err == nil {
		err = json.Unmarshal(saved, &head)
	}
	if head.Version > version {
		return fmt.Errorf("%s has version %d, and this engine reads version %d; upgrade it", path, head.Version, version)
	}
	if err == nil && head.Version < 1 {
		err = errors.New("it has no version")
	}
	if err == nil {
		err = json.Unmarshal(saved, content)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); look for a merge conflict, or restore it from version control", path, err)
	}
	return nil
}

// Write replaces a file as a whole.
func Write(path string, content any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(content); err != nil {
		return err
	}
	return textfile.Replace(path, text.Bytes())
}
