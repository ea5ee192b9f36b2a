package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/pluginhost"
)

// Diagnosis is what [Project.Diagnose] found.
type Diagnosis struct {
	// Destinations are all the places to which the engine sends text, besides the sites that flows open.
	Destinations []Destination `json:"destinations"`
	Checks       Checks        `json:"checks"`
}

// Destination is a host, and what it gets.
type Destination struct {
	Name     string `json:"name"`
	Host     string `json:"host"`
	Local    bool   `json:"local"` // on this machine
	Receives string `json:"receives"`
}

// Check is one thing that was tried.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Checks are things that were tried, in order.
type Checks []Check

func (c *Checks) add(name, detail string, err error) {
	if err != nil {
		detail = err.Error()
	}
	*c = append(*c, Check{Name: name, OK: err == nil, Detail: detail})
}

// probeLimit allows for a local model that has to load first.
const probeLimit = time.Minute

// Diagnose starts the browser and each plugin, and sends each model one tiny request with no page text.
func (p *Project) Diagnose(ctx context.Context) Diagnosis {
	d := Diagnosis{Destinations: slices.Clone(p.destinations)}
	for _, other := range [][3]string{
		{"traces", cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), getenv("OTEL_EXPORTER_OTLP_ENDPOINT")), "questions, answers and error messages"},
		{"browser proxy", p.browserConfig.Proxy, "the browser's traffic"},
		{"attached browser", p.browserConfig.CDP, "all that is done in the browser"},
	} {
		if other[1] != "" {
			d.Destinations = append(d.Destinations, newDestination(other[0], other[1], other[2]))
		}
	}
	check := d.Checks.add
	try := func(action string, inputs Inputs) error {
		ctx, cancel := context.WithTimeout(ctx, probeLimit)
		defer cancel()
		result, err := p.Run(ctx, action, inputs)
		if err == nil && result.Status != OK {
			err = fmt.Errorf("%s", result.Message)
		}
		return err
	}

	found, _ := browser.Find() // a failure shows in the read
	check("browser", cmp.Or(p.browserConfig.CDP, p.browserConfig.Path, found)+" works", try("browser.read", nil))
	for _, model := range p.deciders {
		outcome := gate.New([]gate.Model{model}, nil).Decide(ctx, gate.Decision{
			Name: "doctor", Timeout: probeLimit, State: []byte(`{"sky": "blue"}`), Questions: []gate.Question{{ID: "probe", Text: "`sky` is blue.", Match: "blue", Within: "blue"}},
		})
		check("decision model "+model.Name, "answers", outcome.Err)
	}
	for _, slot := range p.chatSlots {
		check("chat model "+slot, "answers", try("chat.ask", Inputs{"model": slot, "prompt": "Say OK."}))
	}
	if len(p.chatSlots) == 0 {
		check("chat model", "none is configured, so browsing hands its jobs back to the caller, and test plans cannot run", nil)
	}
	for _, name := range slices.Sorted(maps.Keys(p.config.Secrets)) {
		var err error
		variable := p.config.Secrets[name].Env
		if os.Getenv(variable) == "" {
			err = fmt.Errorf("%s is not set", variable)
		}
		check("secret "+name, variable+" is set", err)
	}
	for _, name := range slices.Sorted(maps.Keys(p.plugins)) {
		description, err := p.plugins[name].Describe(ctx)
		check("plugin "+name, fmt.Sprintf("starts, with %d actions", len(cmp.Or(description, &pluginhost.Description{}).Schemas)), err)
	}
	return d
}
