package dsl

import (
	"net/url"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Host is a model on a server.
type Host struct {
	URL, Model string
	APIKeyEnv  string        // the variable that holds the key; "" for none
	Timeout    time.Duration // chat models only; 0: the client's default
}

// DecisionModel is a decision_model block. A limit of 0 means the provider's default.
type DecisionModel struct {
	Host
	Provider                 string
	MaxOptions, MaxQuestions int
}

func (r *reporter) decodeDecisionModel(block *hclsyntax.Block) DecisionModel {
	if block.Labels[0] == MatchModel {
		r.report(block.LabelRanges[0], "Reserved name", "%q is the embedded model. Choose another name.", MatchModel)
	}
	attrs, _ := r.blockContent(block, shape{required: []string{"provider", "url", "model"}, optional: []string{"api_key_env", "max_options", "max_questions"}})
	return DecisionModel{
		Host: r.decodeHost(attrs), Provider: r.keyword(attrs["provider"], "systemone"),
		MaxOptions: r.count(attrs["max_options"], 0, 3, 10000), MaxQuestions: r.count(attrs["max_questions"], 0, 1, 10000),
	}
}

func (r *reporter) decodeChatModel(block *hclsyntax.Block) Host {
	if slot := block.Labels[0]; !slices.Contains(chatSlots, slot) {
		r.report(block.LabelRanges[0], "Unknown chat model slot", "A chat model is named for its job, so it cannot be %q. %s", slot, Suggest(slot, slices.Values(chatSlots)))
	}
	attrs, _ := r.blockContent(block, shape{required: []string{"url", "model"}, optional: []string{"api_key_env", "timeout"}})
	return r.decodeHost(attrs)
}

func (r *reporter) decodeHost(attrs attributes) Host {
	const sound = "http://host"
	address := setting(r, attrs["url"], sound)
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		r.report(attrs["url"].Expr.Range(), "Invalid URL", "Give the full address, starting with http:// or https://.")
	}
	return Host{URL: address, Model: setting(r, attrs["model"], ""), APIKeyEnv: r.variable(attrs["api_key_env"]), Timeout: r.duration(attrs["timeout"])}
}
