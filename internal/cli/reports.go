package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/engine/engine/internal/textfile"
)

// prepareReports makes the reports' folders, so that a bad path is found before the work is paid for. A path may be empty.
func prepareReports(inputs []string, paths ...string) error {
	for i, path := range paths {
		if path == "" {
			continue
		}
		info, err := os.Stat(path)
		isInput := slices.ContainsFunc(inputs, func(input string) bool {
			other, _ := os.Stat(input)
			return os.SameFile(info, other)
		})
		if err == nil && info.IsDir() || isInput || slices.Contains([]string{".md", ".hcl"}, filepath.Ext(path)) || slices.Contains(paths[:i], path) {
			return fmt.Errorf("a report cannot go to %s; give each report a file of its own, such as junit.xml or report.html", path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("a report cannot go to %s: %w", path, err)
		}
	}
	return nil
}

func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return textfile.WriteWhole(path, content.Bytes(), 0o666)
}
