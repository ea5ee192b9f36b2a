//go:build linux

package faults

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

// workload is a user's commands, and the checks on what they report.
type workload struct {
	name    string
	without []target
	run     func(*world)
}

func (w workload) meets(t target) bool { return !slices.Contains(w.without, t) }

var workloads = []workload{
	{"qa", []target{background}, runPlan},
	{"batch", []target{browser, renderer, background}, runBatch},
	{"prima", []target{decider, chatter}, runPrima},
	{"browse", nil, runBrowse},
}

const buggyScenario = "A shopper removes one of two products"

const plan = `# Shop
## A shopper places an order
### Steps
- Add the Oak tray to the cart, open the cart and place the order
### Expected
- The orders list has an order of $18.00

## ` + buggyScenario + `
### Steps
- Add the Blue mug and the Green teapot to the cart, open the cart and remove the Blue mug
### Expected
- The Blue mug is no longer in the cart
`

func runPlan(w *world) {
	w.write("plan.md", plan)
	got := w.engine("qa", "plan.md", "--url", w.site, "--json", "--junit", "junit.xml", "--html", "report.html")
	if w.exits(got, failed); got.code == killed {
		return
	}
	var suite report.Suite
	if err := json.Unmarshal([]byte(got.stdout), &suite); err != nil || len(suite.Scenarios) != 2 {
		w.Fatalf("the report has %d scenarios: %v", len(suite.Scenarios), err)
	}
	for i, usual := range []report.Status{report.Passed, report.Failed} {
		if s := suite.Scenarios[i]; s.Status != usual && (s.Status != report.Error || !w.harmed()) {
			w.Errorf("want %s: %s", usual, s.Text())
		}
	}
	if suite.Scenarios[0].Status == report.Passed && w.timesWritten("/checkout") == 0 {
		w.Error("it passed with no order")
	}
	for _, name := range []string{"junit.xml", "report.html"} {
		if _, err := os.Stat(w.path(projectFolder, name)); err != nil && !strings.Contains(got.stderr, "a report was not written") {
			w.Errorf("%s is missing, and nothing says so", name)
		}
	}
}

const routeFlow = `
flow "route" {
  input "id" { type = string }
  input "ticket" { type = string }
  step "decision.team" "team" { ticket = input.ticket }
  step "probe.look" "before" {}
  step "http.request" "post" {
    url    = "SITE/route"
    method = "POST"
    form   = { id = input.id, team = step.team }
  }
  step "probe.look" "after" {}
  result = step.team
}
decision "team" {
  input "ticket" { type = string }
  state = { ticket = input.ticket }
  choice "team" {
    question = "Which team?"
    options  = ["billing", "outage"]
  }
  approve { result = answer.team.value }
  fallback {
    step "chat.ask" "ask" { prompt = "Name the team for ${input.ticket}" }
    result = step.ask.text
  }
}`

func runBatch(w *world) {
	const rows = 30
	// The decision model knows the first of these, and the second goes to the chat model. The notes make the output span several pages of a disk.
	ticket := func(id int) string { return []string{"billing", "it is down"}[id%2] }
	post := func(id int) string { return fmt.Sprintf("/route id=%d&team=%s", id, teamOf(ticket(id))) }
	if _, err := os.Stat(w.path(projectFolder, "rows.csv")); err != nil {
		table := "id,ticket,note\n"
		for id := range rows {
			table += fmt.Sprintf("%d,%s,%s\n", id, ticket(id), strings.Repeat("n", 600))
		}
		w.write("rows.csv", table)
		w.write("flows/route.hcl", strings.Replace(routeFlow, "SITE", w.site, 1))
		w.write("engine.hcl", modeltest.ReadFile(w, w.path(projectFolder, "engine.hcl"))+fmt.Sprintf("plugin \"probe\" {\npath = %q\nsilence = \"15s\"\n}\n", filepath.Join(w.Binaries, "probe")))
		w.exits(w.engine("plugins", "install", "probe"), ok)
	}
	batch := []string{"run", "route", "--inputs", "rows.csv", "--output", "out.csv", "--parallel", "2"}
	first := w.engine(batch...)
	w.exits(first, ok)
	w.mend()
	resumed := w.engine(append(batch, "--resume")...)
	w.exits(resumed, ok)
	inFlight := strings.Split(find(`run again: (.*)`, resumed.stderr), ", ")

	results, err := csv.NewReader(strings.NewReader(modeltest.ReadFile(w, w.path(projectFolder, "out.csv")))).ReadAll()
	if err != nil || len(results) != 1+rows {
		w.Fatalf("the output has %d lines: %v", len(results), err)
	}
	for id, result := range results[1:] {
		line, status, team := result[0], result[4], result[5]
		if slices.Contains(inFlight, line) { // the user was told
			w.excuse(post(id))
		}
		if status == "ok" && (team != teamOf(ticket(id)) || w.timesWritten(post(id)) == 0) || status != "ok" && (status != "error" || first.code == ok || resumed.code == ok) {
			w.Errorf("line %s is %s with %q, after %d posts", line, status, team, w.timesWritten(post(id)))
		}
	}
	w.exits(w.engine("decisions"), ok)
}

const addTray = "/cart/add product=Oak+tray"

func runPrima(w *world) {
	for _, step := range []struct {
		args  []string
		write string
	}{
		{[]string{"go", w.site}, ""},
		{[]string{"click", "Add to cart", "--within", "Oak tray"}, addTray},
		{[]string{"go", "/cart"}, ""},
		{[]string{"do", `type "SPRING" into Coupon`, "click Apply coupon"}, "/cart/coupon code=SPRING"},
		{[]string{"screenshot"}, ""},
	} {
		if !w.exits(w.engine(append([]string{"prima"}, step.args...)...), ok) {
			break
		}
		if step.write != "" && w.timesWritten(step.write) == 0 {
			w.Errorf("it succeeded without %s", step.write)
		}
		w.event("")
	}
	w.checkNoFalseAbsence()
	w.exits(w.engine("prima", "report"), ok)
}

// checkNoFalseAbsence asserts what is false on every page of the shop, and true in the empty tab of a new browser.
func (w *world) checkNoFalseAbsence() {
	w.exits(w.engine("prima", "assert", "no_text", "Cart"), failed)
}

func runBrowse(w *world) {
	if w.exits(w.engine("browse", "put the Oak tray into the cart, and show the cart", "--url", w.site), ok) && w.timesWritten(addTray) == 0 {
		w.Error("it succeeded with an empty cart")
	}
	w.checkNoFalseAbsence()
}
