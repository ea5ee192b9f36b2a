package suite

import (
	"slices"

	"github.com/engine/engine/internal/playwright"
	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

// Files lists the plans' files, whatever is selected.
func (w *Work) Files() []string { return w.files }

// Unselected gives the titles that the run leaves out of each file of which it runs a part.
func (w *Work) Unselected() map[string][]string {
	titles := map[string][]string{}
	for _, p := range w.plans {
		titles[p.File] = w.left[p.File]
	}
	return titles
}

// Tests gives the scenarios of the finished run as tests. Only one that passed gives a test that passes.
func (r *Runner) Tests() (tests []playwright.Test) {
	for _, p := range r.work.plans {
		for _, s := range p.Scenarios {
			result, take, run := r.report.Scenarios[len(tests)], r.takes[len(tests)], r.work.references(s)
			test := playwright.Test{Plan: p.File, Title: run.Refer(result.Title), URL: run.Refer(r.expand(s.URL)), Recording: take.Recording}
			if run.Site != secret.Origin(r.work.Site) { // BASE_URL does not move another site
				other := recording.Run{Marker: recording.Marker, Site: run.Site}
				test.URL, test.Recording = other.Fill(test.URL), test.Recording.Rewritten(other.Fill)
			}
			for _, outcome := range s.Expected {
				test.Expected = append(test.Expected, run.Refer(r.expand(outcome)))
			}
			for _, hook := range slices.Concat(p.Setup, s.Setup, s.Teardown, p.Teardown) {
				test.Hooks = append(test.Hooks, hook.Flow)
			}
			test.Fails, test.Unsettled = caveats(result, take)
			if take.Unfit != "" {
				test.Recording = recording.Recording{}
			}
			tests = append(tests, test)
		}
	}
	return tests
}

func caveats(result report.Scenario, take Take) (fails, unsettled string) {
	switch {
	case result.Status == qa.Failed && (take.Unfit != "" || !take.ShowsBug):
		return "The scenario failed in a way that this test cannot assert. Export it again once it passes. " + result.Reason, ""
	case result.Status != qa.Passed && result.Status != qa.Failed:
		return "", "The scenario ended as " + string(result.Status) + ". " + result.Reason
	case take.Unfit != "":
		return "", "The scenario cannot be exported: " + take.Unfit + "."
	}
	return "", ""
}
