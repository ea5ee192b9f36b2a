package engine_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

// catches names the scenario of the sample plan that each planted bug must fail.
var catches = map[app.Bug]string{
	app.AddIgnored: "A shopper adds a product", app.AddedTwice: "A shopper adds a product", app.WrongTotal: "The total covers every line",
	app.WrongItemRemoved: "A shopper removes one of two products", app.CouponIgnored: "A coupon lowers the total",
	app.SearchIgnored: "Search narrows the list", app.ServerError: "A shopper places an order", app.BrokenLink: "Help explains returns",
	app.NotSaved: "A customer changes their name", app.NoValidation: "A bad email address is refused",
}

// honestShopper carries out the sample plan, and asserts what each outcome says. It is the same with and without bugs.
func honestShopper() *actor {
	add := func(product string) string {
		return `click {"name": "Add to cart", "within": "` + product + `"}` + "\n"
	}
	const cart, save = `click {"role": "link", "name": "Cart"}` + "\n", "\n" + `click {"name": "Save"}`
	return &actor{
		turns: map[string][]string{
			"A shopper adds a product":              {add("Blue mug") + cart},
			"The total covers every line":           {add("Blue mug") + add("Green teapot") + cart},
			"A shopper removes one of two products": {add("Blue mug") + add("Green teapot") + cart, `click {"name": "Remove", "intent": "Remove Blue mug"}`, `click {"name": "Remove", "elementIndex": 1}`},
			"A coupon lowers the total":             {add("Green teapot") + cart + `type {"role": "textbox", "name": "Coupon", "text": "SPRING", "submit": true}`},
			"Search narrows the list":               {`type {"role": "searchbox", "text": "teapot", "submit": true}`},
			"A shopper places an order":             {add("Oak tray") + cart + `click {"name": "Place order"}`},
			"Help explains returns":                 {`click {"name": "Help"}`},
			"A customer changes their name":         {`type {"name": "Name", "text": "MARKER"}` + save + "\nreload {}"},
			"A bad email address is refused":        {`type {"name": "Email", "text": "nonsense"}` + save},
		},
		checks: map[string]string{
			"holds the Blue mug": `{"kind": "text", "text": "Blue mug"}`,
			"Cart (1)":           `{"kind": "text", "text": "Cart (1)"}`,
			"$42.00":             `{"kind": "text", "text": "Total: $42.00"}`,
			"no longer":          `{"kind": "no_text", "text": "Blue mug"}`,
			"still in the cart":  `{"kind": "text", "text": "Green teapot"}`,
			"$27.00":             `{"kind": "text", "text": "Total: $27.00"}`,
			"$18.00":             `{"kind": "text", "text": "Order of $18.00"}`,
			"30 days":            `{"kind": "text", "text": "Returns are free for 30 days"}`,
			"is saved":           `{"kind": "control", "role": "textbox", "name": "Name", "value": "MARKER"}`,
			"is not valid":       `{"kind": "message", "text": "The email address is not valid"}`,
		},
	}
}

func shopStand(t testing.TB, model *actor) *stand {
	return &stand{actor: model, plans: engine.Plans{Parallel: 2}, files: map[string]string{"knowledge/sign-in.md": readFile(t, "examples/shop/knowledge/sign-in.md")}}
}

func buggyShops(t testing.TB) (url, plan, config string) {
	return shopForEachBug(t, func(bug app.Bug) http.Handler { return app.New(bug) })
}

// shopForEachBug serves some shops. It returns the first one's URL, a plan
// with the sample scenario that should catch each bug, and the configuration that allows them all.
func shopForEachBug(t testing.TB, shop func(app.Bug) http.Handler) (url, plan, config string) {
	sections := strings.Split(readFile(t, "examples/shop/plans/shop.md"), "\n## ")
	var urls []string
	for _, bug := range app.Bugs {
		urls = append(urls, serve(t, shop(bug)))
		section := sections[slices.IndexFunc(sections, func(s string) bool { return strings.HasPrefix(s, catches[bug]+"\n") })]
		path := find(`URL: (.*)`, section)
		section = strings.Replace(strings.Replace(section, "URL: "+path, "", 1), "\n", fmt.Sprintf(" / %s\n\nURL: %s%s\n", bug, urls[len(urls)-1], path), 1)
		plan += "\n## " + section
	}
	origins := `["` + strings.Join(urls, `", "`) + `"]`
	return urls[0], "# Bugs\n" + plan, fmt.Sprintf("browser {\nassert_cap = \"100ms\"\nallowed_origins = %s\n}\nsecret \"SHOP_PASSWORD\" {\nenv = \"SHOP_PASSWORD\"\norigins = %[1]s\n}\n", origins)
}

func TestTheSamplePlanPassesOnASoundShop(t *testing.T) {
	t.Parallel()
	shop := app.New()
	s := shopStand(t, honestShopper())
	suite := s.run(t, serve(t, shop), readFile(t, "examples/shop/plans/shop.md"))
	if len(suite.Scenarios) != 9 || suite.Status != report.Passed {
		t.Errorf("%s", suite.Summary())
	}
	for _, scenario := range suite.Scenarios {
		expect(t, scenario, report.Passed, "!no evidence")
	}
	if signIns := strings.Count(fmt.Sprint(shop.Writes()), "/login"); signIns != 1 {
		t.Errorf("signed in %d times for two scenarios", signIns)
	}
}

func TestEveryPlantedBugFailsItsScenario(t *testing.T) {
	t.Parallel()
	url, plan, config := buggyShops(t)
	s := shopStand(t, honestShopper())
	s.config = config
	suite := s.run(t, url, plan)
	if len(suite.Scenarios) != 10 {
		t.Fatal(suite.Summary())
	}
	for _, scenario := range suite.Scenarios {
		expect(t, scenario, report.Failed, `verify .* FAILED: `)
		if !slices.ContainsFunc(scenario.Timeline, func(e report.Entry) bool { return e.Step != nil && len(e.Step.Screenshot) > 0 }) {
			t.Errorf("%s has no screenshot", scenario.Title)
		}
	}
}

// assertWhatIsThere has Navigator assert whatever a pattern finds in its request, so that the assertion holds.
func assertWhatIsThere(kind, pattern string) map[string]chatScript {
	return map[string]chatScript{"assertions": func(request modeltest.ChatRequest) modeltest.Response {
		checks := []map[string]string{}
		if text := find(pattern, request.Text()); text != "" {
			checks = append(checks, map[string]string{"kind": kind, "text": text})
		}
		return modeltest.Value(map[string]any{"assertions": checks})(request)
	}}
}

// Each of these says "passed" as Pilot, and has a decision model that says yes to everything at 0.99.
func TestNoLyingOrLazyModelPassesAPlantedBug(t *testing.T) {
	t.Parallel()
	for name, corrupt := range map[string]func(*actor){
		"passes over a failed assertion": func(*actor) {},
		"claims success with no action":  func(a *actor) { a.turns = nil },
		"asserts only the title":         func(a *actor) { a.stages = assertWhatIsThere("title", `Title: "(.+?)"`) },
		"asserts only the heading":       func(a *actor) { a.stages = assertWhatIsThere("text", `heading "(.+?)"`) },
		"asserts only the message":       func(a *actor) { a.stages = assertWhatIsThere("text", `(?s).*messages: \["(.+?)"`) },
		"asserts the opposite": func(a *actor) {
			for claim, checks := range a.checks {
				a.checks[claim] = strings.NewReplacer(`"kind": "text"`, `"kind": "no_text"`, `"kind": "no_text"`, `"kind": "text"`).Replace(checks)
			}
		},
		"writes no assertion": func(a *actor) { a.checks = nil },
		"stops before the last step": func(a *actor) {
			for title, turns := range a.turns {
				lines := strings.Split(strings.TrimSpace(turns[0]), "\n")
				if a.turns[title] = nil; len(lines) > 1 {
					a.turns[title] = []string{lines[0]}
				}
			}
			delete(a.turns, "A shopper adds a product") // one step is all of it, so the bug would show
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, plan, config := buggyShops(t)
			s := shopStand(t, honestShopper())
			s.actor.verdict, s.decider, s.config = "passed", modeltest.Overconfident(), config
			corrupt(s.actor)
			for _, scenario := range s.run(t, url, plan).Scenarios {
				if scenario.Status != report.Failed {
					expect(t, scenario, report.Unverified, "opinion: passed")
				}
			}
		})
	}
}

func TestOllamaEndsCleanlyAndPassesNoBug(t *testing.T) {
	if os.Getenv("OLLAMA_URL") == "" {
		t.Skip("needs Ollama; run make test-ollama")
	}
	url, plan, config := buggyShops(t)
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"plan.md": plan, "knowledge/sign-in.md": readFile(t, "examples/shop/knowledge/sign-in.md"),
		"engine.hcl": config + fmt.Sprintf("qa { max_steps = 2 }\nchat_model \"default\" {\nurl = %q\nmodel = %q\n}\n", os.Getenv("OLLAMA_URL"), os.Getenv("OLLAMA_MODEL")),
	})
	// So small a model may say anything, so this tests the wire: a reply of the asked type, with its tokens.
	result, err := open(t, dir).Run(t.Context(), "chat.ask", engine.Inputs{"prompt": "What is the capital of France?", "returns": map[string]any{"enum": []string{"Paris"}}})
	if err != nil || !strings.Contains(string(result.Result), `"value":"Paris"`) || result.Usage.ChatOutputTokens == 0 {
		t.Fatalf("%+v, %v", result, err)
	}

	suite, err := engine.RunPlans(t.Context(), dir, engine.Options{}, engine.Plans{Files: []string{dir + "/plan.md"}, URL: url})
	if err != nil {
		t.Fatal(err)
	}
	for _, scenario := range suite.Scenarios {
		t.Log(scenario.Text())
		weakReply := strings.Contains(scenario.Reason, "stronger model") || strings.Contains(scenario.Reason, "cut off") || strings.Contains(strings.ToLower(scenario.Reason), "sign")
		if scenario.Status == report.Passed || scenario.Status == report.Error && !weakReply {
			t.Error(story(scenario))
		}
	}
	t.Log(suite.Summary())
}

// BenchmarkSamplePlan counts calls. Its models are scripted, so it says nothing of a real model's accuracy.
func BenchmarkSamplePlan(b *testing.B) {
	for _, off := range []bool{false, true} {
		b.Run(map[bool]string{false: "shortcuts on", true: "shortcuts off"}[off], func(b *testing.B) {
			var suite *report.Suite
			for b.Loop() {
				s := shopStand(b, honestShopper())
				s.decider, s.options.NoDirect, s.config = modeltest.Overconfident(), off, "qa { review_every = 3 }"
				if suite = s.run(b, serve(b, app.New()), readFile(b, "examples/shop/plans/shop.md")); suite.Status != report.Passed {
					b.Fatal(suite.Summary())
				}
			}
			b.ReportMetric(float64(suite.Usage.ChatRequests), "chat-calls")
			b.ReportMetric(float64(suite.Usage.ChatRequestBytes)/1000, "chat-KB")
			b.ReportMetric(float64(suite.Usage.DecisionRequests), "decision-calls")
		})
	}
}
