package lockfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/internal/pluginstore"
	"github.com/engine/engine/internal/thresholds"
	"github.com/engine/engine/internal/values"
)

func FuzzThresholds(f *testing.F) {
	f.Add(`{"version": 1, "thresholds": [{"decision": "route", "fingerprint": "a", "model": "m", "model_version": "1", "threshold": 0.9, "cases": 300}]}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		lock, err := thresholds.Read(modeltest.WriteFiles(t, dir, map[string]string{thresholds.FileName: content}), nil, nil)
		if err != nil {
			if !strings.Contains(err.Error(), thresholds.FileName) {
				t.Fatal("the file is not named:", err)
			}
			return
		}
		for _, entry := range lock.Entries {
			if entry.Threshold == 0 || !gate.IsProbability(entry.Threshold) {
				t.Fatalf("took %+v", entry)
			}
		}
		if err = lock.Write(nil); err == nil {
			_, err = thresholds.Read(dir, nil, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

// No lock file lets a binary run without its checksum, and none of its schemas crashes the engine.
func FuzzPlugins(f *testing.F) {
	f.Add(`{"version": 1, "plugins": {"p": {"name": "p", "source": "./p", "sha256": {"any": "00"}, "actions": [{"name": "a", "kind": "check",
		"args": {"type": "object", "required": ["n"], "properties": {"n": {"type": ["null", "integer"], "default": 1}, "l": {"type": "array", "items": {"type": "string"}}}},
		"result": {"type": "object", "additionalProperties": {"type": "boolean"}}}]}}}`)
	f.Add(`{"version": 1, "plugins": {"p": {"name": "p", "actions": [{"name": "a", "args": null, "result": null}, {"name": "b", "args": {"properties": {"n": null}}, "result": {"type": "array"}}]}}}`)
	dir := modeltest.WriteFiles(f, f.TempDir(), map[string]string{"binary": "#!/bin/sh\n"})
	f.Fuzz(func(t *testing.T, content string) {
		store, err := pluginstore.Open(modeltest.WriteFiles(t, dir, map[string]string{pluginstore.LockName: content}))
		if err != nil {
			if !strings.Contains(err.Error(), pluginstore.LockName) {
				t.Fatal("the file is not named:", err)
			}
			return
		}
		for _, entry := range store.Plugins {
			if entry.Verify(filepath.Join(dir, "binary")) == nil {
				t.Fatalf("%+v lets the binary run", entry)
			}
			actions, _ := entry.Actions()
			for _, a := range actions {
				_, _ = values.Signer{}.Signature(a)
			}
		}
	})
}
