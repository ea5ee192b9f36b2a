// Package thresholds keeps the calibrated thresholds of a project, each bound to a model's version and a decision's wording.
package thresholds

import (
	"cmp"
	"crypto/sha256"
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
	Decision string `json:"decision"`
	Model    string `json:"model"`
	Basis
	Threshold float64 `json:"threshold"`
	// Declared is what the decision's own threshold was.
	Declared   float64 `json:"declared_threshold"`
	MaxError   float64 `json:"max_error"`
	Confidence float64 `json:"confidence"`
	Cases      int     `json:"cases"`
	Approved   int     `json:"approved"`
	Errors     int     `json:"errors"`
}

// Basis is what a threshold is bound to.
type Basis struct {
	Fingerprint string `json:"fingerprint"`
	// Questions is the [Digest] of those of all cases. It is empty if they differed.
	Questions string `json:"questions,omitempty"`
	// Host is the model as it is configured, and ModelVersion as it names itself.
	Host         string `json:"host"`
	ModelVersion string `json:"model_version"`
}

// Digest names the texts and options of questions.
func Digest(questions []gate.Question) string {
	hash := sha256.New()
	for _, q := range questions {
		fmt.Fprintf(hash, "%q%q", q.Text, q.Options)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Declared gives a decision's own threshold.
func Declared(d *dsl.Decision) float64 { return cmp.Or(d.Threshold, gate.DefaultThreshold) }

// Lock is the content of the lock file.
type Lock struct {
	Version int     `json:"version"`
	Entries []Entry `json:"thresholds"`

	// Hosts describe the configured models, by name.
	Hosts map[string]string `json:"-"`

	path   string
	warn   func(string)
	warned sync.Map
}

// Read reads a project's lock file, which may be absent.
func Read(project string, hosts map[string]string, warn func(message string)) (*Lock, error) {
	lock := &Lock{Hosts: hosts, path: filepath.Join(project, FileName), warn: warn}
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

// Find gives the entry of a decision and a model.
func (l *Lock) Find(decision, model string) (Entry, bool) {
	if i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Decision == decision && e.Model == model }); i >= 0 {
		return l.Entries[i], true
	}
	return Entry{}, false
}

// For gives the [gate.Decision.ThresholdFor] of a decision with these questions, or nil if it has no entry. A nil Lock has none.
func (l *Lock) For(d *dsl.Decision, questions []gate.Question) func(model, version string) float64 {
	if l == nil || !slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Decision == d.Name }) {
		return nil
	}
	return func(model, version string) float64 {
		entry, found := l.Find(d.Name, model)
		if !found {
			return Declared(d)
		}
		now := Basis{Fingerprint: d.Fingerprint(), Host: l.Hosts[model], ModelVersion: version}
		if entry.Questions != "" {
			now.Questions = Digest(questions)
		}
		if stale := entry.Stale(d, now); stale != "" {
			if _, again := l.warned.LoadOrStore(entry, true); !again {
				l.warn(stale)
			}
		} else if Declared(d) <= entry.Declared { // one that has been raised since then is meant
			return entry.Threshold
		}
		return max(Declared(d), entry.Threshold)
	}
}

// Stale says why the entry does not hold on a basis, or gives "".
func (e Entry) Stale(d *dsl.Decision, now Basis) string {
	var change string
	switch {
	case e.Fingerprint != now.Fingerprint || e.Questions != now.Questions:
		change = "its wording has changed"
	case e.ModelVersion != now.ModelVersion:
		change = fmt.Sprintf("the model is now %q, not %q", now.ModelVersion, e.ModelVersion)
	case e.Host != now.Host:
		change = fmt.Sprintf("the model is now %q, not %q", now.Host, e.Host)
	default:
		return ""
	}
	return fmt.Sprintf("the threshold calibrated for decision %q on %s no longer holds, as %s; %g applies, with no bound on errors, until you run `engine calibrate %[1]s CASES` again",
		d.Name, e.Model, change, max(Declared(d), e.Threshold))
}
