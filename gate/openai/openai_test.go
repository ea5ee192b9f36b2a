package openai_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/openai"
	"github.com/engine/engine/internal/modeltest"
)

var (
	billing = gate.Question{ID: "billing", Text: "Is this ticket about billing?"}
	tone    = gate.Question{ID: "tone", Text: "What is the customer's tone?", Choice: true, Options: []string{"calm", "frustrated", "angry"}}
)

type request struct {
	Model, Input string
	Questions    []struct {
		Type, Name, Instructions string
		Choices                  []struct{ Value string }
	}
}

func decide(t *testing.T, reply, state string, questions ...gate.Question) (outcome gate.Outcome, sent request) {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := json.NewDecoder(r.Body).Decode(&sent); err != nil {
			t.Error(err)
		}
		_, _ = io.WriteString(w, reply)
	}))
	defer host.Close()
	g := gate.New([]gate.Model{{Provider: openai.New(openai.Config{URL: host.URL, Model: "gpt-6-luna"})}}, nil)
	outcome = g.Decide(t.Context(), gate.Decision{State: json.RawMessage(state), Questions: questions})
	return outcome, sent
}

func TestTheRecordedExchange(t *testing.T) {
	var want request
	if err := json.Unmarshal(modeltest.Data(t, "systemone-wire/providers/openai-request.json"), &want); err != nil {
		t.Fatal(err)
	}
	got, sent := decide(t, string(modeltest.Data(t, "systemone-wire/providers/openai-response.json")), want.Input, billing, tone)
	if !got.Approved || got.Version != "gpt-6-luna" || got.Tokens != 395 || got.Answers[0].Probability != 1 ||
		got.Answers[1].Index != 1 || !slices.Equal(got.Answers[1].Probabilities, []float64{0.01, 0.97, 0.02}) {
		t.Errorf("got %+v", got)
	}
	// The gate asks for no scores, and always offers "undecided".
	want.Questions = want.Questions[:2]
	want.Questions[1].Choices = append(want.Questions[1].Choices, struct{ Value string }{"undecided"})
	if diff := cmp.Diff(want, sent); diff != "" {
		t.Error(diff)
	}
}

func TestReplies(t *testing.T) {
	calm := func(probabilities string) string {
		return `{"answers":[{"type":"choice","name":"tone","choice":"calm","confidence":1,"probabilities":[` + probabilities + `]}]}`
	}
	const sure = `{"value":"calm","probability":0.9}`
	for reply, want := range map[string]gate.Reason{
		calm(sure): "",
		calm(`{"value":"calm","probability":0.6}`):          gate.BelowThreshold,
		strings.ReplaceAll(calm(sure), "calm", "undecided"): gate.Undecided,
		`{"answers":[{"type":"refusal","name":"tone"}]}`:    gate.Undecided,
		strings.ReplaceAll(calm(sure), "tone", "other"):     gate.RequestFailed,
		calm(``):                 gate.RequestFailed,
		calm(sure + "," + sure):  gate.RequestFailed,
		calm(`{"value":"calm"}`): gate.RequestFailed,
		calm(sure + `,{"value":true,"probability":0.1}`):                   gate.RequestFailed,
		calm(sure + `,{"value":"angry","probability":0.9}`):                gate.RequestFailed,
		`{"answers":[{"type":"predicate","name":"tone","probability":1}]}`: gate.RequestFailed,
		`{"answers":{"tone":{}}}`:                                          gate.RequestFailed,
		`{}`:                                                               gate.RequestFailed,
	} {
		if got, sent := decide(t, reply, `"two\nlines"`, tone); got.Reason != want || sent.Input != "two\nlines" {
			t.Errorf("%s: got %+v for %q", reply, got, sent.Input)
		}
	}
}
