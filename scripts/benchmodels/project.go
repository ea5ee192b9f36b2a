package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed project
var template embed.FS

// A project is the folder in which the engine measures, and locks its thresholds.
type project string

func (p project) create() error {
	files, err := fs.Sub(template, "project")
	if err != nil {
		return err
	}
	if err := os.CopyFS(string(p), files); err != nil {
		return err
	}
	config, err := fs.ReadFile(files, "engine.hcl")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(string(p), "engine.hcl"), []byte(os.ExpandEnv(string(config))), 0o600); err != nil {
		return err
	}
	return p.engine("plugins", "install", "minilm", "--yes").Run()
}

func (p project) engine(args ...string) *exec.Cmd {
	command := exec.Command(os.Getenv("ENGINE_BINARY"), args...)
	command.Dir, command.Stderr = string(p), os.Stderr
	return command
}

// measure runs calibrate or eval on one model, and gives that model's part of the result.
func measure[T any](p project, model string, cases []labelledCase, args ...string) (result T, err error) {
	var lines bytes.Buffer
	for _, c := range cases {
		if err := json.NewEncoder(&lines).Encode(c); err != nil {
			return result, err
		}
	}
	if err := os.WriteFile(filepath.Join(string(p), "cases.jsonl"), lines.Bytes(), 0o600); err != nil {
		return result, err
	}
	// Calibrate exits with 1 when it finds no threshold, so the output tells whether the command worked.
	output, exit := p.engine(append(args, "cases.jsonl", "--json", "--parallel=1", "--decision-model", model)...).Output()
	var report struct{ Models []T }
	if json.Unmarshal(output, &report) != nil || len(report.Models) != 1 {
		return result, fmt.Errorf("engine %v on %s gave no result (%w): %s", args, model, exit, output)
	}
	return report.Models[0], nil
}
