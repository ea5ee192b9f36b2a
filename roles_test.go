package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

const counterPage = `<h1>Counter</h1><p id=n>Count 0</p><button onclick="n.textContent='Count '+(++window.c)">Bump</button><button>Dead</button><script>c=0</script>`

func counterActor(turns ...string) *actor {
	return &actor{turns: map[string][]string{"Bump": turns}, checks: map[string]string{"is 1": `{"kind": "text", "text": "Count 1"}`}}
}

const bump = `click {"name": "Bump"}`

var counterPlan = onePlan("Bump", "Press Bump", "The count is 1")

func TestOneClickCostsFourCallsAndThirtyKB(t *testing.T) {
	t.Parallel()
	const title = "A shopper adds a product"
	add := `click {"name": "Add to cart", "within": "Blue mug"}`
	for name, test := range map[string]struct {
		plan  string
		turns []string
	}{
		"with steps, in two replies": {onePlan(title, "Add the Blue mug", `The menu shows "Cart (1)"`), []string{add}},
		"planned by Pilot, in one":   {"# " + title + "\n## Expected\n- The menu shows \"Cart (1)\"\n", []string{add + "\nfinish {}"}},
	} {
		s := &stand{actor: honestShopper(), decider: modeltest.Undecided()}
		s.actor.turns[title] = test.turns
		suite := s.run(t, serve(t, app.New()), test.plan)
		expect(t, suite.Scenarios[0], report.Passed)
		if t.Logf("%s: %+v", name, suite.Usage); suite.Usage.ChatRequests > 4 || suite.Usage.ChatRequestBytes > 30_000 {
			t.Errorf("%s costs too much", name)
		}
	}
}

func TestRequestsStayBoundedWithAStablePrefix(t *testing.T) {
	t.Parallel()
	s := &stand{actor: counterActor(strings.Split(strings.Repeat(bump+"|", 99)+bump, "|")...), config: "qa { max_steps = 110 }"}
	s.actor.checks["is 100"] = `{"kind": "text", "text": "Count 100"}`
	delete(s.actor.checks, "is 1")
	expect(t, s.run(t, servePage(t, counterPage).url, onePlan("Bump", "Press Bump 100 times", "The count is 100")).Scenarios[0], report.Passed)
	texts := s.requests("steps")
	prefix, _, _ := strings.Cut(texts[1], "## Your steps")
	for i, text := range texts {
		if !strings.HasPrefix(text, prefix) || len(text) > len(texts[50])+200 {
			t.Fatalf("request %d has %d bytes against %d, or another prefix", i, len(text), len(texts[50]))
		}
	}
}

func TestBudgetsAndStalls(t *testing.T) {
	t.Parallel()
	forever := func(call string) *actor {
		a := counterActor()
		a.stages = map[string]chatScript{"steps": calls(call)}
		return a
	}
	hung := counterActor()
	hung.stages = map[string]chatScript{"steps": modeltest.Always[modeltest.ChatRequest](modeltest.Hang())}
	for want, s := range map[string]*stand{
		"budget of 9 steps":     {actor: forever(bump), config: "qa { max_steps = 9 }"},
		"budget of 10 tokens":   {actor: forever(bump), config: "qa { max_tokens = 10 }"},
		"time budget of 1 s":    {actor: hung, config: `qa { timeout = "1s" }`},
		"stalled: 6 replies in": {actor: forever(`click {"name": "Dead"}`)},
	} {
		expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Unverified, want)
	}
}

func TestNamelessSwitchesAreProgress(t *testing.T) {
	t.Parallel()
	page, turns := "<h1>Options</h1>", []string{}
	for i := range 8 {
		page += fmt.Sprintf(`<div><span>Option %d</span><button role=switch aria-checked=false style="width:30px;height:20px" onclick="this.ariaChecked=true"></button></div>`, i)
		turns = append(turns, fmt.Sprintf(`click {"role": "switch", "name": "Option %d"}`, i))
	}
	s := &stand{actor: &actor{turns: map[string][]string{"All on": turns}, checks: map[string]string{"Option": `{"kind": "control", "role": "switch", "name": "Option 7", "state": "checked"}`}}}
	expect(t, s.run(t, servePage(t, page).url, onePlan("All on", "Turn all on", "Option 7 is on")).Scenarios[0], report.Passed, "!stalled")
}

func TestEachVerdictIsDistinct(t *testing.T) {
	t.Parallel()
	for want, s := range map[report.Status]*stand{
		report.Skipped: {actor: &actor{verdict: "skipped", turns: map[string][]string{"Bump": {`stop {"reason": "There is no counter."}`}}}},
		report.Failed:  {actor: &actor{verdict: "failed", turns: counterActor(bump).turns, checks: counterActor().checks}},
		report.Error:   {actor: &actor{stages: map[string]chatScript{"verdict": modeltest.Always[modeltest.ChatRequest](modeltest.Raw(401, "{}"))}}},
	} {
		if suite := s.run(t, servePage(t, counterPage).url, counterPlan); suite.Status != want {
			expect(t, suite.Scenarios[0], want)
		}
	}

	// Pilot may send Tester back.
	s := &stand{actor: counterActor(`stop {"reason": "Lost."}`, bump)}
	s.actor.stages = map[string]chatScript{"verdict": modeltest.InTurn(
		modeltest.Say(`{"verdict": "continue", "reason": "Try the Bump button."}`), modeltest.Say(`{"verdict": "Passed", "reason": "Done."}`))}
	expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Passed)
	if !strings.Contains(s.requests("steps")[1], "Try the Bump button.") {
		t.Error("the guidance did not reach Tester")
	}
}

func TestEvidence(t *testing.T) {
	t.Parallel()
	const page = `<h1>Notes</h1><p>Sold in 3 shops. Корзина пуста</p><input aria-label=Title oninput="s.disabled=!this.value"><button id=s disabled>Save</button>
		<button onclick="t.textContent='Note 5 was stored'">Toast</button><p id=t role=status></p><button onclick="u.textContent='Total 12.50. Товар добавлен'">Sum</button><p id=u></p>
		<button onclick="u.textContent='Invoice could not be approved. Subtotal $42.00, total $99.00'">Approve</button><ul><li id=m>Milk<li>Cheese</ul>
		<button onclick="m.remove()">Hide</button><button onclick="m.remove();fetch('/hit/broken')">Break</button>
		<button onclick="document.body.textContent='Something went wrong'">Crash</button><button onclick="document.body.textContent=''">Blank</button>`
	const sum, toast = `click {"name": "Sum"}`, `click {"name": "Toast"}`
	text := func(s string) string { return `{"kind": "text", "text": "` + s + `"}` }
	noText := func(s string) string { return `{"kind": "no_text", "text": "` + s + `"}` }
	click := func(name string) string { return `click {"name": "` + name + `"}` }
	model, plan := &actor{turns: map[string][]string{}, checks: map[string]string{}}, ""
	tests := []struct{ title, turn, outcome, checks, objection string }{
		{"Sum", sum, "The total is 12.50", text("Total 12.50"), ""},
		{"Unrelated", sum, "The basket is full", text("Total 12.50"), "shares no word"},
		{"Vague", sum, "The total comes to 99", text("Total"), `says "99"`},
		{"Old", sum, "It is sold in 3 shops", text("Sold in 3 shops"), "already held"},
		{"Kept", sum, "It is still sold in 3 shops", text("Sold in 3 shops"), ""},
		{"The page lists the shops", "", "There are 3 shops", text("3 shops"), ""},
		{"A note is added", "", "The note names 3 shops", text("3 shops"), "none was made"},
		{"Toast for data", toast, "Note 5 is in the list", text("Note 5"), "a message does not show"},
		{"Toast", toast, "A message names note 5", `{"kind": "message", "text": "Note 5"}`, ""},
		{"Typed", `type {"name": "Title", "text": "Draft"}`, "The note is called Draft", `{"kind": "control", "name": "Title", "value": "Draft"}`, "only what Tester typed"},
		{"A note needs a title", "", "Save is disabled", `{"kind": "control", "name": "Save", "state": "disabled"}`, ""},
		{"Opposite", click("Hide"), "Milk is still listed", noText("Milk"), "the opposite"},
		{"Denied", click("Approve"), "The invoice is approved", text("approved"), "the page denies it"},
		{"Bare value", click("Approve"), "The total is $42.00", text("$42.00"), `the page has 99.00 after "total"`},
		{"Own value", click("Approve"), "The total is $99.00", text("$99.00"), ""},
		{"Gone", click("Hide"), "Milk is gone", noText("Milk"), ""},
		{"Never there", "", "Butter is not listed", noText("Butter dish"), ""},
		{"Padded", "", "Cheese is not listed", noText("Cheese xyzzy"), "never seen"},
		{"Server error", click("Break"), "Milk is not listed", noText("Milk"), "a request failed: 500"},
		{"Crashed", click("Crash"), "Milk is no longer listed", noText("Milk"), "reports a crash"},
		{"Blanked", click("Blank"), "Milk disappears", noText("Milk"), "is blank"},
		{"Товар", sum, "Товар теперь добавлен", text("Товар добавлен"), ""},
		{"Корзина", sum, "Корзина теперь пуста", text("Корзина пуста"), "already held"},
	}
	for _, test := range tests {
		plan += onePlan(test.title, "Look", test.outcome)
		if model.checks[test.outcome] = test.checks; test.turn != "" {
			model.turns[test.title] = []string{test.turn}
		}
	}
	s := &stand{actor: model, plans: engine.Plans{Parallel: 2}}
	for i, scenario := range s.run(t, servePage(t, page).url, plan).Scenarios {
		if tests[i].objection == "" {
			expect(t, scenario, report.Passed)
		} else {
			expect(t, scenario, report.Unverified, "no evidence: .*"+tests[i].objection)
		}
	}
}

func TestAFailedAssertionStands(t *testing.T) {
	t.Parallel()
	model := counterActor(bump, `verify {"claim": "The count reads 9"}`)
	model.checks["reads 9"], model.verdict = `{"kind": "text", "text": "Count"}, {"kind": "text", "text": "Bump"}, {"kind": "text", "text": "Count 9"}`, "passed"
	s := &stand{actor: model}
	expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Unverified, "A failed assertion stands", `reads 9" → FAILED`)
}

func TestSight(t *testing.T) {
	t.Parallel()
	const page = `<h1>Counter</h1><p id=n>Count 0</p><canvas style="position:fixed;left:100px;top:200px" onclick="n.textContent='Count 1'"></canvas>`
	turns := []string{`see {"question": "What is drawn?"}`, `visual_click {"element": "the canvas"}`}
	s := &stand{actor: counterActor(turns...), config: "chat_model \"vision\" {\nurl = \"CHAT\"\nmodel = \"eyes\"\n}"}
	s.actor.stages = map[string]chatScript{"see": modeltest.Say("A blank square."), "point": modeltest.Say(`{"found": true, "x": 150, "y": 250}`)}
	expect(t, s.run(t, servePage(t, page).url, counterPlan).Scenarios[0], report.Passed, "opinion: A blank square.")
	for _, request := range s.chat.Requests() {
		if sighted := strings.Contains(string(request.Body), "data:image/png"); sighted != (request.Model == "eyes") {
			t.Errorf("a request to %s, with an image: %t", request.Model, sighted)
		}
	}

	blind := &stand{actor: counterActor(turns...)}
	expect(t, blind.run(t, servePage(t, page).url, counterPlan).Scenarios[0], report.Failed, `no tool "see"`, `no tool "visual_click"`)
}

// A project's decisions stand before a model stage of each role, and only the sealed verdict is left for the chat model.
func TestADecisionBeforeEachRole(t *testing.T) {
	t.Parallel()
	before := func(name, action, result string) string {
		return fmt.Sprintf("decision %q {\nbefore = %s\nstatement \"s\" { question = \"?\" }\napprove { result = %s }\nfallback { proceed = true }\n}\n", name, action, result)
	}
	s := &stand{actor: &actor{}, decider: modeltest.Overconfident(), files: map[string]string{"flows/mine.hcl": before("plan", "pilot.plan", `"Press it."`) +
		before("steps", "tester.next_steps", `{ calls = [{ tool = "click", arguments = jsonencode({ name = "Bump" }) }, { tool = "finish", arguments = "{}" }] }`) +
		before("write", "navigator.write_assertions", `{ assertions = [{ kind = "text", text = "Count 1" }] }`) +
		before("chat", "chat.complete", `null`)}}
	suite := s.run(t, servePage(t, counterPage).url, "# Bump\n## Expected\n- The count is 1\n")
	expect(t, suite.Scenarios[0], report.Passed, `"name":"plan","branch":"approve"`, `"name":"steps","branch":"approve"`, `"name":"write","branch":"approve"`, `!"name":"chat"`)
	if suite.Usage.ChatRequests != 1 {
		t.Errorf("%d chat requests", suite.Usage.ChatRequests)
	}

	// A decision cannot invent evidence.
	s = &stand{actor: counterActor(`click {"name": "Bump"}`, bump), decider: modeltest.Overconfident(), files: map[string]string{"flows/mine.hcl": before("invent", "navigator.verify",
		`{ verified = true, assertions = [{ passed = true, text = "held", check = { kind = "text", text = "Count 1" } }] }`)}}
	expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Unverified, "does not hold when it is run again")
}
