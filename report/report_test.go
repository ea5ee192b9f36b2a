package report_test

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/report"
)

// sample has every status and every kind of timeline entry.
func sample() *report.Suite {
	pick := interp.Decision{Name: "pick_element", Branch: interp.Approve, Model: new("small-judge"), Answers: map[string]interp.Answer{
		"element": {Question: "Which button adds the mug?", Label: `button "Add to cart" under Mug`, Probability: 0.97},
	}}
	review := interp.Decision{Name: "review", Branch: interp.Fallback, Reason: new(gate.BelowThreshold), Model: new("small-judge"), Answers: map[string]interp.Answer{
		"on_track": {Question: "The tester is making progress.", Probability: 0.6996},
	}}
	timeout := interp.Decision{Name: "reuse_claim", Branch: interp.Fallback, Reason: new(gate.Timeout), Detail: "no answer in 2 s"}
	wrongTotal := report.Assertion{Text: `expected text "Total: $24", found "Total: $12"`}
	suite := &report.Suite{
		URL: "http://shop.test/", Marker: "qa-7f3a", Started: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), Seconds: 12.34,
		Decisions: []interp.Decision{pick, review, timeout},
		Usage:     report.Usage{ChatRequests: 14, DecisionRequests: 6, ChatInputTokens: 9000, ChatOutputTokens: 700},
		Scenarios: []report.Scenario{
			{Title: "Sign in", Plan: "Account", File: "account.md", Line: 3, Status: report.Passed, Seconds: 1.5, Outcomes: []report.Outcome{
				{Text: "The account page opens", Status: report.Passed, Assertions: []report.Assertion{{Text: `heading "Account" is visible`, Passed: true}}},
			}},
			{Title: "Use a gift card", Plan: "Cart", File: "cart.md", Line: 5, Status: report.Skipped, Reason: "The shop has no gift cards."},
			{Title: "Change the password", Plan: "Account", File: "account.md", Line: 12, Status: report.Unverified, Reason: "An outcome has no evidence.", Seconds: 2, Outcomes: []report.Outcome{
				{Text: "The password is changed", Status: report.Unverified, Assertions: []report.Assertion{{Text: `title is "Shop"`, Passed: true, NoEvidence: "it held before the change"}}},
				{Text: "A mail is sent", Status: report.Unverified},
			}},
			{Title: "Empty the cart", Plan: "Cart", File: "cart.md", Line: 14, Status: report.Error, Reason: "The chat model did not answer."},
			{
				Title: "Add two mugs", Plan: "Cart", File: "cart.md", Line: 22, Status: report.Failed, Reason: "The total ignores the quantity.", Seconds: 4.25,
				Usage:    report.Usage{ChatRequests: 4, DecisionRequests: 1, ChatInputTokens: 3100, ChatOutputTokens: 210},
				Outcomes: []report.Outcome{{Text: "The total is $24", Status: report.Failed, Assertions: []report.Assertion{wrongTotal}}},
				Timeline: []report.Entry{
					{Seconds: 0.4, Decision: &pick},
					{Seconds: 0.9, Step: &report.Step{Role: "tester", Action: `click button "Add to cart"`, Result: "the cart opened\nit has 2 items", Opinion: "The cart looks tidy."}},
					{Seconds: 1.3, Decision: &review},
					{Seconds: 3.3, Decision: &timeout},
					{Seconds: 4.1, Step: &report.Step{
						Role: "navigator", Action: "verify the total", Failed: true, Assertions: []report.Assertion{wrongTotal},
						ConsoleErrors: []string{"TypeError: price is undefined"}, FailedRequests: []string{"GET /api/total 500"}, Screenshot: []byte("\x89PNG\xfb\xff"),
					}},
				},
			},
		},
	}
	suite.Conclude()
	return suite
}

const (
	markup  = `</title></style>]]><script>alert("x")</script><img src=x onerror='y'>&amp;`
	hostile = markup + "\x00\x1b]0;title\a\u009b2J\xff\xfe\uffff\r\rend"
)

// withText returns the sample with text in each string, however deep. Statuses stay as they are if asked.
func withText(text string, keepStatuses bool) *report.Suite {
	var fill func(reflect.Value)
	fill = func(value reflect.Value) {
		if !value.IsValid() || !value.CanSet() || keepStatuses && value.Type() == reflect.TypeFor[report.Status]() {
			return
		}
		switch value.Kind() {
		case reflect.String:
			value.SetString(text)
		case reflect.Pointer:
			fill(value.Elem())
		case reflect.Struct:
			for i := range value.NumField() {
				fill(value.Field(i))
			}
		case reflect.Slice:
			for i := range value.Len() {
				fill(value.Index(i))
			}
		case reflect.Map:
			value.Set(reflect.ValueOf(map[string]interp.Answer{text: {}, "other": {Question: text, Label: text}}))
		}
	}
	suite := sample()
	suite.Errors = []string{""}
	fill(reflect.ValueOf(suite).Elem())
	return suite
}

// written returns a report, which must be safe to print.
func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	isCommand := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if !utf8.ValidString(text.String()) || strings.ContainsFunc(text.String(), isCommand) {
		t.Fatalf("not safe to print: %q", text.String())
	}
	return text.String()
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// everyMix returns a suite for each set of statuses, allowances, errors and interruption.
func everyMix() []*report.Suite {
	var suites []*report.Suite
	for mix := range 1 << 10 {
		has := func(bit int) bool { return mix&(1<<bit) != 0 }
		suite := &report.Suite{Allow: report.Allow{Skipped: has(0), Unverified: has(1), Empty: has(2)}, Interrupted: has(3)}
		if has(4) {
			suite.Errors = []string{"teardown failed"}
		}
		for i, status := range []report.Status{report.Failed, report.Skipped, report.Error, report.Unverified, report.Passed} {
			if has(5 + i) {
				suite.Scenarios = append(suite.Scenarios, report.Scenario{File: "plan.md", Status: status})
			}
		}
		suite.Conclude()
		suites = append(suites, suite)
	}
	return suites
}

func TestConcludeInEveryMix(t *testing.T) {
	for _, suite := range everyMix() {
		has := func(status report.Status) bool {
			return slices.ContainsFunc(suite.Scenarios, func(s report.Scenario) bool { return s.Status == status })
		}
		want := report.Passed
		switch {
		case has(report.Failed):
			want = report.Failed
		case has(report.Error), suite.Interrupted, len(suite.Errors) > 0:
			want = report.Error
		case has(report.Unverified) && !suite.Allow.Unverified, len(suite.Scenarios) == 0 && !suite.Allow.Empty:
			want = report.Unverified
		case has(report.Skipped) && !suite.Allow.Skipped:
			want = report.Skipped
		}
		if suite.Status != want {
			t.Fatalf("want %s: %+v", want, suite)
		}
	}
}

func TestSummary(t *testing.T) {
	passed := []report.Scenario{{Status: report.Passed}}
	for want, suite := range map[string]*report.Suite{
		"failed: 1 passed, 1 failed, 1 error, 1 unverified, 1 skipped in 12.3 s; 14 chat requests, 6 decision requests": sample(),

		"passed: 1 passed in 3 min 0 s; 1 chat request":       {Scenarios: passed, Seconds: 179.7, Usage: report.Usage{ChatRequests: 1}},
		"error: 1 passed in 0.0 s; the run was interrupted":   {Scenarios: passed, Interrupted: true},
		"error: 1 passed in 0.0 s; 1 error outside scenarios": {Scenarios: passed, Errors: []string{hostile}},
		"unverified: no scenario was selected":                {},
		"passed: no scenario was selected":                    {Allow: report.Allow{Empty: true}},
	} {
		suite.Conclude()
		if got := suite.Summary(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestScenarioText(t *testing.T) {
	scenario := sample().Scenarios[2]
	scenario.Reason = "Two lines\r\n✓ passed: \x1b[2Jforged"
	const want = `UNVERIFIED Change the password (2.0 s)
  Two lines
    | ✓ passed: �[2Jforged
  ? unverified: The password is changed
      no evidence: it held before the change (title is "Shop")
  ? unverified: A mail is sent
      no assertion ran`
	if got := scenario.Text(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	for _, write := range []func(io.Writer) error{sample().WriteJUnit, sample().WriteHTML} {
		if err := write(writer); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	}
}
