package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/match"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/modeltest"
)

func stateOfSize(bytes int) json.RawMessage {
	return json.RawMessage(`"` + strings.Repeat("s", bytes-2) + `"`)
}

func TestRequestsAreFittedToBytesWithTheWholeState(t *testing.T) {
	wordy := func(count int) (texts []string) {
		for i := range count {
			texts = append(texts, fmt.Sprintf("<%d> %s", i, strings.Repeat("é", 500)))
		}
		return texts
	}
	var statements []gate.Question
	for i, text := range wordy(12) {
		statements = append(statements, gate.Question{ID: fmt.Sprint("s", i), Text: text})
	}
	for name, c := range map[string]struct {
		questions       []gate.Question
		requests, index int
	}{
		"questions": {statements, 3, 0},
		"options":   {[]gate.Question{{ID: "c", Choice: true, Options: wordy(20)}}, 4, 17},
	} {
		host := modeltest.Ollama(modeltest.Account{}, modeltest.Pick("<17>", 0.9))
		defer host.Close()
		state := stateOfSize(60_000)
		got := remote(host, gate.Limits{}).Decide(t.Context(), gate.Decision{State: state, Questions: c.questions})
		if !got.Approved || got.Requests != c.requests || got.Answers[0].Index != c.index || len(got.Answers[0].Probabilities) != len(c.questions[0].Options) {
			t.Errorf("%s: got %+v", name, got)
		}
		for _, request := range host.Requests() {
			if string(request.State) != string(state) {
				t.Errorf("%s: the state went out with %d bytes", name, len(request.State))
			}
		}
	}
}

func TestStateThatCannotFitIsRejectedUnsentAndPausesNothing(t *testing.T) {
	host := modeltest.Ollama(modeltest.Account{}, modeltest.Overconfident())
	defer host.Close()
	g := remote(host, gate.Limits{MaxBytes: 2000})
	for options := range 5 {
		got := g.Decide(t.Context(), gate.Decision{State: stateOfSize(2000), Questions: []gate.Question{numbered(2 + 20*options)}})
		if got.Reason != gate.RequestFailed || !strings.Contains(got.Err.Error(), "max_bytes") || len(host.Requests()) > 0 {
			t.Fatalf("got %+v", got)
		}
	}
	if got := g.Decide(t.Context(), asking(numbered(2))); !got.Approved {
		t.Errorf("got %+v", got)
	}
}

func TestOneDecisionIsNotAnsweredByTwoVersions(t *testing.T) {
	changing := gate.ProviderFunc(func(_ context.Context, r gate.Request) (gate.Reply, error) {
		return gate.Reply{Picks: []gate.Pick{{Probability: 1}}, Version: r.Questions[0].ID}, nil
	})
	g := gate.New([]gate.Model{{Provider: changing, Limits: gate.Limits{MaxBytes: 15}}}, nil)
	got := g.Decide(t.Context(), asking(gate.Question{ID: "v1", Text: "ten bytes."}, gate.Question{ID: "v2", Text: "ten bytes."}))
	if got.Reason != gate.RequestFailed || !strings.Contains(got.Err.Error(), `"v1" and "v2"`) {
		t.Errorf("got %+v", got)
	}
}

func TestModelsGivesTheChainWithItsEffectiveLimits(t *testing.T) {
	models := gate.New([]gate.Model{
		{Name: "match", Provider: match.New()},
		{Name: "jev", Provider: systemone.New(systemone.Config{}), Limits: gate.Limits{MaxOptions: 255}, Price: 0.5},
	}, nil).Models()
	if !models[0].WordsOnly() || models[1].WordsOnly() || models[1].Price != 0.5 || models[1].Limits != (gate.Limits{MaxOptions: 255, MaxQuestions: 64, MaxBytes: 64 << 10}) {
		t.Errorf("got %+v", models)
	}
}
