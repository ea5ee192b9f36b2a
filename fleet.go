package engine

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/flows"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/batch"
	"github.com/engine/engine/internal/job"
	"github.com/engine/engine/internal/pluginstore"
	"github.com/engine/engine/internal/suite"
	"github.com/engine/engine/internal/thresholds"
	"github.com/engine/engine/internal/values"
	"github.com/engine/engine/report"
)

// Fleet carries work to machines that each run a [Worker]. The command engine-worker has one on Temporal.
type Fleet = job.Fleet

// assignmentVersion changes with the shape of an assignment or of its result.
const assignmentVersion = 1

// assignment is a job's work: a unit of a suite, or rows of a batch.
type assignment struct {
	Run              string // the same for all jobs of one submission
	NoDirect, NoTool bool

	Order *suite.Order `json:",omitempty"`
	Unit  *suite.Unit  `json:",omitempty"`

	Flow      string            `json:",omitempty"`
	Rows      []json.RawMessage `json:",omitempty"`
	Consented bool              `json:",omitempty"`
}

// flowsDigest names all that a submitter and its workers must have alike: flows, knowledge and lock files. Line ends do not count.
func flowsDigest(dir string) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, assignmentVersion)
	add := func(files fs.FS, root, pattern string) error {
		return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if matches, _ := path.Match(pattern, strings.ToLower(path.Base(name))); err != nil || entry.IsDir() || !matches || isTest(name) {
				return err
			}
			content, err := fs.ReadFile(files, name)
			fmt.Fprintf(hash, "%q %q\n", name, bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n")))
			return err
		})
	}
	own := os.DirFS(dir)
	err := errors.Join(add(flows.Files, ".", "*"), add(own, "flows", "[^.]*.hcl"), add(own, "knowledge", "[^.]*.md"), add(own, pluginstore.LockName, "*"), add(own, thresholds.FileName, "*"))
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}

// submitter sends one run's work to a fleet.
type submitter struct {
	*Project
	fleet      Fleet
	flows      string
	repeatable bool // all its work
	shared     assignment
	leave      func()
}

func (p *Project) join(ctx context.Context, fleet Fleet, repeatable bool) (context.Context, *submitter, error) {
	switches := p.interpreter.Switches
	s := &submitter{Project: p, fleet: fleet, repeatable: repeatable, shared: assignment{Run: rand.Text(), NoDirect: switches.DirectOff, NoTool: switches.ToolOff}}
	var err error
	if s.flows, err = flowsDigest(p.dir); err == nil {
		ctx, s.leave, err = fleet.Join(ctx, s.flows)
	}
	return ctx, s, err
}

// send has a worker do an assignment, from which it first takes every secret.
func (s *submitter) send(ctx context.Context, a assignment, repeatable bool, tell func(json.RawMessage), result any) error {
	work, err := json.Marshal(a)
	var masked cty.Value
	if err == nil && len(s.secrets) > 0 {
		if masked, err = s.interpreter.Decoder.Value(work, cty.DynamicPseudoType); err == nil {
			work, err = values.ToJSON(masked)
		}
	}
	if err == nil && len(work) > job.MaxBytes {
		err = action.Invalid("it has over %d bytes, which is too much to send; shorten it", job.MaxBytes)
	}
	if err == nil {
		work, err = s.fleet.Do(ctx, job.Job{Flows: s.flows, Repeatable: repeatable || s.repeatable, Work: work}, tell)
	}
	if errors.Is(err, job.ErrLost) && !repeatable && !s.repeatable {
		return fmt.Errorf("%w, and it is not marked repeatable, so it was not run again", err)
	} else if err != nil {
		return err
	}
	return json.Unmarshal(work, result)
}

func (s *submitter) player(order suite.Order) suite.Play {
	return func(ctx context.Context, unit suite.Unit, observe func(report.Update)) (played suite.Played) {
		a, repeatable := s.shared, unit.Scenario.Repeatable || unit.OfPlan
		a.Order, a.Unit = &order, &unit
		for _, hook := range slices.Concat(unit.Scenario.Setup, unit.Scenario.Teardown) {
			repeatable = repeatable && (!unit.OfPlan || s.Program().Actions["flow."+hook.Flow].Flow.Repeatable)
		}
		err := s.send(ctx, a, repeatable, func(note json.RawMessage) {
			var update report.Update
			if json.Unmarshal(note, &update) == nil {
				observe(update)
			}
		}, &played)
		switch {
		case errors.Is(err, context.Canceled):
			return suite.Broken("Not run: the suite was interrupted.")
		case errors.Is(err, job.ErrLost):
			return suite.Broken("Interrupted: " + err.Error() + ".")
		case err != nil:
			return suite.Broken("Not run: " + err.Error())
		}
		return played
	}
}

// ReasonWorkerLost is the reason of a row whose worker died while it may have been running.
const ReasonWorkerLost = "worker_lost"

// rows runs a chunk of a batch, in as few jobs as hold it.
func (s *submitter) rows(ctx context.Context, target *dsl.Action, consented bool, jobs []batch.Job) []batch.Outcome {
	outcomes := make([]batch.Outcome, len(jobs))
	a, size := s.shared, 0
	a.Flow, a.Consented = target.Name, consented
	var places []int
	flush := func() {
		var got []batch.Outcome
		err := s.send(ctx, a, target.Flow != nil && target.Flow.Repeatable, nil, &got)
		for i, place := range places {
			switch {
			case err == nil && len(got) == len(places):
				outcomes[place] = got[i]
			case ctx.Err() != nil:
				outcomes[place] = batch.OutcomeOf(*Refused(action.Break(ReasonInterrupted, "the batch was interrupted")))
			case errors.Is(err, job.ErrLost):
				outcomes[place] = batch.OutcomeOf(*Refused(action.Break(ReasonWorkerLost, "interrupted: %v", err)))
			default:
				outcomes[place] = batch.OutcomeOf(*Refused(action.Break("fleet", "not run: %v", err)))
			}
		}
		a.Rows, places, size = nil, nil, 0
	}
	for i, row := range jobs {
		args, err := s.interpreter.Decoder.Inputs(row.Inputs, target)
		var encoded json.RawMessage
		if err == nil {
			encoded, err = values.ToJSON(args)
		}
		if err != nil {
			outcomes[i] = batch.OutcomeOf(*Refused(err))
			continue
		}
		if size+len(encoded) > job.MaxBytes/2 && places != nil {
			flush()
		}
		a.Rows, places, size = append(a.Rows, encoded), append(places, i), size+len(encoded)
	}
	if places != nil {
		flush()
	}
	return outcomes
}
