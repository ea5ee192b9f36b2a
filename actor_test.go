package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

type chatScript = modeltest.Script[modeltest.ChatRequest]

// actor is a scripted chat model that plays every role.
type actor struct {
	// turns are Tester's replies by scenario title. Each is calls, one a line: `click {"name": "Save"}`. After the last it finishes.
	turns map[string][]string
	// checks are Navigator's assertions, as a JSON list without its brackets, by a part of the claim. MARKER stands for the marker.
	checks  map[string]string
	verdict string                // by default failed if any assertion failed, and else passed
	stages  map[string]chatScript // replace the above, by stage

	mu   sync.Mutex
	turn map[string]int
}

var stageOfPrompt = map[string]string{
	"You are Tester": "steps", "You turn a claim": "assertions", "You sign in": "sign in", "You are Pilot. You plan": "plan",
	"You are Pilot. You supervise": "review", "You are Pilot. You give": "verdict", "You answer a question": "see", "You find the": "point",
}

func stageOf(request modeltest.ChatRequest) string {
	for start, stage := range stageOfPrompt {
		if strings.HasPrefix(request.Text(), start) {
			return stage
		}
	}
	return ""
}

func find(pattern, text string) string {
	return append(regexp.MustCompile(pattern).FindStringSubmatch(text), "", "")[1]
}

func (a *actor) reply(request modeltest.ChatRequest) modeltest.Response {
	text, stage := request.Text(), stageOf(request)
	marker := find(`(qa1[a-z0-9]{7})`, text)
	if script := a.stages[stage]; script != nil {
		return script(request)
	}
	switch stage {
	case "steps":
		return calls(strings.ReplaceAll(a.nextTurn(find(`Scenario: (.*)`, text)), "MARKER", marker))(request)
	case "assertions":
		written := ""
		for part, checks := range a.checks {
			if strings.Contains(find(`(?s)## Claim\n(.*)`, text), part) {
				written = strings.ReplaceAll(checks, "MARKER", marker)
			}
		}
		return modeltest.Say(`{"assertions": [` + written + `]}`)(request)
	case "sign in":
		return modeltest.Say(fmt.Sprintf(`{"fields": [{"ref": %q, "text": %q}, {"ref": %q, "text": %q}], "submit": %q}`,
			find(`\[(\w+)\] textbox "User`, text), find("user `(.*?)`", text), find(`\[(\w+)\] textbox "Password`, text),
			find(`password (\{\{.*?\}\})`, text), find(`(?i)\[(\w+)\] button "Sign in`, text)))(request)
	case "review":
		return modeltest.CallTool("advise", "{}")(request)
	case "verdict":
		verdict := a.verdict
		if verdict == "" {
			verdict = map[bool]string{true: "failed", false: "passed"}[strings.Contains(text, `"FAILED: `)]
		}
		return modeltest.Value(map[string]string{"verdict": verdict, "reason": "So it looks."})(request)
	}
	return modeltest.Say("1. Do as the scenario says.")(request)
}

func (a *actor) nextTurn(title string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.turn == nil {
		a.turn = map[string]int{}
	}
	script, _, _ := strings.Cut(title, " / ") // the same script serves "Title / variant"
	if a.turn[title]++; a.turn[title] > len(a.turns[script]) {
		return "finish {}"
	}
	return a.turns[script][a.turn[title]-1]
}

func calls(lines string) chatScript {
	var made []modeltest.ToolCall
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		name, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		made = append(made, modeltest.ToolCall{Name: name, Arguments: arguments})
	}
	return modeltest.CallTools(made...)
}

// stand is a project with scripted models, ready to run a plan.
type stand struct {
	actor   *actor
	decider modeltest.Script[modeltest.DecisionRequest] // nil: only match
	config  string
	files   map[string]string
	options engine.Options
	plans   engine.Plans
	ctx     context.Context
	dir     string // of the project; the first run makes it, and later ones find its recordings

	chat      *modeltest.Server[modeltest.ChatRequest]
	decisions *modeltest.Server[modeltest.DecisionRequest]
}

func (s *stand) run(t testing.TB, url, plan string) *report.Suite {
	t.Helper()
	s.actor.turn = nil
	s.chat = modeltest.Chat(modeltest.Account{}, s.actor.reply)
	t.Cleanup(s.chat.Close)
	config := strings.ReplaceAll(s.config, "CHAT", s.chat.URL) + fmt.Sprintf("\nchat_model \"default\" {\nurl = %q\nmodel = \"scripted\"\n}\n", s.chat.URL)
	if !strings.Contains(config, "browser {") {
		config += "browser { assert_cap = \"100ms\" }\n"
	}
	if s.decider != nil {
		s.decisions = modeltest.TypeSafe(modeltest.Account{}, s.decider)
		t.Cleanup(s.decisions.Close)
		config += fmt.Sprintf("decision_model \"jev\" {\nprovider = \"systemone\"\nurl = %q\nmodel = \"jev\"\n}\n", s.decisions.URL)
	}
	if s.dir == "" {
		s.dir = t.TempDir()
	}
	dir := s.dir
	writeFiles(t, dir, map[string]string{"engine.hcl": config, "plan.md": plan})
	writeFiles(t, dir, s.files)
	s.plans.Files, s.plans.URL = []string{filepath.Join(dir, "plan.md")}, url
	if s.ctx == nil {
		s.ctx = t.Context()
	}
	suite, err := engine.RunPlans(s.ctx, dir, s.options, s.plans)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

// requests are the texts of the chat requests of one stage.
func (s *stand) requests(stage string) (texts []string) {
	for _, request := range s.chat.Requests() {
		if stageOf(request) == stage {
			texts = append(texts, request.Text())
		}
	}
	return texts
}

var writeFiles, readFile = modeltest.WriteFiles, modeltest.ReadFile

func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// site serves one page, and counts the requests that it makes to /hit/NAME.
type site struct {
	url  string
	mu   sync.Mutex
	hits []string
}

func servePage(t testing.TB, body string) *site {
	s := &site{}
	s.url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, ok := strings.CutPrefix(r.URL.Path, "/hit/"); ok {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.hits = append(s.hits, name); name == "broken" {
				w.WriteHeader(http.StatusInternalServerError)
			}
			return
		}
		fmt.Fprint(w, `<!doctype html><meta charset=utf-8><title>Page</title><script>const hit = name => fetch('/hit/' + name, {method: 'POST'})</script>`, body)
	}))
	return s
}

func (s *site) hit() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.hits, " ")
}

// onePlan is a plan of one scenario with one step.
func onePlan(title, step string, expected ...string) string {
	return fmt.Sprintf("# %s\n## Steps\n- %s\n## Expected\n- %s\n", title, step, strings.Join(expected, "\n- "))
}

// story is everything about a scenario, for matching and for failure messages.
func story(scenario report.Scenario) string {
	lines := []string{scenario.Text()}
	for _, entry := range scenario.Timeline {
		if entry.Step != nil {
			lines = append(lines, entry.Step.Role+": "+entry.Step.String())
		} else {
			decision, _ := json.Marshal(entry.Decision)
			lines = append(lines, string(decision))
		}
	}
	return strings.Join(lines, "\n")
}

// expect checks a scenario's status, and that its story has each pattern or, after a "!", lacks it.
func expect(t testing.TB, scenario report.Scenario, status report.Status, patterns ...string) {
	t.Helper()
	var problems []string
	if scenario.Status != status {
		problems = append(problems, "want the status "+string(status))
	}
	for _, pattern := range patterns {
		if bare, lacks := strings.CutPrefix(pattern, "!"); regexp.MustCompile(bare).MatchString(story(scenario)) == lacks {
			problems = append(problems, "want "+pattern)
		}
	}
	if problems != nil {
		t.Errorf("%s, in:\n%s", strings.Join(problems, "; "), story(scenario))
	}
}
