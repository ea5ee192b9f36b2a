package report_test

import (
	"encoding/xml"
	"fmt"
	"slices"
	"testing"

	"github.com/engine/engine/report"
)

// element is any element of a JUnit document.
type element struct {
	XMLName  xml.Name
	Name     string    `xml:"name,attr"`
	Type     string    `xml:"type,attr"`
	Message  string    `xml:"message,attr"`
	Time     string    `xml:"time,attr"`
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Skipped  int       `xml:"skipped,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) find(tag string) []element {
	if e.XMLName.Local == tag {
		return []element{e}
	}
	var found []element
	for _, child := range e.Children {
		found = append(found, child.find(tag)...)
	}
	return found
}

// junit parses a suite's report, whose counts must match its elements.
func junit(t *testing.T, suite *report.Suite) element {
	t.Helper()
	var document element
	if err := xml.Unmarshal([]byte(written(t, suite.WriteJUnit)), &document); err != nil {
		t.Fatal(err)
	}
	for _, group := range append(document.find("testsuite"), document) {
		for tag, count := range map[string]int{"testcase": group.Tests, "failure": group.Failures, "error": group.Errors, "skipped": group.Skipped} {
			if found := len(group.find(tag)); found != count {
				t.Fatalf("%s counts %d of <%s> and has %d", group.Name, count, tag, found)
			}
		}
	}
	return document
}

func TestJUnitIsGreenOnlyIfTheSuitePassed(t *testing.T) {
	for _, suite := range everyMix() {
		document := junit(t, suite)
		if green := document.Failures+document.Errors == 0; green != (suite.Status == report.Passed) || document.Tests == 0 {
			t.Fatalf("%+v\ngave %+v", suite, document)
		}
	}
}

func TestJUnitCases(t *testing.T) {
	allowed := sample()
	allowed.Allow = report.Allow{Skipped: true, Unverified: true}
	allowed.Scenarios = allowed.Scenarios[1:3]
	for name, test := range map[string]struct {
		suite *report.Suite
		want  []string
	}{
		"every status": {sample(), []string{
			"Account/Sign in: system-out ", "Account/Change the password: failure unverified",
			"Cart/Use a gift card: failure skipped", "Cart/Empty the cart: error error", "Cart/Add two mugs: failure failed",
		}},
		"allowed":       {allowed, []string{"Cart/Use a gift card: skipped ", "Account/Change the password: skipped "}},
		"allowed empty": {&report.Suite{Allow: report.Allow{Empty: true}}, []string{"engine qa/scenario selection: skipped "}},
		"outside scenarios": {&report.Suite{Errors: []string{"teardown failed"}, Interrupted: true}, []string{
			"engine qa/scenario selection: failure empty", "engine qa/error 1 outside scenarios: error error", "engine qa/interruption: error interrupted",
		}},
		"no status or plan title": {&report.Suite{Scenarios: []report.Scenario{{File: "a.md", Title: "A"}}}, []string{"a.md/A: error "}},
	} {
		var got []string
		for _, group := range junit(t, test.suite).Children {
			for _, testCase := range group.Children {
				got = append(got, fmt.Sprintf("%s/%s: %s %s", group.Name, testCase.Name, testCase.Children[0].XMLName.Local, testCase.Children[0].Type))
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, test.want)
		}
	}
}

func TestJUnitKeepsPlansWithOneTitleApart(t *testing.T) {
	document := junit(t, &report.Suite{Seconds: 1e-7, Scenarios: []report.Scenario{
		{Plan: "Cart", File: "a.md", Seconds: 1}, {Plan: "Cart", File: "b.md"}, {Plan: "Cart", File: "a.md", Seconds: 0.5},
	}})
	if len(document.Children) != 2 || document.Children[0].Time != "1.500" || document.Time != "0.000" {
		t.Errorf("got %+v", document)
	}
}

func TestJUnitFailureHasOutcomesAndSteps(t *testing.T) {
	failure := junit(t, sample()).find("failure")[2]
	wantAll(t, failure.Message, "The total ignores the quantity.")
	wantAll(t, failure.Text,
		"✗ failed: The total is $24\n      failed: expected text", `0.9 s tester: click button "Add to cart"`, "it has 2 items",
		"opinion: The cart looks tidy.", "console error: TypeError", "failed request: GET /api/total 500",
		"decision review: fallback", "undecided (0.6996)", "reason: below_threshold", "model: small-judge", "no answer in 2 s")
}

func TestJUnitKeepsHostileTextAsText(t *testing.T) {
	for _, keepStatuses := range []bool{true, false} {
		document := junit(t, withText(hostile, keepStatuses))
		if document.Tests != 6 || len(document.find("script")) > 0 {
			t.Fatalf("got %+v", document)
		}
		testCase := document.find("testcase")[4]
		wantAll(t, testCase.Name, markup, "end")
		wantAll(t, testCase.Children[0].Message, markup, "end")
		wantAll(t, testCase.Children[0].Text, markup, "end")
	}
}
