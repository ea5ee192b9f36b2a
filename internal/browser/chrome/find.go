// Package chrome finds and starts Chrome, Chromium or Edge.
package chrome

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Find gives the executable that ENGINE_BROWSER names, or else the first usual one.
func Find() (string, error) {
	if named := os.Getenv("ENGINE_BROWSER"); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("ENGINE_BROWSER names no browser: %w", err)
		}
		return path, nil
	}
	candidates := []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "microsoft-edge-stable"}
	home, _ := os.UserHomeDir()
	for _, folder := range []string{"/Applications", filepath.Join(home, "Applications")} {
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			candidates = append(candidates, filepath.Join(folder, app+".app", "Contents", "MacOS", app))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", errors.New("found no Chrome, Chromium or Edge; install one, or set ENGINE_BROWSER to its executable")
}
