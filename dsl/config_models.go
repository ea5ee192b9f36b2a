package dsl

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// The providers of decision models.
const (
	ProviderSystemOne = "systemone"
	ProviderOpenAI    = "openai_decisions"
	ProviderLogprobs  = "logprobs"
	ProviderPlugin    = "plugin"
)

// mostLabels is how many tokens a chat host lists for one place.
const mostLabels = 20

// Host is a model on a server.
type Host struct {
	// Preset names a known host, which fills in what is left empty here. The name has not been checked.
	Preset     string
	URL, Model string
	APIKeyEnv  string        // the variable that holds the key; "" for none
	Timeout    time.Duration // chat models only; 0: the client's default
}

// DecisionModel is a decision_model block. A limit of 0 means that of the preset or the provider.
type DecisionModel struct {
	Host
	Provider                           string // "" leaves it to the preset
	Plugin                             string // with ProviderPlugin, the name of a plugin block
	MaxOptions, MaxQuestions, MaxBytes int
	Price                              *float64 // US dollars for a million input tokens; nil leaves it to the preset
}

func (r *reporter) decodeDecisionModel(block *hclsyntax.Block) DecisionModel {
	if block.Labels[0] == MatchModel {
		r.report(block.LabelRanges[0], "Reserved name", "%q is the embedded model. Choose another name.", MatchModel)
	}
	var model DecisionModel
	if provider := block.Body.Attributes["provider"]; provider != nil {
		model.Provider = r.keyword(provider.AsHCLAttribute(), ProviderSystemOne, ProviderOpenAI, ProviderLogprobs, ProviderPlugin)
	}
	s, mostOptions := hostShape(block, "provider", "url"), 10_000
	switch model.Provider {
	case ProviderPlugin:
		s = shape{required: []string{"provider", "plugin"}, optional: []string{"model", "max_questions"}}
	case ProviderLogprobs: // asks one question at a time
		mostOptions = mostLabels
	default:
		s.optional = append(s.optional, "max_questions")
	}
	s.optional = append(s.optional, "max_options", "max_bytes", "price")
	attrs, _ := r.blockContent(block, s)
	model.Host, model.Plugin, model.Price = r.decodeHost(attrs), r.filled(attrs["plugin"]), r.price(attrs["price"])
	model.MaxOptions, model.MaxQuestions = r.count(attrs["max_options"], 0, 3, mostOptions), r.count(attrs["max_questions"], 0, 1, 10_000)
	model.MaxBytes = r.count(attrs["max_bytes"], 0, 512, 1<<30)
	return model
}

// hostShape requires the given attributes only of a block that names no preset.
func hostShape(block *hclsyntax.Block, unlessPreset ...string) shape {
	if block.Body.Attributes["preset"] != nil {
		return shape{required: []string{"preset", "model"}, optional: append(unlessPreset, "api_key_env")}
	}
	return shape{required: append(unlessPreset, "model"), optional: []string{"preset", "api_key_env"}}
}

func (r *reporter) price(attr *hcl.Attribute) *float64 {
	if attr == nil {
		return nil
	}
	price := setting(r, attr, 0.0)
	if price < 0 {
		r.report(attr.Expr.Range(), "Number out of range", "%q is in US dollars for a million input tokens, so it cannot be negative.", attr.Name)
	}
	return &price
}

// filled reads text that may be absent but not empty.
func (r *reporter) filled(attr *hcl.Attribute) string {
	const absent = "\x00"
	text := setting(r, attr, absent)
	if text == "" {
		r.report(attr.Expr.Range(), "Empty value", "%q cannot be empty. Give it a value.", attr.Name)
	}
	return strings.TrimPrefix(text, absent)
}

func (r *reporter) decodeChatModel(block *hclsyntax.Block) Host {
	if slot := block.Labels[0]; !slices.Contains(chatSlots, slot) {
		r.report(block.LabelRanges[0], "Unknown chat model slot", "A chat model is named for its job, so it cannot be %q. %s", slot, Suggest(slot, slices.Values(chatSlots)))
	}
	s := hostShape(block, "url")
	s.optional = append(s.optional, "timeout")
	attrs, _ := r.blockContent(block, s)
	return r.decodeHost(attrs)
}

func (r *reporter) decodeHost(attrs attributes) Host {
	address := r.filled(attrs["url"])
	if parsed, err := url.Parse(address); address != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		r.report(attrs["url"].Expr.Range(), "Invalid URL", "Give the full address, starting with http:// or https://.")
	}
	return Host{
		Preset: r.filled(attrs["preset"]), URL: address, Model: setting(r, attrs["model"], ""),
		APIKeyEnv: r.variable(attrs["api_key_env"]), Timeout: r.duration(attrs["timeout"]),
	}
}
