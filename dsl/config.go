package dsl

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MatchModel is the name of the embedded decision model.
const MatchModel = "match"

// Config is the content of engine.hcl.
type Config struct {
	Models         []string // names of decision models, in the order that they are asked
	Direct, Tool   bool
	DecisionModels map[string]DecisionModel
	ChatModels     map[string]Host // by slot: default, agentic or vision
	Secrets        map[string]Secret
	Plugins        map[string]Plugin
	Browser        Browser
	QA             QA
	Journal        Journal

	overrides []override
	texts     map[string][]byte
	partial   bool
}

// Secret is a secret block.
type Secret struct {
	Placeholder string // what secret.NAME stands for
	Env         string
	Origins     []string
}

// Plugin is a plugin block.
type Plugin struct {
	Path    string        // of its binary; "" for the installed one
	Silence time.Duration // how long it may say nothing during a call; 0: the default
	PassEnv []string      // the engine's variables that it gets, beside the harmless ones
}

// QA is the qa block: the budget of each scenario. A zero field means the default.
type QA struct {
	MaxSteps, MaxTokens, ReviewEvery int
	Timeout                          time.Duration
}

// Journal is the journal block.
type Journal struct {
	Enabled, State bool
	MaxMB          int
}

// override is decoded by Compile, once its target is known.
type override struct {
	reference
	attrs attributes
}

var (
	configShape = shape{blocks: map[string][]string{
		"decisions": nil, "decision_model": named, "chat_model": named, "secret": named, "plugin": named,
		"browser": nil, "qa": nil, "journal": nil, "override": {"KIND", "NAME"},
	}}
	overrideShapes = map[string]shape{
		"flow":     {optional: []string{"direct", "tool", "shortcuts", "modes", "audits", "repeatable"}},
		"decision": {optional: []string{"enabled", "threshold", "timeout", "mode", "audit"}},
	}
	chatSlots    = []string{"default", "agentic", "vision"}
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// ParseConfig reads engine.hcl; an empty file gives the defaults. With problems
// it still returns what it could read, so that [Compile] can find the rest.
func ParseConfig(file File, placeholder func(secret string) string) (*Config, Problems) {
	r := newReporter()
	body, whole := r.parse(file)
	config := &Config{
		Direct: true, Tool: true, texts: r.texts, partial: !whole, Journal: Journal{Enabled: true, State: true, MaxMB: 256},
		DecisionModels: map[string]DecisionModel{}, ChatModels: map[string]Host{}, Secrets: map[string]Secret{}, Plugins: map[string]Plugin{},
	}
	r.dropMisplaced(body, fileShape, "a file in the flows folder")
	_, blocks := r.content(body, "engine.hcl", body.SrcRange, configShape)

	var models *hcl.Attribute
	var browser *hclsyntax.Block
	declared, seen := []string{MatchModel}, names{}
	for _, block := range blocks {
		if !r.claim(seen, "block", strings.Join(append([]string{block.Type}, block.Labels...), " "), block.DefRange()) {
			continue
		}
		switch block.Type {
		case "decisions":
			attrs, _ := r.blockContent(block, shape{optional: []string{"models", "direct", "tool"}})
			models, config.Direct, config.Tool = attrs["models"], setting(r, attrs["direct"], true), setting(r, attrs["tool"], true)
		case "decision_model":
			config.DecisionModels[block.Labels[0]] = r.decodeDecisionModel(block)
			declared = append(declared, block.Labels[0])
		case "chat_model":
			config.ChatModels[block.Labels[0]] = r.decodeChatModel(block)
		case "secret":
			attrs, _ := r.blockContent(block, shape{required: []string{"env", "origins"}})
			config.Secrets[block.Labels[0]] = Secret{Placeholder: placeholder(block.Labels[0]), Env: r.variable(attrs["env"]), Origins: r.origins(attrs["origins"])}
		case "plugin":
			attrs, _ := r.blockContent(block, shape{optional: []string{"path", "silence", "pass_env"}})
			config.Plugins[block.Labels[0]] = Plugin{Path: setting(r, attrs["path"], ""), Silence: r.duration(attrs["silence"]), PassEnv: setting[[]string](r, attrs["pass_env"], nil)}
		case "browser":
			browser = block
		case "qa":
			config.QA = r.decodeQA(block)
		case "journal":
			attrs, _ := r.blockContent(block, shape{optional: []string{"enabled", "state", "max_mb"}})
			config.Journal = Journal{
				Enabled: setting(r, attrs["enabled"], true), State: setting(r, attrs["state"], true), MaxMB: r.count(attrs["max_mb"], config.Journal.MaxMB, 1, 1_000_000),
			}
		case "override":
			config.overrides = append(config.overrides, r.decodeOverride(block)...)
		}
	}

	if browser != nil { // last, since it may name secrets
		config.Browser = r.decodeBrowser(browser, config.Secrets)
	}

	// Without a list, every declared model is used: a block that did nothing would be a trap.
	config.Models = setting(r, models, declared)
	for _, name := range config.Models {
		if whole && !slices.Contains(declared, name) {
			r.report(models.Expr.Range(), "Unknown decision model", "No decision_model block is named %q. %s", name, Suggest(name, slices.Values(declared)))
		}
	}
	return config, r.problems()
}

func (r *reporter) decodeOverride(block *hclsyntax.Block) []override {
	kind := block.Labels[0]
	s, ok := overrideShapes[kind]
	if !ok {
		r.report(block.LabelRanges[0], "Unknown value", "An override is for a flow or a decision. %s", Suggest(kind, maps.Keys(overrideShapes)))
		return nil
	}
	attrs, _ := r.blockContent(block, s)
	return []override{{reference{kind + "." + block.Labels[1], block.LabelRanges[1]}, attrs}}
}

func (r *reporter) decodeQA(block *hclsyntax.Block) QA {
	attrs, _ := r.blockContent(block, shape{optional: []string{"max_steps", "max_tokens", "review_every", "timeout"}})
	return QA{
		MaxSteps: r.count(attrs["max_steps"], 0, 1, 10_000), MaxTokens: r.count(attrs["max_tokens"], 0, 1, 1_000_000_000),
		ReviewEvery: r.count(attrs["review_every"], 0, 1, 10_000), Timeout: r.duration(attrs["timeout"]),
	}
}

func (r *reporter) variable(attr *hcl.Attribute) string {
	name := setting(r, attr, "")
	if name != "" && !variableName.MatchString(name) {
		// No position, so no source is shown: the value may be the key itself.
		r.report(hcl.Range{Filename: attr.Range.Filename}, "Invalid variable name",
			"%q on line %d names an environment variable, such as \"MY_API_KEY\". Give the name alone, with no $ and not the value.", attr.Name, attr.Range.Start.Line)
	}
	return name
}

func (r *reporter) origins(attr *hcl.Attribute) []string {
	origins := setting[[]string](r, attr, nil)
	for _, origin := range origins {
		r.checkOrigin(origin, attr.Expr.Range())
	}
	return origins
}

func (r *reporter) checkOrigin(origin string, at hcl.Range) {
	parsed, err := url.Parse(origin)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || len(parsed.Path) > 1 || parsed.RawQuery != "" {
		r.report(at, "Invalid origin", "%q is not an origin. Give a scheme, a host and perhaps a port, with no path: \"https://staging.example.com\".", origin)
	}
}
