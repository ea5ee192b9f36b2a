package engine

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/modeltest"
)

var skyColour = gate.Decision{
	State: json.RawMessage(`{"sky":"blue"}`), Timeout: 50 * time.Second,
	Questions: []gate.Question{{ID: "colour", Text: "What colour is the sky?", Choice: true, Options: []string{"red", "blue"}}},
}

func openWithModels(t *testing.T, config string, options Options) (*Project, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "engine.hcl"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	options.Warn = func(message string) { t.Log(message) }
	project, err := Open(t.Context(), dir, options)
	if err == nil {
		t.Cleanup(project.Close)
	}
	return project, err
}

func gateOf(t *testing.T, config, choice string) *gate.Gate {
	t.Helper()
	project, err := openWithModels(t, config, Options{DecisionModel: choice})
	if err != nil {
		t.Fatal(err)
	}
	return project.interpreter.Gate
}

// Requests to the presets' own addresses are withheld.
func TestDecisionPresets(t *testing.T) {
	t.Setenv("CLOUDFLARE_ACCOUNT_ID", "acct")
	for choice, want := range map[string]struct{ address, terms, holds string }{
		"typesafe/jev-latest":             {"https://api.typesafe.ai/v1/systemone", "{255 512 131072} 0.042", `"criteria"`},
		"openrouter/~typesafe/jev-latest": {"https://openrouter.ai/api/v1/systemone", "{255 512 131072} 0.042", `"model":"~typesafe/jev-latest"`},
		"vercel/liquid/d1.2":              {"https://ai-gateway.vercel.sh/typesafe/v1/systemone", "{26 64 65536} 0", `"criteria"`},
		"cloudflare/clef-flash":           {"https://api.cloudflare.com/client/v4/accounts/acct/ai/run/@cf/cloudflare/clef-flash", "{255 64 61440} 0.09", `"model":"clef-flash"`},
		"perplexity/pplx-decider-latest":  {"https://api.perplexity.ai/v1/decisions", "{255 128 1048576} 0.02", `"criteria"`},
		"openai/gpt-6-luna":               {"https://api.openai.com/v1/decisions", "{255 400 2097152} 0.1", `"choices"`},
		"ollama/tev1:latest":              {"http://localhost:11434/v1/systemone", "{24 64 65536} 0", `"criteria"`},
		"llamacpp/any":                    {"http://127.0.0.1:8080/v1/systemone", "{52 64 65536} 0", `"criteria"`},
		"logprobs/ollama/qwen3":           {"http://localhost:11434/api/chat", "{20 1 65536} 0", `"truncate":false`},
		"logprobs/openai/gpt-6-luna":      {"https://api.openai.com/v1/chat/completions", "{20 1 65536} 0", `"reasoning_effort":"none"`},
		"logprobs/openrouter/qwen/qwen3":  {"https://openrouter.ai/api/v1/chat/completions", "{20 1 65536} 0", `"require_parameters":true`},
	} {
		g := gateOf(t, "", choice)
		var address, body string
		g.Decide(modelhttp.Withhold(t.Context(), func(a string, b []byte) { address, body = a, string(b) }), skyColour)
		if terms := fmt.Sprint(g.Models()[0].Limits, g.Models()[0].Price); address != want.address || terms != want.terms || !strings.Contains(body, want.holds) {
			t.Errorf("%s: %s %s %s", choice, address, terms, body)
		}
	}
}

func TestABlockOverridesItsPreset(t *testing.T) {
	t.Setenv("TYPESAFE_API_KEY", "one")
	t.Setenv("GROQ_API_KEY", "two")
	decider := modeltest.TypeSafe(modeltest.Account{APIKey: "one", Model: "jev-latest"}, modeltest.Pick("blue", 0.9))
	defer decider.Close()
	chatter := modeltest.Chat(modeltest.Account{APIKey: "two", Model: "llama"}, modeltest.Say("hello"))
	defer chatter.Close()
	project, err := openWithModels(t, fmt.Sprintf(`
		decision_model "jev" {
		  preset    = "typesafe"
		  model     = "jev-latest"
		  url       = %q
		  max_bytes = 4096
		  price     = 0
		}
		chat_model "default" {
		  preset = "groq"
		  model  = "llama"
		  url    = %q
		}`, decider.URL, chatter.URL), Options{})
	if err != nil {
		t.Fatal(err)
	}
	g := project.interpreter.Gate
	if got, jev := g.Decide(t.Context(), skyColour), g.Models()[1]; !got.Approved || fmt.Sprint(jev.Limits, jev.Price) != "{255 512 4096} 0" {
		t.Errorf("got %+v from %+v", got, jev)
	}
	if result, err := project.Run(t.Context(), "chat.ask", Inputs{"prompt": "Hi"}); err != nil || !strings.Contains(string(result.Result), "hello") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestMistakenModelsNameTheRemedy(t *testing.T) {
	block := func(kind, rest string) string { return kind + " \"default\" {\nmodel = \"m\"\n" + rest + "\n}\n" }
	for says, c := range map[string]struct {
		config  string
		options Options
	}{
		"cloudflare, llamacpp, ollama, openai, openrouter, perplexity, typesafe, vercel": {options: Options{DecisionModel: "groq/m"}},
		"anthropic, gemini, groq, ollama, openai, openrouter":                            {options: Options{ChatModel: "typesafe/m"}},
		"write logprobs/HOST/MODEL":                                                      {options: Options{DecisionModel: "logprobs/qwen3"}},
		"gives no log-probabilities":                                                     {options: Options{DecisionModel: "logprobs/anthropic/m"}},
		`no preset "typsafe"`:                                                            {config: block("decision_model", `preset = "typsafe"`)},
		`no preset "grok"`:                                                               {config: block("chat_model", `preset = "grok"`)},
		"remove provider":                                                                {config: block("decision_model", "preset = \"openai\"\nprovider = \"systemone\"")},
	} {
		if _, err := openWithModels(t, c.config, c.options); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("want %q, got %v", says, err)
		}
	}
	t.Setenv("CLOUDFLARE_ACCOUNT_ID", "")
	ctx := modelhttp.Withhold(t.Context(), func(address string, _ []byte) { t.Errorf("would ask %s", address) })
	if got := gateOf(t, "", "cloudflare/clef").Decide(ctx, skyColour); !strings.Contains(fmt.Sprint(got.Err), "CLOUDFLARE_ACCOUNT_ID is not set") {
		t.Errorf("got %+v", got)
	}
}

// The model is too small to be right, so this tests the protocol and not its answers.
func TestOllamaGivesLogprobsAndNoAnswerOnCutState(t *testing.T) {
	if os.Getenv("OLLAMA_URL") == "" {
		t.Skip("needs Ollama; run make test-ollama")
	}
	for _, preset := range []string{`preset = "ollama"`, ""} {
		g := gateOf(t, fmt.Sprintf("decision_model \"small\" {\nprovider = \"logprobs\"\n%s\nurl = %q\nmodel = %q\n}\n", preset, os.Getenv("OLLAMA_URL"), os.Getenv("OLLAMA_MODEL")), "small")
		d := skyColour
		d.Questions = []gate.Question{d.Questions[0], {ID: "blue", Text: "The sky is blue."}}
		got := g.Decide(t.Context(), d)
		t.Logf("%+v", got)
		if got.Err != nil || got.Tokens < 50 || got.Version == "" {
			t.Fatalf("got %+v", got)
		}
		if p, yes := got.Answers[0].Probabilities, got.Answers[1].Probability; math.Min(p[0], p[1]) <= 0 || p[0]+p[1] >= 1 || yes <= 0 || yes >= 1 {
			t.Errorf("want some probability on each label, got %+v", got.Answers)
		}
		d.State = json.RawMessage(`"` + strings.Repeat("word ", 6000) + `"`) // the context holds 4,096 tokens
		if got := g.Decide(t.Context(), d); got.Reason != gate.RequestFailed || !strings.Contains(got.Err.Error(), "too long for the model") {
			t.Errorf("long state: got %+v", got)
		}
	}
}
