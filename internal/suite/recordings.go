package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/internal/secret"
)

// spot tells one scenario from all others.
type spot struct {
	file string
	line int
}

// stored is a scenario's recording file, as it was before the run.
type stored struct {
	path string
	// recording is nil if the file is missing, outdated or broken. Then lack says which.
	recording *recording.Recording
	lack      string
	broken    bool
}

// nameRecordings must see every scenario of a file, so that a name does not depend on the selection.
func (w *Work) nameRecordings() {
	w.stored = map[spot]*stored{}
	names := map[string]recording.Names{} // by folder
	for _, p := range w.plans {
		folder := recording.Folder(p.File)
		if names[folder] == nil {
			names[folder] = recording.Names{}
		}
		for _, s := range p.Scenarios {
			w.stored[spot{p.File, s.Line}] = &stored{path: recording.Path(p.File, names[folder].For(s.Title))}
		}
	}
}

func (o Order) references(s plan.Scenario) recording.Run {
	return recording.Run{Marker: o.Marker, Site: secret.Origin(s.URL)}
}

// fingerprint changes with a scenario's text and start page, and not with the site or the run.
func (w *Work) fingerprint(s plan.Scenario) string {
	return recording.Digest(scenarioText(s, strings.Clone).String(), strings.TrimSuffix(w.references(s).Refer(s.URL), "/"))
}

// ReadRecordings reads those of the selected scenarios. The error lists the broken ones, which a run can do without.
func (w *Work) ReadRecordings() error {
	var problems []error
	for _, p := range w.plans {
		for _, s := range p.Scenarios {
			file := w.stored[spot{p.File, s.Line}]
			read, err := recording.Read(file.path)
			outdated := err == nil && read.Fingerprint != w.fingerprint(s)
			if err == nil && !outdated {
				err = read.Check(len(s.Expected))
			}
			switch {
			case errors.Is(err, fs.ErrNotExist):
				file.lack = "The scenario has no recording."
			case outdated:
				file.lack = "The scenario has changed since it was recorded."
			case err != nil:
				file.broken = true
				problems = append(problems, fmt.Errorf("%s: %w\nCorrect the recording, or make it anew with --update and without --replay", file.path, err))
			default:
				file.recording = &read
			}
		}
	}
	return errors.Join(problems...)
}

// PruneRecordings removes those of scenarios that their plan no longer has, unless the run left out some of that plan.
func (w *Work) PruneRecordings() error {
	kept := map[string][]string{}
	for at, file := range w.stored {
		if w.left[at.file] == nil {
			kept[at.file] = append(kept[at.file], file.path)
		}
	}
	var problems []error
	for file, paths := range kept {
		problems = append(problems, recording.Prune(file, paths))
	}
	return errors.Join(problems...)
}
