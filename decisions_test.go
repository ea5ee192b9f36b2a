package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

type decisionScript = modeltest.Script[modeltest.DecisionRequest]

func TestSeveralMatches(t *testing.T) {
	t.Parallel()
	const page = `<h1>Alerts</h1><table><tr><td>Email<td><button onclick="hit('email')">Toggle</button>
		<tr><td>SMS<td><button onclick="hit('sms');n.textContent='Count 1'">Toggle</button></table><p id=n></p>`
	for advice, decider := range map[string]decisionScript{
		`Use button Toggle \(SMS\): repeat the step with elementIndex 2`:          modeltest.Pick("SMS", 0.9),
		`visual click. \| 1. button Toggle \(Email\) \| 2. button Toggle \(SMS\)`: modeltest.Pick("SMS", 0.7),
	} {
		site := servePage(t, page)
		s := &stand{decider: decider, actor: counterActor(`click {"name": "Toggle", "intent": "text messages"}`, `click {"name": "Export"}`, `click {"name": "Toggle", "elementIndex": 2}`)}
		expect(t, s.run(t, site.url, counterPlan).Scenarios[0], report.Passed, advice, "Nothing matches")
		if site.hit() != "sms" {
			t.Errorf("clicked %q", site.hit())
		}
	}
}

func TestProgressReview(t *testing.T) {
	t.Parallel()
	const missing = `click {"name": "Export"}`
	for _, test := range []struct {
		turns   []string
		decider decisionScript
		reviews int
		pattern string
	}{
		{[]string{bump, "reload {}", bump}, modeltest.Overconfident(), 0, `"progress_review","branch":"approve"`},
		{[]string{bump, "reload {}", bump}, modeltest.Pick("", 0.7), 1, `"progress_review","branch":"fallback","reason":"below_threshold"`},
		{[]string{missing, missing, bump}, modeltest.Overconfident(), 1, `"progress_review","branch":"fallback","reason":"when_false"`},
	} {
		s := &stand{actor: counterActor(test.turns...), decider: test.decider, config: "qa { review_every = 3 }"}
		expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Passed, test.pattern)
		if got := len(s.requests("review")); got != test.reviews {
			t.Errorf("%d reviews for %s", got, test.pattern)
		}
	}
}

func TestAClaimIsReusedOnlyOnTheSamePage(t *testing.T) {
	t.Parallel()
	claim := func(text string) string { return fmt.Sprintf("verify {\"claim\": %q}\n", text) }
	s := &stand{decider: modeltest.Overconfident(), config: "qa { review_every = 99 }", actor: counterActor(
		claim("The Bump button is shown") + claim("A Bump button is there") + claim("One sees a Bump button") + claim("We see the Bump button") + bump + "\n" + claim("A Bump button is there"))}
	s.actor.checks["Bump button"] = `{"kind": "control", "role": "button", "name": "Bump"}`
	expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Passed,
		`is there" → Verified with no new assertion: it rests on the claim "The Bump button is shown"`, `(?s)click button.*is there" → passed`)
	for _, request := range s.decisions.Requests() {
		if strings.Contains(fmt.Sprint(request.Questions), "is there") {
			t.Errorf("a reused claim was recorded as verified: %v", request.Questions)
		}
	}
}

// The decision model says yes to everything, so only the guards can refuse.
func TestGuardsOnReusingAClaim(t *testing.T) {
	t.Parallel()
	yes := modeltest.TypeSafe(modeltest.Account{}, modeltest.Overconfident())
	defer yes.Close()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"engine.hcl": fmt.Sprintf("decision_model \"jev\" {\nprovider = \"systemone\"\nurl = %q\nmodel = \"jev\"\n}\n", yes.URL)})
	project := open(t, dir)
	for _, test := range []struct {
		old, claim, digest string
		reused             bool
	}{
		{"The cart has 1 item", "There is 1 item in the cart", "same", true},
		{`The "Save" button is shown`, `A button "Save" is visible`, "same", true},
		{"The cart has 1 item", "There is 1 item in the cart", "changed", false},
		{"The cart has 1 item", "The cart has 2 items", "same", false},
		{"The cart has one item", "The cart has two items", "same", false},
		{`The heading is "Cart"`, `The heading is "Orders"`, "same", false},
		{"The mug is listed", "The mug is not listed", "same", false},
		{"The mug is listed", "The mug isn't listed", "same", false},
		{"Save is enabled", "Save is disabled", "same", false},
		{"The box is checked", "The box is unchecked", "same", false},
		{"The dialog is visible", "The dialog is hidden", "same", false},
		{"The mug costs more", "The mug costs less", "same", false},
		{"The mug costs more than the tray", "The tray costs more than the mug", "same", false},
		{"Admins follow guests", "Guests follow admins", "same", false},
	} {
		result, err := project.Run(t.Context(), "navigator.verify", engine.Inputs{
			"claim": test.claim, "page_digest": test.digest, "verified": []map[string]string{{"claim": test.old, "page_digest": "same"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		var got struct {
			RestsOn string `json:"rests_on"`
		}
		_ = json.Unmarshal(result.Result, &got)
		if d := result.Decisions[0]; (got.RestsOn == test.old) != test.reused || !test.reused && *d.Reason != "too_few_options" {
			t.Errorf("%q after %q: %+v", test.claim, test.old, result)
		}
	}
}

func TestAClaimThatNoAssertionCanExpress(t *testing.T) {
	t.Parallel()
	for pattern, decider := range map[string]decisionScript{
		`FAILED: No assertion ran. Restate .* opinion: The page appears to confirm`:           modeltest.Overconfident(),
		"FAILED: No assertion could express the claim. Restate it, or check it with `see`.\n": modeltest.Pick("", 0.01),
	} {
		s := &stand{actor: counterActor(bump), decider: decider}
		expect(t, s.run(t, servePage(t, counterPage).url, onePlan("Bump", "Press Bump", "The counter looks tidy")).Scenarios[0], report.Unverified, pattern, "no assertion ran")
	}
}

func offers(request modeltest.ChatRequest, tool string) bool {
	return strings.Contains(string(request.Body), `"name":"`+tool+`"`)
}

func TestTheJudgeUnderEachMixOfSwitches(t *testing.T) {
	t.Parallel()
	const judge = `judge {"question": "The counter is shown.", "context": "It starts at zero."}`
	for _, options := range []engine.Options{{}, {NoDirect: true}, {NoTool: true}, {NoDirect: true, NoTool: true}, {DecisionModel: "match"}} {
		s := &stand{actor: counterActor(bump, judge, `click {"name": "Export"}`, `click {"name": "Export"}`), decider: modeltest.Overconfident(), options: options, config: "qa { review_every = 2 }"}
		s.actor.stages = map[string]chatScript{"review": modeltest.InTurn(calls(judge), calls("advise {}"))}
		offered, patterns := !options.NoTool && options.DecisionModel == "", []string{`tester: judge .* opinion: yes \(confidence 0.99\)`, `pilot: judge .* opinion: yes`}
		if !offered {
			patterns = []string{`tester: judge .*no tool "judge"`, `pilot: judge .*no tool "judge"`, "!judge_statement"}
		}
		if options.NoDirect {
			patterns = append(patterns, `"progress_review","branch":"fallback","reason":"direct_off"`)
		} else if options.DecisionModel == "" && offered {
			patterns = append(patterns, `"progress_review","branch":"approve"`)
		}
		expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Passed, patterns...)
		for _, request := range s.chat.Requests() {
			if stage := stageOf(request); offers(request, "judge") != (offered && (stage == "steps" || stage == "review")) {
				t.Errorf("%+v: the judge is wrongly offered or withheld in the stage %s", options, stage)
			}
		}
		if sent := len(s.decisions.Requests()); options.NoDirect && options.NoTool && sent > 0 {
			t.Errorf("%d requests with both switches off", sent)
		}
	}
}

func TestWhatTheJudgeGathers(t *testing.T) {
	t.Parallel()
	page := counterPage + strings.Repeat("<p>Some filler text that goes on for a while.</p>", 1000) + "<p>The zebra is here.</p>"
	s := &stand{decider: modeltest.Undecided(), config: "qa { review_every = 99 }", actor: counterActor(
		strings.Repeat("scroll {\"direction\": \"top\"}\n", 9) + bump + "\n" + `judge {"question": "Where is the zebra?", "options": ["here", "there"], "context": "Extra."}`)}
	expect(t, s.run(t, servePage(t, page).url, counterPlan).Scenarios[0], report.Passed, "Not confirmed")
	var state struct {
		Scenario, Page, Context string
		Steps                   []string
	}
	if err := json.Unmarshal(s.decisions.Requests()[0].State, &state); err != nil {
		t.Fatal(err)
	}
	if len(state.Steps) != 8 || !strings.Contains(state.Steps[7], "Bump") || !strings.Contains(state.Scenario, "Press Bump") || state.Context != "Extra." ||
		len([]rune(state.Page)) > 12000 || !strings.Contains(state.Page, "zebra") || !strings.Contains(state.Page, "Count 1") {
		t.Errorf("%.2000v", state)
	}
}
