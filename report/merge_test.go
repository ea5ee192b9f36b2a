package report_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/report"
)

// split deals passed scenarios, titled 0 and up, to shards that start a second apart and take two.
func split(scenarios, count int) []*report.Suite {
	shards := make([]*report.Suite, count)
	for i := range shards {
		shards[i] = &report.Suite{
			URL: "http://shop.test", Marker: "qa1", Started: time.Unix(int64(i), 0).UTC(), Seconds: 2, Usage: report.Usage{ChatRequests: 1},
			Shard: &report.Shard{Index: i + 1, Count: count, Selected: scenarios, Selection: "same"},
		}
	}
	for i := range scenarios {
		shards[i%count].Scenarios = append(shards[i%count].Scenarios, report.Scenario{Title: strconv.Itoa(i), Status: report.Passed})
	}
	return shards
}

func TestMergeRestoresThePlansOrder(t *testing.T) {
	for _, size := range [][2]int{{7, 3}, {2, 4}, {1, 1}, {10_000, 10_000}} {
		shards := split(size[0], size[1])
		merged, err := report.Merge(append(shards[1:], shards[0])...)
		if err != nil {
			t.Fatal(err)
		}
		if merged.Status != report.Passed || len(merged.Scenarios) != size[0] || merged.Usage.ChatRequests != size[1] || merged.Seconds != float64(size[1]+1) || merged.Marker != "qa1" {
			t.Errorf("%v: %s", size, merged.Summary())
		}
		for i, scenario := range merged.Scenarios {
			if scenario.Title != strconv.Itoa(i) {
				t.Fatalf("%v: scenario %s is at %d", size, scenario.Title, i)
			}
		}
	}
}

func TestWhatWentWrongInOneShardStands(t *testing.T) {
	for _, spoil := range []func(*report.Suite){
		func(s *report.Suite) { s.Interrupted = true },
		func(s *report.Suite) { s.Errors = []string{"teardown"} },
		func(s *report.Suite) { s.Scenarios[0].Status = "" },
	} {
		shards := split(3, 2)
		spoil(shards[1])
		if merged, err := report.Merge(shards...); err != nil || merged.Status != report.Error {
			t.Errorf("%+v, %v", merged, err)
		}
	}
}

func TestMergeRefusesWhatIsNotOneWholeRun(t *testing.T) {
	for want, spoil := range map[string]func(last *report.Suite){
		"not that of a shard":       func(s *report.Suite) { s.Shard = nil },
		"no shard 0/3":              func(s *report.Suite) { s.Shard.Index = 0 },
		"given twice":               func(s *report.Suite) { s.Shard.Index = 2 },
		"split the run differently": func(s *report.Suite) { s.Shard.Count = 4 },
		"the same plans":            func(s *report.Suite) { s.Shard.Selection = "other" },
		"--allow flags":             func(s *report.Suite) { s.Allow.Skipped = true },
		"the same --url":            func(s *report.Suite) { s.URL = "http://other.test" },
		"should have 2":             func(s *report.Suite) { s.Scenarios = s.Scenarios[:1] },
	} {
		shards := split(6, 3)
		spoil(shards[2])
		if _, err := report.Merge(shards...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, some := range [][]*report.Suite{nil, split(6, 3)[1:], split(2, 3)[:2]} {
		if merged, err := report.Merge(some...); err == nil {
			t.Error(merged.Summary())
		}
	}
}

func TestAShardSurvivesItsJSON(t *testing.T) {
	shard := split(1, 1)[0]
	shard.Scenarios[0].Replay = &report.Replay{Kind: report.Healed, Misses: []string{"click"}, Difference: []string{"- click"}}
	shard.Scenarios[0].Timeline = []report.Entry{
		{Seconds: 1, Step: &report.Step{Action: "click", Screenshot: []byte{0x89, 'P'}}},
		{Decision: &interp.Decision{Answers: map[string]interp.Answer{"which": {Value: json.RawMessage("1"), Question: "Which?", Label: "Save"}}}},
	}
	encoded, err := json.Marshal(shard)
	if err != nil {
		t.Fatal(err)
	}
	var decoded *report.Suite
	if err := json.Unmarshal(encoded, &decoded); err != nil {
		t.Fatal(err)
	}
	if difference := cmp.Diff(shard, decoded); difference != "" {
		t.Error(difference)
	}
}
