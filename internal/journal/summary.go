package journal

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/risk"
)

// Summary is what a journal says of one decision.
type Summary struct {
	Decision  string         `json:"decision"`
	Reached   int            `json:"reached"`
	Asked     int            `json:"asked"`
	Approved  int            `json:"approved"` // by the gate
	Abandoned int            `json:"abandoned"`
	Taken     int            `json:"taken"`     // shortcuts
	Fallbacks map[string]int `json:"fallbacks"` // by reason
	// The estimates take each shortcut to have spared an average fallback, and
	// deduct all time spent asking. They are nil until a fallback has succeeded.
	SecondsSaved      *float64 `json:"estimated_seconds_saved"`
	ChatRequestsSaved *float64 `json:"estimated_chat_requests_saved"`
	Trials            []Trial  `json:"trials"`

	spent, usual Cost // on asking and shortcuts; on fallbacks that succeeded
	usualCount   int
	spared       int // shortcuts that succeeded
	trials       map[Trial]*Trial
}

// Trial compares the approved answers of one model and wording with the fallback.
type Trial struct {
	Model        string `json:"model"`
	ModelVersion string `json:"model_version"`
	Fingerprint  string `json:"fingerprint"`
	Compared     int    `json:"compared"`
	Disagreed    int    `json:"disagreed"`
	// UpperBound is on the share of approvals that disagree, at 95% confidence.
	UpperBound float64 `json:"upper_bound"`
}

// Summarize sums the selected records up, by decision. It counts the lines that are not whole records.
func (q Query) Summarize(ctx context.Context) (summaries []*Summary, damaged int, err error) {
	var mu sync.Mutex
	byName := map[string]*Summary{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(8, runtime.GOMAXPROCS(0)))
	for _, file := range q.Files {
		group.Go(func() error {
			n, err := q.scan(ctx, file, false, func(r *Record) error {
				mu.Lock()
				defer mu.Unlock()
				if byName[r.Decision] == nil {
					byName[r.Decision] = &Summary{Decision: r.Decision, Fallbacks: map[string]int{}, Trials: []Trial{}, trials: map[Trial]*Trial{}}
				}
				byName[r.Decision].add(&r.Head)
				return nil
			})
			mu.Lock()
			defer mu.Unlock()
			damaged += n
			return err
		})
	}
	err = group.Wait()
	summaries = []*Summary{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		summaries = append(summaries, byName[name].conclude())
	}
	return summaries, damaged, err
}

func (s *Summary) add(r *Head) {
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	s.Reached++
	count(&s.Asked, r.Model != "")
	count(&s.Approved, r.Approved)
	count(&s.Abandoned, r.Reason == string(gate.Abandoned))
	count(&s.Taken, r.Reason == "")
	count(&s.spared, r.Reason == "" && !r.Failed)
	s.spent.add(Cost{Micros: r.Asking.Micros})
	s.spent.add(r.Shortcut)
	if r.Reason != "" {
		if s.Fallbacks[r.Reason]++; !r.Failed {
			s.usualCount++
			s.usual.add(r.Fallback)
		}
	}
	if r.Approved && r.Agrees != nil {
		key := Trial{Model: r.Model, ModelVersion: r.ModelVersion, Fingerprint: r.Fingerprint}
		if s.trials[key] == nil {
			s.trials[key] = new(key)
		}
		s.trials[key].Compared++
		count(&s.trials[key].Disagreed, !*r.Agrees)
	}
}

func (s *Summary) conclude() *Summary {
	if s.usualCount > 0 {
		times := float64(s.spared) / float64(s.usualCount)
		s.SecondsSaved = new((times*float64(s.usual.Micros) - float64(s.spent.Micros)) / 1e6)
		s.ChatRequestsSaved = new(times*float64(s.usual.Requests) - float64(s.spent.Requests))
	}
	for _, trial := range s.trials {
		trial.UpperBound = risk.UpperBound(trial.Disagreed, trial.Compared, risk.Doubt)
		s.Trials = append(s.Trials, *trial)
	}
	slices.SortFunc(s.Trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.ModelVersion, b.ModelVersion), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	return s
}
