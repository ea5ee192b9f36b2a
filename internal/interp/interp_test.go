package interp_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/values"
)

type fataler interface{ Fatal(...any) }

// rig is an interpreter whose actions leave a trail.
type rig struct {
	*interp.Interpreter
	mu    sync.Mutex
	trail []string
}

func newRig(t fataler, source string, providers ...gate.ProviderFunc) *rig {
	type note struct {
		Text string `json:"text"`
		Fail bool   `json:"fail,omitempty"`
	}
	type prompt struct {
		Prompt string `json:"prompt"`
	}
	r := &rig{Interpreter: &interp.Interpreter{Actions: map[string]action.Action{}, Decoder: values.Decoder{Mask: func(s string) string { return s }}}}
	sources := dsl.Sources{Files: []dsl.File{{Name: "test.hcl", Content: []byte(source)}}}
	for _, a := range []action.Action{
		action.Define("chat.ask", "", action.Ordinary, func(context.Context, prompt) (note, error) { return note{}, nil }),
		action.Define("test.wait", "", action.Ordinary, func(ctx context.Context, _ struct{}) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		}),
		action.Define("test.note", "", action.ReadOnly, func(_ context.Context, in note) (string, error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.trail = append(r.trail, in.Text); in.Fail {
				return "", action.Fail("asked", "failed on request")
			}
			return in.Text, nil
		}),
	} {
		signature, err := values.Signer{}.Signature(a)
		if err != nil {
			t.Fatal(err)
		}
		r.Actions[a.Name], sources.Actions = a, append(sources.Actions, signature)
	}
	var problems dsl.Problems
	if r.Program, problems = dsl.Compile(sources); problems != nil {
		t.Fatal(problems)
	}
	var models []gate.Model
	for i, provider := range providers {
		models = append(models, gate.Model{Name: fmt.Sprint("model", i), Provider: provider})
	}
	r.Gate = gate.New(models, nil)
	return r
}

func (r *rig) run(ctx context.Context, t fataler, name, args string) interp.Outcome {
	target := r.Program.Actions[name]
	bound, err := r.Decoder.Args(json.RawMessage(args), target)
	if err != nil {
		t.Fatal(err)
	}
	return r.Run(ctx, target, bound, interp.User{})
}

func always(picks ...gate.Pick) gate.ProviderFunc {
	return func(context.Context, gate.Request) (gate.Reply, error) { return gate.Reply{Picks: picks}, nil }
}

const nested = `
flow "outer" {
  %s
  step "flow.inner" "next" {}
  result = step.next
}
flow "inner" {
  %s
  step "test.note" "guarded" { text = "action" }
  result = step.guarded
}
decision "d" {
  before    = test.note
  when      = %t
  enabled   = %t
  switch    = %q
  %s
  step "test.note" "source" {
    text = "source"
    fail = %t
  }
  statement "s" { question = "?" }
  choice "c" {
    question = "?"
    options  = ["a", "b"]
  }
  approve {
    on_failure = %q
    step "test.note" "start" {
      text = "approve started"
      fail = %t
    }
    require { that = %t }
    step "test.note" "end" { text = "approve finished" }
    result = "shortcut"
  }
  fallback {
    step "test.note" "end" { text = "fallback finished" }
    proceed = true
  }
}`

// drawSwitches gives a flow's switches as source, and what they say about the decision d.
func drawSwitches(t *rapid.T, follows string) (source string, off, on bool) {
	mostlyOn := rapid.SampledFrom([]string{"", "", "", "true", "true", "false"})
	for _, name := range []string{"direct", "tool", "shortcuts"} {
		switch value := mostlyOn.Draw(t, name); {
		case value == "":
		case name == "shortcuts":
			source, off, on = source+"shortcuts = { d = "+value+" }\n", off || value == "false", value == "true"
		default:
			source, off = source+name+" = "+value+"\n", off || name == follows && value == "false"
		}
	}
	return source, off, on
}

func TestApproveRunsOnlyOnApprovalAndOneBranchFinishes(t *testing.T) {
	seen := map[string]int{}
	property := func(t *rapid.T) {
		rarely := func(label string) bool { return rapid.IntRange(0, 7).Draw(t, label) == 5 }
		follows := rapid.SampledFrom([]string{"direct", "tool"}).Draw(t, "switch")
		outer, outerOff, outerOn := drawSwitches(t, follows)
		inner, innerOff, innerOn := drawSwitches(t, follows)
		global := gate.Switches{DirectOff: rarely("no direct"), ToolOff: rarely("no tool")}
		when, enabled, sourceFails := !rarely("when"), !rarely("enabled"), rarely("source fails")
		stepFails, required := rarely("step fails"), !rarely("require")
		onFailure := rapid.SampledFrom([]string{"fail", "fallback"}).Draw(t, "on_failure")
		rule := rapid.SampledFrom([]string{"", "approve_if = answer.s.probability > 0.7 && answer.c.approved"}).Draw(t, "rule")

		probability := rapid.SampledFrom([]float64{0.99, 0.9, 0.71, 1, 0.8, 0.7, 0.2, 0, -1, 1.01, math.NaN()})
		asked, approvable := 0, false
		var providers []gate.ProviderFunc
		for range rapid.SampledFrom([]int{1, 2, 1, 0}).Draw(t, "models") {
			statement := gate.Pick{Probability: probability.Draw(t, "statement")}
			choice := gate.Pick{Index: rapid.SampledFrom([]int{0, 1, 0, -1, 2}).Draw(t, "index"), Probability: probability.Draw(t, "choice")}
			picks, broken, short := []gate.Pick{statement, choice}, rarely("broken"), rarely("short")
			providers = append(providers, func(context.Context, gate.Request) (gate.Reply, error) {
				asked++
				sure := func(p float64) bool { return p > 0.7 && p <= 1 }
				approvable = !broken && !short && sure(statement.Probability) && sure(choice.Probability) && (choice.Index == 0 || choice.Index == 1)
				if broken {
					return gate.Reply{Picks: picks}, errors.New("broken")
				} else if short {
					return gate.Reply{Picks: picks[:1]}, nil
				}
				return gate.Reply{Picks: picks}, nil
			})
		}

		r := newRig(t, fmt.Sprintf(nested, outer, inner, when, enabled, follows, rule, sourceFails, onFailure, stepFails, required), providers...)
		r.Switches = global
		outcome := r.run(context.Background(), t, "flow.outer", "{}")

		off := outerOff || innerOff || !enabled && !outerOn && !innerOn || follows == "direct" && global.DirectOff || follows == "tool" && global.ToolOff
		var want []string
		if silent := off || !when || len(providers) == 0; !silent {
			want = []string{"source"}
		}
		if (want == nil || sourceFails) && asked > 0 {
			t.Fatalf("a model was asked %d times", asked)
		}
		ending, fallback := "fallback", []string{"fallback finished", "action"}
		switch {
		case !approvable:
			want = append(want, fallback...)
		case stepFails && onFailure == "fail":
			ending, want = "failed", append(want, "approve started")
		case stepFails || !required:
			ending, want = "abandoned", slices.Concat(want, []string{"approve started"}, fallback)
		default:
			ending, want = "shortcut", append(want, "approve started", "approve finished")
		}
		seen[ending]++
		if !slices.Equal(r.trail, want) || (outcome.Err != nil) != (ending == "failed") {
			t.Fatalf("ran %q with error %v; want %q", r.trail, outcome.Err, want)
		}
		if d := outcome.Decisions; len(d) != 1 || (d[0].Branch == interp.Approve) != (ending == "shortcut" || ending == "failed") {
			t.Fatalf("recorded %+v for the ending %s", d, ending)
		}
	}
	if err := flag.Set("rapid.checks", "3000"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
	if len(seen) != 4 {
		t.Errorf("not every ending was reached: %v", seen)
	}
}

func TestEveryThresholdIsStrict(t *testing.T) {
	for _, rule := range []string{"threshold = %s", "approve_if = answer.s.probability > %s", "approve_if = answer.s.probability * 0.3 > %s * 0.3"} {
		for hundredths := 1; hundredths < 100; hundredths++ {
			source := fmt.Sprintf(`decision "d" {
				`+rule+`
				statement "s" { question = "?" }
				approve { result = true }
				fallback { result = false }
			}`, fmt.Sprintf("0.%02d", hundredths))
			exact := float64(hundredths) / 100
			for probability, want := range map[float64]string{math.Nextafter(exact, 0): "false", exact: "false", math.Nextafter(exact, 1): "true"} {
				outcome := newRig(t, source, always(gate.Pick{Probability: probability})).run(t.Context(), t, "decision.d", "{}")
				if string(outcome.Result) != want {
					t.Errorf("%s at %v and %v: approved is %s", rule, exact, probability, outcome.Result)
				}
			}
		}
	}
}

func TestAnswersKeepTheFormOfForEach(t *testing.T) {
	r := newRig(t, `decision "d" {
		choice "c" {
			for_each = { left = ["a", "b"], lone = ["x"], right = ["c", "d"] }
			question = each.key
			options  = each.value
		}
		statement "s" {
			for_each = ["one"]
			question = each.value
		}
		approve_if = answer.c["left"].approved
		approve { result = [answer.c, answer.s[*].value] }
		fallback { result = null }
	}`, always(gate.Pick{Index: 1, Probability: 0.8}, gate.Pick{Index: gate.NoAnswer, Probability: 0.9}, gate.Pick{Probability: 0.1}))
	none := `{"approved":false,"index":null,"probability":0,"value":null}`
	want := `[{"left":{"approved":true,"index":1,"probability":0.8,"value":"b"},"lone":` + none + `,"right":` + none + `},[null]]`
	if outcome := r.run(t.Context(), t, "decision.d", "{}"); string(outcome.Result) != want {
		t.Errorf("got %s, %v", outcome.Result, outcome.Err)
	}
}

const waiting = `decision "d" {
	statement "s" { question = "?" }
	approve {
		on_failure = "fallback"
		step "test.wait" "forever" { %s }
		result = "shortcut"
	}
	fallback {
		step "test.note" "usual" { text = "fallback" }
		result = step.usual
	}
}`

func TestTimeoutsTakeTheFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := func(ctx context.Context, _ gate.Request) (gate.Reply, error) {
			<-ctx.Done()
			return gate.Reply{Picks: []gate.Pick{{Probability: 1}}}, nil
		}
		for want, provider := range map[gate.Reason]gate.ProviderFunc{gate.Timeout: silent, gate.Abandoned: always(gate.Pick{Probability: 1})} {
			outcome := newRig(t, fmt.Sprintf(waiting, `timeout = "1m"`), provider).run(t.Context(), t, "decision.d", "{}")
			if string(outcome.Result) != `"fallback"` || *outcome.Decisions[0].Reason != want {
				t.Errorf("want %s, got %+v", want, outcome)
			}
		}
	})
}

func TestCancellationRunsNoFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fmt.Sprintf(waiting, ""), always(gate.Pick{Probability: 1}))
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			synctest.Wait()
			cancel()
		}()
		if outcome := r.run(ctx, t, "decision.d", "{}"); outcome.Err == nil || !strings.Contains(outcome.Err.Message, "canceled") || len(r.trail) > 0 {
			t.Errorf("got %+v after %q", outcome, r.trail)
		}
	})
}

// BenchmarkRoute is the engine's own time for one decision: inputs in, the gate, the result out.
func BenchmarkRoute(b *testing.B) {
	source, err := os.ReadFile("../../examples/triage/flows/triage.hcl")
	if err != nil {
		b.Fatal(err)
	}
	r := newRig(b, string(source), always(gate.Pick{Probability: 0.93}))
	b.ReportAllocs()
	for b.Loop() {
		if outcome := r.run(b.Context(), b, "decision.route", `{"ticket": "I was charged twice"}`); string(outcome.Result) != `"billing"` {
			b.Fatal(outcome)
		}
	}
}
