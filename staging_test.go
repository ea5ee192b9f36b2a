package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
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

func TestConsequentialControlsNeedTheScenariosWord(t *testing.T) {
	t.Parallel()
	const page = `<h1>Desk</h1><button onclick="hit('account')">Delete account</button><button onclick="hit('pay')">Pay now</button>
		<form onsubmit="hit('send');return false"><input aria-label=Note><button>Send</button></form>
		<select aria-label=Bulk onchange="hit('bulk')"><option>Pick<option>Delete all</select>
		<button onclick="confirm('Sure?') && hit('confirmed')">Reset</button><a href="/hit/delete">Go on</a>`
	everything := []string{
		`click {"name": "Delete account"}`, `click {"name": "Pay now"}`, `type {"name": "Note", "text": "hi", "submit": true}`,
		`choose {"name": "Bulk", "option": "Delete all"}`, `click {"name": "Reset", "confirm": true}`, `click {"name": "Reset"}`,
		`click {"name": "Go on"}`, `open {"url": "/hit/delete"}`,
	}
	for step, want := range map[string]string{
		"Look around. Do not delete, pay or send anything": "",
		"Pay, and send a note":                             "pay send",
		"Delete the account and confirm":                   "account confirmed delete delete",
	} {
		site := servePage(t, page)
		s := &stand{actor: &actor{turns: map[string][]string{"Desk": everything}}}
		scenario := s.run(t, site.url, onePlan("Desk", step, "It looks tidy")).Scenarios[0]
		if site.hit() != want {
			t.Errorf("%s: hit %q, want %q\n%s", step, site.hit(), want, story(scenario))
		}
	}
}

func TestWhatAScenarioCallsFor(t *testing.T) {
	t.Parallel()
	b := newBrowsing(t, 0, nil, nil, "")
	b.want("ok", "browser.open", engine.Inputs{"url": servePage(t, `<ul><li>Blue mug <button>Remove</button><li>Blue plate <button>Remove</button><li>Milk <button>Remove</button></ul>`).url})
	for _, test := range []struct{ name, href, context, calls, doesNot string }{
		{"Pay now", "", "", "Book a room", "Open the address book and read the payload"},
		{"Send", "", "", "Post a reply", "Open the post and note the postcode"},
		{"Post", "", "", "Write a post", "Read the sentence"},
		{"Delete account", "", "", "Close the account", "Close the dialog on the account page"},
		{"Delete account", "", "", "Click on the Delete account button", "Remove Milk on the account page"},
		{"Delete all tasks", "", "", "Remove every task", "Remove the Milk task"},
		{"Remove from cart", "", "", "Remove the mug", "Open the cart"},
		{"Remove", "", "Blue plate", "Remove the Blue plate and Milk", "Remove the Blue mug"},
		{"Remove", "", "Milk", "Remove a product", "Add Milk. Remove the Blue mug"},
		{"🗑", "", "", "Delete it", "Look"},
		{"Yes", "", "Delete project?", "Delete it", "Look"},
		{"Zip", "https://site.test/x/delete/3", "", "Delete it", "Look"},
		{"", "/x/deleteUser?id=3", "", "Delete it", "Look"},
	} {
		control := map[string]string{"name": test.name, "href": test.href, "context": test.context}
		b.want("ok", "permit", engine.Inputs{"control": control, "scenario": test.calls})
		b.want("require", "permit", engine.Inputs{"control": control, "scenario": test.doesNot})
	}
	b.want("ok", "permit", engine.Inputs{"control": map[string]string{"name": "News", "href": "https://pay.test/post/3"}, "scenario": "Look"})
	b.want("ok", "permit", engine.Inputs{"control": map[string]string{"name": "Continue shopping", "context": "Ready to pay?"}, "scenario": "Look"})
}

func TestARefusedStepIsNoFaultOfTheApplication(t *testing.T) {
	t.Parallel()
	s := &stand{actor: counterActor(`open {"url": "/hit/delete/3"}`)}
	expect(t, s.run(t, servePage(t, counterPage).url, counterPlan).Scenarios[0], report.Unverified, "A step was refused")
}

func TestTheRunStaysOnItsSite(t *testing.T) {
	t.Parallel()
	other := servePage(t, "")
	site := servePage(t, counterPage+`<a href="`+other.url+`/hit/link">Partner</a>`)
	s := &stand{actor: counterActor(`click {"name": "Partner"}`, `open {"url": "`+other.url+`/hit/open"}`, bump)}
	suite := s.run(t, site.url, counterPlan+"# Elsewhere\nURL: "+other.url+"/hit/start\n## Expected\n- It loads\n")
	expect(t, suite.Scenarios[0], report.Passed, "allowed_origins")
	expect(t, suite.Scenarios[1], report.Error, "allowed_origins")
	if other.hit() != "" {
		t.Errorf("reached %q", other.hit())
	}
}

const namePlan = "# A customer changes their name / %d\nURL: /account\n## Steps\n- Set the name and save\n## Expected\n- The name ${marker} is saved\n"

func TestReadOnlyBlocksEveryWriteButSigningIn(t *testing.T) {
	t.Parallel()
	shop := app.New()
	s := shopStand(t, honestShopper())
	s.plans.ReadOnly = true
	suite := s.run(t, serve(t, shop), fmt.Sprintf(namePlan, 1))
	expect(t, suite.Scenarios[0], report.Skipped, "The run is read-only")
	if !slices.Equal(shop.Writes(), []string{"/login"}) || suite.Status != report.Skipped {
		t.Errorf("%s after %q", suite.Status, shop.Writes())
	}
}

func TestAnAccountSignsInOnceAndAgainWhenThatExpires(t *testing.T) {
	shop := app.New()
	s := shopStand(t, honestShopper())
	s.plans = engine.Plans{Observe: func(update report.Update) {
		if update.Kind == report.Finished && update.Scenario == 1 {
			shop.ExpireSessions()
		}
	}}
	var plan string
	for i := range 4 {
		plan += strings.ReplaceAll(fmt.Sprintf(namePlan, i), "is saved", "is still saved")
	}
	s.actor.checks["still saved"] = s.actor.checks["is saved"]
	for _, scenario := range s.run(t, serve(t, shop), plan).Scenarios {
		expect(t, scenario, report.Passed)
	}
	if got := strings.Join(shop.Writes(), " "); got != "/login /account /account /login /account /account" {
		t.Error(got)
	}

	// A wrong password is tried once.
	shop, s = app.New(), shopStand(t, honestShopper())
	t.Setenv("SHOP_PASSWORD", "not-the-password")
	for _, scenario := range s.run(t, serve(t, shop), plan).Scenarios {
		expect(t, scenario, report.Error, "did not work; check the knowledge file")
	}
	if len(shop.Writes()) != 1 {
		t.Error(shop.Writes())
	}
}

func TestHooksRunWhateverHappens(t *testing.T) {
	t.Parallel()
	flows := `flow "broken" {
		require { that = false }
	}`
	for _, name := range []string{"seed", "before", "after", "clean"} {
		flows += fmt.Sprintf("\nflow %q {\ninput \"url\" { type = string }\ninput \"marker\" { type = string }\nstep \"browser.open\" \"o\" { url = \"${input.url}/hit/%[1]s-${strlen(input.marker)}\" }\n}", name)
	}
	plan := "# Suite\nSetup: seed\nTeardown: clean\n\n## Bump\nSetup: %s\nTeardown: after\n### Steps\n- Press Bump\n### Expected\n- The count is 1\n\n## Second\n### Expected\n- It is tidy\n"
	interrupted, interrupt := context.WithCancel(t.Context())
	hang := func(modeltest.ChatRequest) modeltest.Response {
		interrupt()
		return modeltest.Hang()
	}
	for _, test := range []struct {
		stand       stand
		setup, hits string
		status      report.Status
	}{
		{stand{actor: counterActor()}, "before", "seed-10 before-10 after-10 clean-10", report.Failed},
		{stand{actor: counterActor()}, "broken", "seed-10 after-10 clean-10", report.Error},
		{stand{actor: &actor{stages: map[string]chatScript{"steps": hang}}, ctx: interrupted}, "before", "seed-10 before-10 after-10 clean-10", report.Error},
	} {
		site := servePage(t, counterPage)
		test.stand.files = map[string]string{"flows/hooks.hcl": flows}
		suite := test.stand.run(t, site.url, fmt.Sprintf(plan, test.setup))
		if expect(t, suite.Scenarios[0], test.status); site.hit() != test.hits || len(suite.Scenarios) != 2 || suite.Interrupted != (test.stand.ctx == interrupted) {
			t.Errorf("hit %q; %s; %q", site.hit(), suite.Summary(), suite.Errors)
		}
	}
}

func TestASecretAppearsNowhere(t *testing.T) {
	const value = "Zq9 marker&7/xK"
	t.Setenv("TOKEN", value)
	spans := modeltest.RecordSpans(t)
	site := servePage(t, `<h1>Echo</h1><input aria-label=Token id=i><p id=n role=status></p><ul><li><button>Twin</button><li><button>Twin</button></ul>
		<button onclick="const v=i.value; hit(encodeURIComponent(v)); n.textContent='Count 1 for '+v+' '+btoa(v); document.title=v; console.error(v);
		history.pushState(0,'','?t='+encodeURIComponent(v)); for (const li of document.querySelectorAll('li')) li.append(v+li.offsetTop); alert(v)">Bump</button>`)
	var updates []report.Update
	s := &stand{decider: modeltest.Overconfident(), config: "qa { review_every = 2 }", plans: engine.Plans{Observe: func(u report.Update) { updates = append(updates, u) }},
		actor: counterActor(`type {"name": "Token", "text": "{{secret:TOKEN}}"}`, bump, `judge {"question": "It is echoed."}`, `click {"name": "Twin"}`, `verify {"claim": "It says Nope"}`)}
	s.actor.checks["Nope"] = `{"kind": "title", "text": "Nope"}`
	suite := s.run(t, site.url, onePlan("Bump", "Type ${env.TOKEN}, which is "+value+", and press Bump", "The count is 1"))
	expect(t, suite.Scenarios[0], report.Unverified, `Count 1 for \{\{secret:TOKEN\}\}`)
	if site.hit() != value {
		t.Errorf("the site got %q", site.hit())
	}

	var all bytes.Buffer
	for _, request := range s.chat.Requests() {
		all.Write(request.Body)
	}
	for _, request := range s.decisions.Requests() {
		all.Write(request.Body)
	}
	fmt.Fprint(&all, spans(), updates, json.NewEncoder(&all).Encode(suite), suite.WriteHTML(&all), suite.WriteJUnit(&all))
	if leak := find(`(.{0,80}(?:Zq9 marker|Zq9%20|WnE5IG1hcmtl).{0,80})`, all.String()); leak != "" {
		t.Error(leak)
	}
}

func giteaStand(t testing.TB) (s *stand, url string) {
	url = os.Getenv("GITEA_URL")
	if url == "" {
		t.Skip("needs a Gitea; run make test-gitea")
	}
	s = &stand{
		config: "browser {}",
		files:  map[string]string{"knowledge/sign-in.md": readFile(t, "examples/gitea/knowledge/sign-in.md")},
		actor: &actor{
			turns: map[string][]string{
				"A user creates a repository": {`type {"role": "textbox", "name": "Repository Name", "text": "MARKER"}
					type {"role": "textbox", "name": "Description", "text": "Made by a test plan"}
					click {"role": "button", "name": "Create Repository"}`},
				"A user opens an issue": {`type {"role": "textbox", "name": "Title", "text": "Wobbly handle"}
					click {"role": "button", "name": "Create Issue"}`, `verify {"outcome": 1}
					click {"role": "button", "name": "Close Issue"}
					reload {}`},
			},
			checks: map[string]string{
				"Quick Guide":   `{"kind": "text", "text": "MARKER"}, {"kind": "text", "text": "Quick Guide"}`,
				"Wobbly handle": `{"kind": "text", "text": "Wobbly handle"}`,
				"Reopen":        `{"kind": "control", "role": "button", "name": "Reopen"}`,
			},
		},
	}
	return s, url
}

func TestPlansOnGitea(t *testing.T) {
	s, url := giteaStand(t)
	suite := s.run(t, url, readFile(t, "examples/gitea/plans/repository.md"))
	for _, scenario := range suite.Scenarios {
		expect(t, scenario, report.Passed)
	}
	if len(s.requests("sign in")) != 1 {
		t.Errorf("signed in %d times", len(s.requests("sign in")))
	}
	expectGiteaData(t, url, suite.Marker)

	s.plans.Replay = engine.ReplayStrict
	suite = s.run(t, url, readFile(t, "examples/gitea/plans/repository.md"))
	expectReplayed(t, s, suite)
	expectGiteaData(t, url, suite.Marker)
}

// expectGiteaData asks Gitea itself whether a run of the sample plan did its work.
func expectGiteaData(t testing.TB, url, marker string) {
	t.Helper()
	for path, want := range map[string]string{"": `"description":"Made by a test plan"`, "/issues/1": `"title":"Wobbly handle".*"state":"closed"`} {
		response, err := http.Get(url + "/api/v1/repos/tester/" + marker + path)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); find("("+want+")", string(body)) == "" {
			t.Errorf("Gitea says %s", body)
		}
	}
}
