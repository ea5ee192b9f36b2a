package engine_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

// deployment is a site whose application can be swapped between runs.
type deployment struct{ current atomic.Pointer[http.Handler] }

func deployed(handler http.Handler) *deployment {
	d := &deployment{}
	d.deploy(handler)
	return d
}

func (d *deployment) deploy(handler http.Handler) { d.current.Store(&handler) }

func (d *deployment) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(*d.current.Load()).ServeHTTP(w, r)
}

func redesigned(bugs ...app.Bug) *app.Shop {
	shop := app.New(bugs...)
	shop.Redesign()
	return shop
}

// recordings gives the text of all that a stand has.
func (s *stand) recordings(t testing.TB) (text string) {
	files, _ := filepath.Glob(filepath.Join(s.dir, "plan.recordings", "*"))
	for _, file := range files {
		text += readFile(t, file)
	}
	return text
}

// expectReplayed checks that all passed by their recordings, and that the model hosts heard nothing.
func expectReplayed(t testing.TB, s *stand, suite *report.Suite) {
	t.Helper()
	for _, scenario := range suite.Scenarios {
		expect(t, scenario, report.Passed, `^PASSED .* \(replayed, `, "!miss", "!recorded in")
	}
	if len(suite.Scenarios) == 0 || len(s.chat.Requests()) > 0 || s.decisions != nil && len(s.decisions.Requests()) > 0 {
		t.Errorf("%s, after %d chat requests", suite.Summary(), len(s.chat.Requests()))
	}
}

// knowsTheNewNames is a decision model that picks the renamed button, or else the control of the recorded name.
var knowsTheNewNames = modeltest.EachQuestion(func(request modeltest.DecisionRequest, question modeltest.Question) modeltest.Answer {
	name := find(`(?:button|textbox) \\"(.+?)\\"`, string(request.Body))
	return question.Containing(strings.Replace(name, "cart", "basket", 1), 0.9)
})

func TestARedesignHealsAndEveryBugIsStillCaught(t *testing.T) {
	t.Parallel()
	sites := map[app.Bug]*deployment{}
	url, plan, config := shopForEachBug(t, func(bug app.Bug) http.Handler {
		sites[bug] = deployed(app.New())
		return sites[bug]
	})
	s := shopStand(t, honestShopper())
	s.config = config
	if suite := s.run(t, url, plan); suite.Status != report.Passed {
		t.Fatal(suite.Summary())
	}
	first := s.recordings(t)
	if leak := find(`(qa1\w{7}|127\.0\.0\.1|`+app.Password+`)`, first); leak != "" || !strings.Contains(first, "{{secret:SHOP_PASSWORD}}") {
		t.Errorf("%q in:\n%s", leak, first)
	}
	runOn := func(shop func(app.Bug) *app.Shop, replay engine.Replay, update bool) *report.Suite {
		for bug, site := range sites {
			site.deploy(shop(bug))
		}
		s.plans.Replay, s.plans.Update = replay, update
		return s.run(t, url, plan)
	}
	sound, buggy := func(app.Bug) *app.Shop { return redesigned() }, func(bug app.Bug) *app.Shop { return redesigned(bug) }

	// A control that pays is not a decision's to replace, so Tester takes over there. It has no other turn.
	s.decider, s.actor.turns = knowsTheNewNames, map[string][]string{"A shopper places an order": {`click {"name": "Complete order"}`}}
	s.actor.checks, s.actor.verdict = nil, "passed"
	for _, scenario := range runOn(buggy, engine.ReplayHeal, true).Scenarios {
		expect(t, scenario, report.Failed, `verify .* FAILED: `)
	}
	if s.recordings(t) != first {
		t.Error("a failure changed a recording")
	}

	healed := runOn(sound, engine.ReplayHeal, true)
	for _, scenario := range healed.Scenarios {
		switch title, _, _ := strings.Cut(scenario.Title, " / "); title {
		case "Search narrows the list", "Help explains returns":
			expect(t, scenario, report.Passed, `\(replayed, `, "!pilot: ")
		case "A customer changes their name", "A bad email address is refused":
			expect(t, scenario, report.Passed, `\(healed, `, `\+ click button "Save" \(Your details\)`, "pilot: verdict", "!tester: ")
		case "A shopper places an order":
			expect(t, scenario, report.Passed, `\(healed, `, `- click button "Place order"`, `tester: click button "Complete order"`, "pilot: verdict")
		default:
			expect(t, scenario, report.Passed, `\(healed, `, `- click button "Add to cart"`, `\+ click button "Add to basket"`, "pilot: verdict", "!tester: ")
		}
	}
	if !strings.Contains(healed.Summary(), "2 replayed, 8 healed") {
		t.Error(healed.Summary())
	}

	expectReplayed(t, s, runOn(sound, engine.ReplayHeal, false))
	caught := runOn(buggy, engine.ReplayStrict, false)
	for _, scenario := range caught.Scenarios {
		expect(t, scenario, report.Failed)
	}
	if len(caught.Scenarios) != len(app.Bugs) || len(s.chat.Requests())+len(s.decisions.Requests()) > 0 {
		t.Error(caught.Summary())
	}
}

func rows(names ...string) (page string) {
	for _, name := range names {
		page += fmt.Sprintf(`<li>%s <button onclick="hit('%[1]s'); this.parentNode.remove()">Archive</button>`, name)
	}
	return "<h1>Orders</h1><ul>" + page + "</ul>"
}

// recordedOn gives a stand that has recorded a scenario on a page, and is set to replay it.
func recordedOn(t *testing.T, model *actor, page, plan string) *stand {
	t.Helper()
	s := &stand{actor: model}
	expect(t, s.run(t, servePage(t, page).url, plan).Scenarios[0], report.Passed, "recorded in .*yaml")
	s.plans.Replay, s.actor.turns = engine.ReplayHeal, nil
	return s
}

func TestReplayUsesTheSameRowOrNone(t *testing.T) {
	t.Parallel()
	plan := onePlan("Archive", "Archive Order 25", "Order 25 is no longer listed")
	s := recordedOn(t, &actor{
		turns:  map[string][]string{"Archive": {`click {"name": "Archive", "within": "Order 25"}`}},
		checks: map[string]string{"Order 25": `{"kind": "no_text", "text": "Order 25"}`},
	}, rows("Order 24", "Order 25"), plan)
	s.decider, s.actor.verdict = modeltest.Overconfident(), "passed"
	for _, test := range []struct {
		page, hits string
		status     report.Status
		story      string
	}{
		{"<p>Sale!</p><div>" + rows("Order 250", "Order 25", "Order 24") + "</div>", "Order 25", report.Passed, `\(replayed, `},
		{rows("Order 250"), "", report.Unverified, `miss: click button "Archive" \(Order 25\)`},
		{rows("Order 25", "Order 25"), "", report.Failed, "miss: click"},
		// The order is gone from these pages too, and that shows nothing.
		{rows("Order 25") + `<script>onclick = () => document.body.innerHTML = '<h1>Oops</h1>'</script>`, "Order 25", report.Passed, `(?s)\(healed, .*miss: verify.*"Oops".*pilot: verdict`},
		{rows("Order 25") + `<script>history.replaceState(0, '', '/trash')</script>`, "", report.Failed, "recorded on the page /, and this is /trash"},
	} {
		site := servePage(t, test.page)
		if expect(t, s.run(t, site.url, plan).Scenarios[0], test.status, test.story); site.hit() != test.hits {
			t.Errorf("hit %q on %s", site.hit(), test.page)
		}
	}
}

func TestHealingKeepsTheRecordedAssertionsAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	page := func(button string, count int) string {
		return fmt.Sprintf(`<button onclick="hit('first')">Prepare</button><button onclick="hit('second'); n.textContent = 'Count %d'">%s</button><p id=n>`, count, button)
	}
	plan := onePlan("Bump", "Prepare, then bump", "The count is 1")
	s := recordedOn(t, &actor{
		turns:  map[string][]string{"Bump": {`click {"name": "Prepare"}`, `click {"name": "Bump it"}`}},
		checks: map[string]string{"count is": `{"kind": "text", "text": "Count 1"}`},
	}, page("Bump it", 1), plan)
	recorded := s.recordings(t)
	s.actor.turns, s.actor.verdict = map[string][]string{"Bump": {`click {"name": "Bump"}`}}, "passed"
	s.actor.checks = map[string]string{"count is": `{"kind": "no_text", "text": "Count 1 error"}`}

	// The embedded model does not take a like name for the same control.
	site := servePage(t, page("Bump", 1))
	expect(t, s.run(t, site.url, plan).Scenarios[0], report.Passed, `\(healed, `, `tester: click button "Bump"`, "--update writes")
	if site.hit() != "first second" || s.recordings(t) != recorded || !strings.Contains(s.requests("steps")[0], `1. click button "Prepare"`) {
		t.Errorf("hit %q after %s", site.hit(), s.requests("steps")[0])
	}
	s.actor.verdict = "skipped"
	expect(t, s.run(t, servePage(t, page("Bump", 2)).url, plan).Scenarios[0], report.Failed, `FAILED: expected: text "Count 1"`)

	// With no miss, no model hears of a failure.
	expect(t, s.run(t, servePage(t, page("Bump it", 2)).url, plan).Scenarios[0], report.Failed, `\(replayed, `)
	if len(s.chat.Requests()) > 0 {
		t.Error(s.requests("verdict"))
	}

	// An assertion that held from the start is no more evidence in a replay than it was at first.
	s.plans.Replay = engine.ReplayStrict
	expect(t, s.run(t, servePage(t, page("Bump it", 1)+"Count 1").url, plan).Scenarios[0], report.Failed, "miss: verify", "already held")

	s.plans.ReadOnly = true
	blocked := strings.Replace(page("Bump it", 1), "hit('second'); n.textContent = 'Count 1'", "hit('second')", 1)
	expect(t, s.run(t, servePage(t, blocked).url, plan).Scenarios[0], report.Skipped, "read-only")
}

func TestARecordedSignInIsCheckedAndHealed(t *testing.T) {
	t.Parallel()
	shop := app.New()
	renamed := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path == "/login" {
			fmt.Fprint(w, `<!doctype html><form method=post><input name=user aria-label="User name"><input name=password type=password aria-label=Password><button>Sign in now</button></form>`)
		} else {
			shop.ServeHTTP(w, r)
		}
	})
	plan := fmt.Sprintf(namePlan, 1) + fmt.Sprintf(namePlan, 2)
	s := shopStand(t, honestShopper())
	plan = strings.ReplaceAll(plan, "is saved", "is saved still")
	s.run(t, serve(t, shop), plan)

	// The scenario that borrowed the sign-in can be replayed alone.
	s.plans = engine.Plans{Replay: engine.ReplayStrict, Shard: 2, Shards: 2}
	expectReplayed(t, s, s.run(t, serve(t, shop), plan))
	writes := len(shop.Writes())
	expect(t, s.run(t, serve(t, renamed), plan).Scenarios[0], report.Failed, `miss: sign in: .*"Sign in"`)
	if len(shop.Writes()) != writes || len(s.chat.Requests()) > 0 {
		t.Error(shop.Writes())
	}

	s.plans.Replay, s.plans.Update = engine.ReplayHeal, true
	expect(t, s.run(t, serve(t, renamed), plan).Scenarios[0], report.Passed, `\(healed, `, `\+ click button "Sign in now"`, "pilot: verdict")
	expectReplayed(t, s, s.run(t, serve(t, renamed), plan))
}

func TestWhatCannotBeReplayedSafelyIsNotRecorded(t *testing.T) {
	t.Parallel()
	site := servePage(t, counterPage+`<input type=password aria-label=PIN><div><button>Twin</button><button>Twin</button></div><input aria-label=Note>`)
	for first, want := range map[string]string{
		`type {"name": "PIN", "text": "from-a-knowledge-file"}`: `password .*\$\{env.NAME\}`,
		`click {"name": "Twin", "elementIndex": 2}`:             "do not single out",
		`type {"name": "Note", "text": "${site}"}`:              "read as a reference",
	} {
		s := &stand{actor: counterActor(first, bump)}
		expect(t, s.run(t, site.url, counterPlan).Scenarios[0], report.Passed, "not recorded: .*"+want)
		if s.recordings(t) != "" {
			t.Error(s.recordings(t))
		}
	}
}
