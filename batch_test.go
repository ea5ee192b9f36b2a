package engine_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/modeltest"
)

func TestRateLimitsSlowABatchAndCostNoShortcut(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	host := modeltest.TypeSafe(modeltest.Account{}, func(r modeltest.DecisionRequest) modeltest.Response {
		if requests.Add(1) <= 32 { // more than retries would outlast, and than would pause a model
			return modeltest.Raw(http.StatusTooManyRequests, "{}").WithHeader("Retry-After-Ms", "1")
		}
		return modeltest.Pick("billing", 0.9)(r)
	})
	defer host.Close()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"flows/f.hcl": readFile(t, "examples/triage/flows/triage.hcl"), "rows.csv": "ticket\n" + strings.Repeat("a\n", 20),
		"engine.hcl": fmt.Sprintf("decision_model \"jev\" {\npreset = \"typesafe\"\nmodel = \"jev-latest\"\nurl = %q\n}", host.URL),
	})
	summary, err := open(t, dir).RunBatch(t.Context(), engine.Batch{Flow: "triage", File: filepath.Join(dir, "rows.csv"), Parallel: 8})
	if err != nil || summary.Shortcuts["route"].Taken != 20 || summary.Usage.DecisionRequests != 52 || summary.DecisionDollars == 0 {
		t.Errorf("%+v, %v", summary, err)
	}
}

// The scripted chat model knows every label, so each wrong result is a wrong shortcut.
func TestTheSupportExampleRoutesRealTickets(t *testing.T) {
	t.Parallel()
	var clinc struct{ Test [][2]string }
	if err := json.Unmarshal(modeltest.Data(t, "clinc150/data_full.json"), &clinc); err != nil {
		t.Fatal(err)
	}
	flows, queues, rows := readFile(t, "examples/support/flows/support.hcl"), map[string]string{}, ""
	for _, row := range clinc.Test {
		if queue := strings.ReplaceAll(row[1], "_", " "); strings.Contains(flows, `"`+queue+`",`) {
			line, _ := json.Marshal(fields{"ticket": row[0], "label": queue})
			queues[row[0]], rows = queue, rows+string(line)+"\n"
		}
	}
	chat := modeltest.Chat(modeltest.Account{}, func(r modeltest.ChatRequest) modeltest.Response {
		return modeltest.Say(queues[r.Messages[len(r.Messages)-1].Content])(r)
	})
	defer chat.Close()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"flows/f.hcl": flows, "rows.jsonl": rows, "engine.hcl": fmt.Sprintf("chat_model \"default\" {\nurl = %q\nmodel = \"m\"\n}", chat.URL)})

	line, wrong := 0, 0
	summary, err := open(t, dir).RunBatch(t.Context(), engine.Batch{
		Flow: "support", File: filepath.Join(dir, "rows.jsonl"), Parallel: 8, Output: filepath.Join(dir, "out.csv"),
		Observe: func(row *engine.RowResult, _ *engine.BatchSummary) {
			if line++; row.Line != line || row.Status != engine.OK {
				t.Errorf("result %d is %+v", line, row)
			}
			if !strings.Contains(string(row.Row), `"label":`+string(row.Result.Result)) {
				wrong++
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	taken := summary.Shortcuts["queue"].Taken
	if t.Logf("%d rows, %d shortcuts, %d wrong", line, taken, wrong); line != 390 || taken+summary.Usage.ChatRequests != line || taken < 70 || wrong > 3 {
		t.Errorf("%+v", summary)
	}
}
