package engine

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/logprobs"
)

// What a preset's URL leaves open.
const (
	modelInURL   = "{model}"
	accountEnv   = "CLOUDFLARE_ACCOUNT_ID"
	accountInURL = "{" + accountEnv + "}"
)

type decisionPreset struct {
	url, keyEnv string
	provider    string // "" for System One
	// terms go by how the model's name begins, after any slash. The first that fits applies.
	terms []terms
}

// terms are a model's limits and price. A zero limit is the provider's default, and a zero price is free or unknown.
type terms struct {
	named  string
	limits gate.Limits
	price  float64
}

// Hosts limit tokens, so MaxBytes is an estimate of where they refuse a request.
// Cloudflare cuts a long state in silence instead, so its limit holds even at one token a byte.
var (
	jev        = terms{"jev", gate.Limits{MaxOptions: 255, MaxQuestions: 512, MaxBytes: 128 << 10}, 0.042}
	clefLimits = gate.Limits{MaxOptions: 255, MaxQuestions: 64, MaxBytes: 60 << 10}

	decisionPresets = map[string]decisionPreset{
		"typesafe":   {url: "https://api.typesafe.ai/v1/systemone", keyEnv: "TYPESAFE_API_KEY", terms: []terms{{"", jev.limits, jev.price}}},
		"openrouter": {url: "https://openrouter.ai/api/v1/systemone", keyEnv: "OPENROUTER_API_KEY", terms: []terms{jev}},
		"vercel":     {url: "https://ai-gateway.vercel.sh/typesafe/v1/systemone", keyEnv: "AI_GATEWAY_API_KEY", terms: []terms{jev}},
		"cloudflare": {
			url: "https://api.cloudflare.com/client/v4/accounts/" + accountInURL + "/ai/run/@cf/cloudflare/" + modelInURL, keyEnv: "CLOUDFLARE_API_TOKEN",
			terms: []terms{{"clef-flash", clefLimits, 0.09}, {"", clefLimits, 0.24}},
		},
		"perplexity": {
			url: "https://api.perplexity.ai/v1/decisions", keyEnv: "PERPLEXITY_API_KEY",
			terms: []terms{{"", gate.Limits{MaxOptions: 255, MaxQuestions: 128, MaxBytes: 1 << 20}, 0.02}},
		},
		"openai":   {url: "https://api.openai.com/v1/decisions", keyEnv: "OPENAI_API_KEY", provider: dsl.ProviderOpenAI, terms: []terms{{price: 0.10}}},
		"ollama":   {url: "http://localhost:11434/v1/systemone", terms: []terms{{named: "tev1", limits: gate.Limits{MaxOptions: 24}}}},
		"llamacpp": {url: "http://127.0.0.1:8080/v1/systemone", terms: []terms{{limits: gate.Limits{MaxOptions: 52}}}},
	}
)

type chatPreset struct {
	url, keyEnv string
	noLogprobs  bool
	dialect     logprobs.Dialect
}

var chatPresets = map[string]chatPreset{
	"openai":     {url: "https://api.openai.com/v1", keyEnv: "OPENAI_API_KEY"},
	"anthropic":  {url: "https://api.anthropic.com/v1", keyEnv: "ANTHROPIC_API_KEY", noLogprobs: true},
	"gemini":     {url: "https://generativelanguage.googleapis.com/v1beta/openai", keyEnv: "GEMINI_API_KEY", noLogprobs: true},
	"groq":       {url: "https://api.groq.com/openai/v1", keyEnv: "GROQ_API_KEY", noLogprobs: true},
	"openrouter": {url: "https://openrouter.ai/api/v1", keyEnv: "OPENROUTER_API_KEY", dialect: logprobs.OpenRouter},
	"ollama":     {url: "http://localhost:11434/v1", dialect: logprobs.Ollama},
}

// chatChoice reads HOST/MODEL.
func chatChoice(choice string) (dsl.Host, error) {
	host, err := hostOf(choice, chatPresets)
	if err != nil {
		return host, fmt.Errorf("unknown chat model %q; write %w", choice, err)
	}
	return host, nil
}

// decisionChoice reads HOST/MODEL or logprobs/HOST/MODEL.
func decisionChoice(choice string) (model dsl.DecisionModel, err error) {
	const prefix = dsl.ProviderLogprobs + "/"
	if onChat, ok := strings.CutPrefix(choice, prefix); ok {
		model.Provider = dsl.ProviderLogprobs
		if model.Host, err = hostOf(onChat, chatPresets); err != nil {
			return model, fmt.Errorf("unknown decision model %q; write %s%w", choice, prefix, err)
		}
	} else if model.Host, err = hostOf(choice, decisionPresets); err != nil {
		return model, fmt.Errorf("unknown decision model %q; write %w; or give %sHOST/MODEL for a chat model, match, none, or the name of a decision_model block", choice, err, prefix)
	}
	return model, nil
}

func hostOf[T any](choice string, presets map[string]T) (dsl.Host, error) {
	name, model, _ := strings.Cut(choice, "/")
	if _, ok := presets[name]; !ok || model == "" {
		return dsl.Host{}, fmt.Errorf("HOST/MODEL, where HOST is one of: %s", namesOf(presets))
	}
	return dsl.Host{Preset: name, Model: model}, nil
}

func presetNamed[T any](name string, presets map[string]T) (T, error) {
	preset, ok := presets[name]
	if !ok {
		return preset, fmt.Errorf("there is no preset %q; use one of: %s", name, namesOf(presets))
	}
	return preset, nil
}

func namesOf[T any](presets map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(presets)), ", ")
}

// withChatPreset fills in what the host leaves to its preset.
func withChatPreset(host dsl.Host) (dsl.Host, error) {
	if host.Preset == "" {
		return host, nil
	}
	preset, err := presetNamed(host.Preset, chatPresets)
	host.URL, host.APIKeyEnv = cmp.Or(host.URL, preset.url), cmp.Or(host.APIKeyEnv, preset.keyEnv)
	return host, err
}

// withDecisionPreset fills in what the model leaves to its preset. With logprobs that is a chat preset.
func withDecisionPreset(model dsl.DecisionModel) (_ dsl.DecisionModel, err error) {
	switch {
	case model.Preset == "":
		return model, nil
	case model.Provider == dsl.ProviderLogprobs && chatPresets[model.Preset].noLogprobs:
		return model, fmt.Errorf("%s gives no log-probabilities; use logprobs with another host, such as ollama, openai or openrouter", model.Preset)
	case model.Provider == dsl.ProviderLogprobs:
		model.Host, err = withChatPreset(model.Host)
		return model, err
	}
	preset, err := presetNamed(model.Preset, decisionPresets)
	if err != nil {
		return model, err
	}
	provider := cmp.Or(preset.provider, dsl.ProviderSystemOne)
	if model.Provider = cmp.Or(model.Provider, provider); model.Provider != provider {
		return model, fmt.Errorf("the preset %s has the provider %q; remove provider from the block", model.Preset, provider)
	}
	model.URL = cmp.Or(model.URL, strings.Replace(preset.url, modelInURL, url.PathEscape(model.Model), 1))
	model.APIKeyEnv = cmp.Or(model.APIKeyEnv, preset.keyEnv)
	terms := preset.termsOf(model.Model)
	model.MaxOptions, model.MaxQuestions = cmp.Or(model.MaxOptions, terms.limits.MaxOptions), cmp.Or(model.MaxQuestions, terms.limits.MaxQuestions)
	model.MaxBytes, model.Price = cmp.Or(model.MaxBytes, terms.limits.MaxBytes), cmp.Or(model.Price, &terms.price)
	return model, nil
}

func (p decisionPreset) termsOf(model string) terms {
	name := path.Base(model)
	for _, terms := range p.terms {
		if strings.HasPrefix(name, terms.named) {
			return terms
		}
	}
	return terms{}
}

// withAccount fills in the account that Cloudflare's URL names.
func withAccount(address string) (string, error) {
	account := getenv(accountEnv)
	if account == "" && strings.Contains(address, accountInURL) {
		return "", fmt.Errorf("%s is not set; put the account's id in it", accountEnv)
	}
	return strings.Replace(address, accountInURL, url.PathEscape(account), 1), nil
}
