// Package thresholds keeps the calibrated thresholds of a project, each bound to a model's version and a decision's wording.
package thresholds

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/lockfile"
)

// FileName is the lock file's name in a project.
const FileName = "thresholds.lock.json"

const version = 1

// Entry is a threshold and the evidence for it.
type Entry struct {
	Decision     string  `json:"decision"`
	Fingerprint  string  `json:"fingerprint"`
	Model        string  `json:"model"`
	ModelVersion string  `json:"model_version"`
	Threshold    float64 `json:"threshold"`
	MaxError     float64 `json:"max_error"`
	Confidence   float64 `json:"confidence"`
	Cases        int     `json:"cases"`
	Approved     int     `json:"approved"`
	Errors       int     `json:"errors"`
}

// Lock is the content of the lock file.
type Lock struct {
	Version int     `json:"version"`
	Entries []Entry `json:"thresholds"`

	path   string
	warn   func(string)
	warned sync.Map
}

// Read reads a project's lock file, which may be absent.
func Read(project string, warn func(message string)) (*Lock, error) {
	lock := &Lock{path: filepath.Join(project, FileName), warn: warn}
	if err := lockfile.Read(lock.path, version, lock); err != nil {
		return nil, err
	}
	for _, entry := range lock.Entries {
		if entry.Threshold <= 0 || entry.Threshold > 1 {
			return nil, fmt.Errorf("%s gives decision %q the threshold %v, which is not a probability; restore the file, or remove that entry and calibrate again", lock.path, entry.Decision, entry.Threshold)
		}
	}
	return lock, nil
}

// Write saves the entries in place of any for the same decision and model. The Lock itself does not change.
func (l *Lock) Write(entries []Entry) error {
	order := func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Decision, b.Decision), cmp.Compare(a.Model, b.Model))
	}
	all := slices.Concat(entries, l.Entries)
	slices.SortStableFunc(all, order)
	return lockfile.Write(l.path, &Lock{Version: version, Entries: slices.CompactFunc(all, func(a, b Entry) bool { return order(a, b) == 0 })})
}

// For gives a decision's [gate.Decision.ThresholdFor], or nil if it has no entry. A nil Lock has none.
func (l *Lock) For(d *dsl.Decision) func(model, version string) float64 {
	if l == nil || !slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Decision == d.Name }) {
		return nil
	}
	declared := cmp.Or(d.Threshold, gate.DefaultThreshold)
	return func(model, version string) float64 {
		i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Decision == d.Name && e.Model == model })
		if i < 0 {
			return declared
		}
		entry := l.Entries[i]
		stale := entry.Stale(d, version)
		if stale == "" && !d.Overridden {
			return entry.Threshold
		}
		if _, again := l.warned.LoadOrStore(entry, true); stale != "" && !again {
			l.warn(stale)
		}
		return max(declared, entry.Threshold)
	}
}

// Stale says why the entry no longer holds for a decision and the version of the model that answers, or gives "".
func (e Entry) Stale(d *dsl.Decision, version string) string {
	var change string
	switch {
	case e.Fingerprint != d.Fingerprint():
		change = "its wording has changed"
	case e.ModelVersion != version:
		change = fmt.Sprintf("the model is now %q, not %q", version, e.ModelVersion)
	default:
		return ""
	}
	return fmt.Sprintf("the threshold calibrated for decision %q on %s no longer holds, as %s; %g applies, with no bound on errors, until you run `engine calibrate %[1]s CASES` again",
		d.Name, e.Model, change, max(cmp.Or(d.Threshold, gate.DefaultThreshold), e.Threshold))
}
