package report_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/engine/engine/report"
)

func page(t *testing.T, suite *report.Suite) *html.Node {
	t.Helper()
	document, err := html.Parse(strings.NewReader(written(t, suite.WriteHTML)))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func tagged(root *html.Node, tag string) []*html.Node {
	return slices.DeleteFunc(slices.Collect(root.Descendants()), func(node *html.Node) bool {
		return node.Type != html.ElementNode || node.Data != tag
	})
}

func attribute(node *html.Node, name string) (string, bool) {
	for _, attribute := range node.Attr {
		if attribute.Key == name {
			return attribute.Val, true
		}
	}
	return "", false
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// structure lists the elements with the names of their attributes.
func structure(root *html.Node) []string {
	var names []string
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			names = append(names, node.Data)
		}
		for _, attribute := range node.Attr {
			names = append(names, "@"+attribute.Key)
		}
	}
	return names
}

func TestHTMLHeader(t *testing.T) {
	header := func(suite *report.Suite) string { return textOf(tagged(page(t, suite), "header")[0]) }
	suite := sample()
	suite.Allow.Skipped = true
	wantAll(t, header(suite), "Test run: failed", "1 passed ✗ 1 failed", "1 unverified » 1 skipped (allowed)", "http://shop.test/", "qa-7f3a",
		"12.3 s from 2026-03-04 05:06:07 UTC", "14 chat requests, 6 decision requests", "9000 input tokens, 700 output tokens", "1 of 3")
	wantAll(t, header(&report.Suite{Interrupted: true, Errors: []string{"teardown failed"}}),
		"No scenario was selected.", "The run was interrupted.", "teardown failed")
}

func TestHTMLOpensWhatDidNotPassAndPutsItFirst(t *testing.T) {
	suite := sample()
	var got []string
	for _, scenario := range tagged(page(t, suite), "details") {
		if _, open := attribute(scenario, "open"); open {
			got = append(got, textOf(tagged(scenario, "summary")[0]))
		} else {
			got = append(got, "folded "+textOf(tagged(scenario, "h2")[0]))
		}
	}
	want := []string{"✗ failed Add two mugs 4.2 s", "! error Empty the cart 0.0 s", "? unverified Change the password 2.0 s", "» skipped Use a gift card 0.0 s", "folded Sign in"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if suite.Scenarios[0].Title != "Sign in" {
		t.Error("writing the page reordered the suite")
	}
}

func TestHTMLShowsEvidenceAndTimeline(t *testing.T) {
	scenarios := tagged(page(t, sample()), "details")
	wantAll(t, textOf(scenarios[0]), "The total ignores the quantity.", "cart.md:22", "4 chat requests, 1 decision request", "3100 input tokens",
		"The total is $24 ✗ failed: expected text", `tester click button "Add to cart" the cart opened`, "Opinion, not evidence: The cart looks tidy.",
		"verify the total step failed", "Console error: TypeError", "Failed request: GET /api/total 500",
		`pick_element → approve · model small-judge Which button adds the mug? button "Add to cart" under Mug 0.97`,
		"review → fallback (below_threshold)", "undecided 0.6996", "(timeout) · no model answered no answer in 2 s")
	wantAll(t, textOf(scenarios[2]), "The password is changed ? no evidence: it held before the change", "No assertion ran.")
	wantAll(t, textOf(scenarios[4]), `The account page opens ✓ passed: heading "Account" is visible`)
}

func TestHTMLIsSelfContained(t *testing.T) {
	document := page(t, sample())
	policy, _ := attribute(tagged(document, "meta")[1], "content")
	wantAll(t, policy, "default-src 'none'")
	wantAll(t, textOf(tagged(document, "style")[0]), "prefers-color-scheme: dark")
	var loaded []string
	for node := range document.Descendants() {
		for _, name := range []string{"src", "href"} {
			if address, ok := attribute(node, name); ok {
				loaded = append(loaded, address)
			}
		}
	}
	if !slices.Equal(loaded, []string{"data:image/png;base64,iVBOR/v/"}) || len(tagged(document, "script")) > 0 {
		t.Errorf("the page has a script or loads %q", loaded)
	}
}

func TestHTMLKeepsHostileTextAsText(t *testing.T) {
	const harmless = "harmless"
	for _, keepStatuses := range []bool{true, false} {
		got, want := page(t, withText(hostile, keepStatuses)), page(t, withText(harmless, keepStatuses))
		if !slices.Equal(structure(got), structure(want)) {
			t.Errorf("got  %q\nwant %q", structure(got), structure(want))
		}
		if got, want := strings.Count(textOf(got), markup), strings.Count(textOf(want), harmless); got != want {
			t.Errorf("the text shows %d times, want %d", got, want)
		}
	}
}
