//go:build linux

package faults

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/engine/engine/internal/recording"
)

// checkFiles checks that what the engine wrote is whole. A log may end in half a line, so the workloads check that it is still read.
func (w *world) checkFiles() {
	err := filepath.WalkDir(w.path(projectFolder), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if damage := damageOf(path); damage != nil {
				w.Errorf("%s is damaged: %v", path, damage)
			}
		}
		return err
	})
	if err != nil {
		w.Error(err)
	}
}

func damageOf(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	switch kind := filepath.Ext(path); kind {
	case ".yaml":
		var r recording.Recording
		if r, err = recording.Read(path); err == nil {
			err = r.Check(1)
		}
	case ".xml":
		err = xml.Unmarshal(content, new(struct{}))
	case ".png":
		_, err = png.Decode(bytes.NewReader(content))
	case ".html", ".gitignore", ".md":
		if !bytes.HasSuffix(content, []byte(map[string]string{".html": "</html>\n", ".gitignore": "*\n", ".md": "\n"}[kind])) {
			err = errors.New("it is cut off")
		}
	}
	return err
}
