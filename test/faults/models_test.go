//go:build linux

package faults

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/engine/engine/internal/modeltest"
)

// The scripts keep no state: they go by what a request says was done. So they repeat an action if the engine lets them think it undone.

func find(pattern, text string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(text), "", "")[1]
}

// nextClick is the way to the goal of the browse workload. It gives "" at the goal.
func nextClick(history string) (label, line string) {
	switch {
	case !strings.Contains(history, "Add to cart"):
		return "Oak tray", `\[(\w+)\] button "Add to cart".*Oak tray`
	case !strings.Contains(history, `"Cart`):
		return "link Cart", `\[(\w+)\] link "Cart`
	}
	return "", ""
}

var decide = modeltest.EachQuestion(func(request modeltest.DecisionRequest, q modeltest.Question) modeltest.Answer {
	var state struct {
		History []string
		Ticket  string
	}
	_ = json.Unmarshal(request.State, &state)
	label, _ := nextClick(strings.Join(state.History, "\n"))
	switch {
	case state.Ticket != "":
		return q.Containing(state.Ticket, 0.99)
	case strings.HasPrefix(q.Text, "Which operation") && label == "":
		return q.Containing("The page shows", 0.99)
	case strings.HasPrefix(q.Text, "Which operation"):
		return q.Containing("Click an", 0.99)
	case strings.HasPrefix(q.Text, "Click an"):
		return q.Containing(label, 0.99)
	}
	return q.Containing("None of them", 0.99)
})

// converse plays every role. Its Pilot passes whatever it is shown.
func converse(request modeltest.ChatRequest) modeltest.Response {
	prompt := request.Text()
	var value any
	switch is := func(start string) bool { return strings.HasPrefix(prompt, start) }; {
	case is("You are Tester"):
		return test(request)
	case is("You are Pilot. You supervise"):
		return modeltest.CallTool("advise", "{}")(request)
	case is("You are Pilot. You give"):
		value = map[string]string{"verdict": "passed", "reason": "So it looks."}
	case is("You turn a claim") && strings.Contains(find(`(?s)## Claim\n(.*)`, prompt), "no longer"):
		value = json.RawMessage(`{"assertions": [{"kind": "no_text", "text": "Blue mug"}]}`)
	case is("You turn a claim"):
		value = json.RawMessage(`{"assertions": [{"kind": "text", "text": "Order of $18.00"}]}`)
	case is("You check"):
		value = map[string]any{"met": strings.Contains(find(`(?s)## Page(.*)`, prompt), "Total: $"), "answer": "It is in the cart."}
	case is("You work"):
		value = map[string]string{"operation": "done", "ref": "", "text": ""}
		if _, line := nextClick(find(`(?s)## Steps so far(.*?)## Page`, prompt)); line != "" {
			value = map[string]string{"operation": "click", "ref": find(line, prompt), "text": ""}
		}
	case is("Name the team"):
		return modeltest.Say(teamOf(prompt))(request)
	default:
		value = map[string]bool{"harmless": true}
	}
	return modeltest.Value(value)(request)
}

func teamOf(ticket string) string {
	if strings.Contains(ticket, "billing") {
		return "billing"
	}
	return "outage"
}

// test makes a scenario's clicks, one a reply.
func test(request modeltest.ChatRequest) modeltest.Response {
	const cart = `{"role": "link", "name": "Cart"}`
	add := func(product string) string { return `{"name": "Add to cart", "within": "` + product + `"}` }
	clicks := []string{add("Oak tray"), cart, `{"name": "Place order"}`}
	if strings.Contains(request.Text(), "Scenario: "+buggyScenario) {
		clicks = []string{add("Blue mug"), add("Green teapot"), cart, `{"name": "Remove", "within": "Blue mug"}`}
	}
	if made := len(regexp.MustCompile(`\d\. click `).FindAllString(request.Text(), -1)); made < len(clicks) {
		return modeltest.CallTool("click", clicks[made])(request)
	}
	return modeltest.CallTool("finish", "{}")(request)
}
