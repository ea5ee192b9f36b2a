package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shard says which part of a run a suite is. It has every Count-th of the selected scenarios, starting with the Index-th.
type Shard struct {
	Index    int `json:"index"` // from 1
	Count    int `json:"count"`
	Selected int `json:"selected"` // scenarios in all shards
	// Selection is a digest of those scenarios, and of the settings that bear on their verdicts.
	Selection string `json:"selection"`
}

// String is the shard as --shard takes it.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) size() int {
	if s.Index > s.Selected {
		return 0
	}
	return (s.Selected-s.Index)/s.Count + 1
}

// Merge joins the shards of one run, given in any order, into a concluded suite with the scenarios in the plans' order.
// It fails unless it has each shard exactly once, and all ran the same scenarios on the same site with the same settings.
func Merge(shards ...*Suite) (*Suite, error) {
	if err := checkShards(shards); err != nil {
		return nil, err
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *Suite) int { return cmp.Compare(a.Shard.Index, b.Shard.Index) })
	first := shards[0]
	merged := &Suite{URL: first.URL, Allow: first.Allow, Started: first.Started, Scenarios: []Scenario{}, Errors: []string{}}
	markers := map[string]bool{}
	for _, shard := range shards {
		if shard.Started.Before(merged.Started) {
			merged.Started = shard.Started
		}
		markers[shard.Marker], merged.Interrupted = true, merged.Interrupted || shard.Interrupted
		merged.Errors = append(merged.Errors, shard.Errors...)
		merged.Usage.Add(shard.Usage)
	}
	for _, shard := range shards {
		merged.Seconds = max(merged.Seconds, shard.Started.Sub(merged.Started).Seconds()+shard.Seconds)
	}
	for i := range first.Shard.Selected {
		merged.Scenarios = append(merged.Scenarios, shards[i%len(shards)].Scenarios[i/len(shards)])
	}
	merged.Marker = strings.Join(slices.Sorted(maps.Keys(markers)), ", ")
	merged.CollectDecisions()
	merged.Conclude()
	return merged, nil
}

func checkShards(shards []*Suite) error {
	if len(shards) == 0 {
		return errors.New("there is no shard to merge")
	}
	seen := map[int]bool{}
	for i, suite := range shards {
		if suite == nil || suite.Shard == nil {
			return fmt.Errorf("report %d is not that of a shard; make each with --shard I/N --json", i+1)
		}
		shard, first := *suite.Shard, *shards[0].Shard
		switch {
		case shard.Index < 1 || shard.Index > shard.Count || shard.Selected < 0:
			return fmt.Errorf("there can be no shard %s of %d scenarios; run it again", shard, shard.Selected)
		case shard.Count != first.Count:
			return fmt.Errorf("shards %s and %s split the run differently; give all the same N", first, shard)
		case shard.Selection != first.Selection || shard.Selected != first.Selected || suite.Allow != shards[0].Allow:
			return fmt.Errorf("shards %s and %s are not of one run; give all the same plans, --grep, --replay, --read-only and --allow flags", first, shard)
		case suite.URL != shards[0].URL:
			return fmt.Errorf("shard %s tested %s, and shard %s tested %s; give all the same --url", first, shards[0].URL, shard, suite.URL)
		case seen[shard.Index]:
			return fmt.Errorf("shard %s is given twice; keep one report of it", shard)
		case len(suite.Scenarios) != shard.size():
			return fmt.Errorf("shard %s has %d scenarios, and should have %d; run it again", shard, len(suite.Scenarios), shard.size())
		}
		seen[shard.Index] = true
	}
	count := shards[0].Shard.Count
	for index := 1; index <= count; index++ {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing (%d of %d are there); run it, or add its report", index, count, len(seen), count)
		}
	}
	return nil
}
