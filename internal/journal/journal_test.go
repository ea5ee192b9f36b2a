package journal_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/engine/engine/internal/journal"
	"github.com/engine/engine/internal/statedir"
)

func record(id string) journal.Record {
	return journal.Record{
		Head: journal.Head{
			ID: id, Time: time.Now(), Flow: "flow.triage", Decision: "route", Fingerprint: "0123456789abcdef", Branch: "approve", Approved: true,
			Model: "jev", ModelVersion: "jev-1.14.0", Threshold: 0.7, Asking: journal.Cost{Micros: 180_000, Requests: 1, Tokens: 300},
		},
		Asked: &journal.Asked{State: json.RawMessage(`{"ticket":"I was charged twice,\"asked\":"}`), Questions: []journal.Question{{
			ID: "team", Text: "Which team should handle `ticket`?", Choice: true, Options: []string{"billing", "outage", "account"},
			Index: new(0), Probability: 0.93, Probabilities: []float64{0.93, 0.02, 0.04},
		}}},
	}
}

func writer(t testing.TB, dir statedir.Dir, maxBytes int64) *journal.Writer {
	w := &journal.Writer{Dir: dir, MaxBytes: maxBytes, KeepState: true, Warn: func(message string) { t.Error(message) }}
	t.Cleanup(w.Close)
	return w
}

func query(t testing.TB, dir string) journal.Query {
	files, err := journal.Files(dir)
	if err != nil {
		t.Fatal(err)
	}
	return journal.Query{Files: files}
}

// Each writer has its own descriptor, as a process has, and the file is set aside several times.
func TestWritersShareAJournalAndLoseNothing(t *testing.T) {
	dir := statedir.Of(t.TempDir(), "journal")
	var writers sync.WaitGroup
	for w := range 8 {
		own := writer(t, dir, 4e6)
		writers.Go(func() {
			for i := range 500 {
				own.Append(record(fmt.Sprint(w, "-", i)))
			}
		})
	}
	writers.Wait()
	q := query(t, dir.Path)
	summaries, damaged, err := q.Summarize(t.Context())
	if err != nil || damaged > 0 || summaries[0].Taken != 4000 || len(q.Files) < 3 {
		t.Errorf("%+v in %d files, %d damaged, %v", summaries[0], len(q.Files), damaged, err)
	}
}

func TestAFullJournalDropsItsOldestRecords(t *testing.T) {
	const limit = 100_000
	dir := statedir.Of(t.TempDir(), "journal")
	w := writer(t, dir, limit)
	for i := range 2000 {
		w.Append(record(fmt.Sprint(i)))
	}
	huge := record("2000")
	huge.Asked.State = json.RawMessage(`"` + strings.Repeat("x", limit) + `"`)
	w.Append(huge)

	q, size, ids := query(t, dir.Path), int64(0), []string{}
	for _, file := range q.Files {
		info, _ := os.Stat(file)
		size += info.Size()
	}
	_, err := q.Each(t.Context(), func(r *journal.Record) error { ids = append(ids, r.ID); return nil })
	if err != nil || size > limit || size < limit/2 || ids[0] != fmt.Sprint(2001-len(ids)) || ids[len(ids)-1] != "2000" {
		t.Errorf("%d bytes with %v, %v", size, ids, err)
	}
}

func TestAJournalThatCannotBeWrittenWarnsOnce(t *testing.T) {
	warnings := 0
	w := journal.Writer{Dir: statedir.Of(os.DevNull, "journal"), MaxBytes: 1e6, Warn: func(string) { warnings++ }}
	w.Append(record("1"))
	if w.Append(record("2")); warnings != 1 {
		t.Errorf("%d warnings", warnings)
	}
}

func FuzzJournal(f *testing.F) {
	line, _ := json.Marshal(record("1"))
	f.Add(strings.Replace(string(line), `"v":0`, `"v":1`, 1))
	f.Add(`{"v":1,"approved":true,"agrees":false,"asked":{`)
	f.Fuzz(func(t *testing.T, content string) {
		path := filepath.Join(t.TempDir(), "j.jsonl")
		if err := os.WriteFile(path, []byte(content+"\n"+`{"v":1,"decision":"sound"}`), 0o600); err != nil {
			t.Fatal(err)
		}
		summaries, _, err := journal.Query{Files: []string{path}, Decision: "sound"}.Summarize(t.Context())
		if err == nil && len(summaries) != 1 {
			t.Errorf("a sound record was lost: %v", summaries)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	w, r := writer(b, statedir.Of(b.TempDir(), "journal"), 256e6), record("7fe13fc38e8e-1")
	for b.Loop() {
		w.Append(r)
	}
}
