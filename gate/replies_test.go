package gate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/logprobs"
	"github.com/engine/engine/gate/openai"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/modeltest"
)

// Whatever a host replies, an approval is of an option that was offered, at a probability above the threshold.
func FuzzReplies(f *testing.F) {
	const key, tokens = "sesame-key", `[{"top_logprobs":[{"token":"A","logprob":-0.1},{"token":"yes","logprob":-3}]}]`
	url, setBody := modeltest.AnyRoute(f)
	host := modelhttp.Host{URL: url, Model: "m", APIKey: key}
	questions := []gate.Question{{ID: "tone", Text: "Which tone?", Choice: true, Options: []string{"calm", "angry"}}, {ID: "urgent", Text: "Urgent?"}}
	decide := func(t testing.TB, body string) (approvals int) {
		setBody(body)
		for _, provider := range []gate.Provider{systemone.New(host), openai.New(host), logprobs.New(host, logprobs.Plain), logprobs.New(host, logprobs.Ollama)} {
			for _, q := range questions {
				got := gate.New([]gate.Model{{Name: "m", Provider: provider}}, nil).Decide(t.Context(), gate.Decision{Questions: []gate.Question{q}})
				if _, err := json.Marshal(got.Answers); err != nil || got.Approved != (got.Reason == "") || got.Tokens < 0 || strings.Contains(got.Version, key) || got.Err != nil && strings.Contains(got.Err.Error(), key) {
					t.Fatalf("got %+v", got)
				}
				if !got.Approved {
					continue
				}
				approvals++
				if a := got.Answers[0]; !json.Valid([]byte(body)) || a.Index < 0 || a.Index >= max(1, len(q.Options)) || a.Probability <= gate.DefaultThreshold || !gate.IsProbability(a.Probability) {
					t.Fatalf("approved %+v", got)
				}
			}
		}
		return approvals
	}
	for _, sound := range []string{
		`{"model":"` + key + `","answers":{"tone":{"type":"choice","choice":"calm","probabilities":{"calm":0.9,"angry":0.05,"undecided":0.05}}},"usage":{"input_tokens":9}}`,
		`{"result":{"answers":{"urgent":{"type":"noul","noul":0.9}}}}`,
		`{"answers":[{"type":"choice","name":"tone","choice":"calm","probabilities":[{"value":"calm","probability":0.9},{"value":"angry","probability":0.1}]}]}`,
		`{"answers":[{"type":"predicate","name":"urgent","probability":0.9}]}`,
		`{"choices":[{"message":{"content":"A"},"logprobs":{"content":` + tokens + `}}],"usage":{"prompt_tokens":9}}`,
		`{"message":{"content":"A"},"logprobs":` + tokens + `,"prompt_eval_count":9}`,
	} {
		if decide(f, sound) == 0 {
			f.Fatalf("no provider approves the seed %s", sound)
		}
		f.Add(sound)
	}
	f.Add(`{"error":{"message":"wrong key ` + key + `"}}`)
	f.Fuzz(func(t *testing.T, body string) { decide(t, body) })
}
