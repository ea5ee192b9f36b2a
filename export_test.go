package engine_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/report"
)

// A gallery has a step of every kind, and texts that would be code if they were pasted in.
const (
	galleryText = "*/ `${process.exit(3)}` \\ \"'); \u2028 # é: [x]"
	galleryPage = `<h1>Gallery</h1><p id=log>Log:</p><script>const note = text => log.append(' ' + text)</script>
		<input aria-label='Note "a" (b)' onkeydown="event.key == 'Escape' && note(this.value)">
		<select aria-label=Size onchange="note(this.value)"><option>Small<option>Large</select>
		<button onmouseenter="note('hovered')">Peek</button><button onclick="confirm('Sure?') && note('confirmed')">Reset</button>
		<label><input type=checkbox> Gift</label><span style="cursor:pointer" onclick="alert('Thank you kindly')">Greet</span>
		<input type=file aria-label=Photo onchange="note(this.files[0].name)"><a href="/other" target=_blank>Other</a>
		<ul><li>Order 2 <button onclick="this.after(' shipped')">Ship</button><li>Order 25 <button>Ship</button></ul>`
)

func galleryStand() (s *stand, plan string) {
	typed := strconv.Quote(galleryText)
	steps := modeltest.InTurn(calls(`open {"url": "/gallery/7"}
		open {"url": "/elsewhere"}
		back {}
		reload {}
		scroll {"direction": "down"}
		type {"name": "Note", "text": `+typed+`}
		press {"key": "escape"}
		choose {"name": "Size", "option": "Large"}
		hover {"name": "Peek"}
		click {"name": "Reset", "confirm": true}`), func(request modeltest.ChatRequest) modeltest.Response {
		return calls(`upload {"ref": "` + find(`"Photo".*?\[(?:ref=)?(\w+)\]`, request.Text()) + `", "files": ["photo.txt"]}
			click {"name": "Gift"}
			click {"name": "Greet"}
			verify {"outcome": 3}
			click {"name": "Ship", "within": "Order 2"}
			click {"name": "Other"}
			verify {"outcome": 7}
			switch_tab {"id": "t1"}
			finish {}`)(request)
	})
	plan = onePlan("Gallery `${1}` \"*/", "Use everything, and confirm", "The log has Large, hovered, confirmed and photo.txt", "Gift is checked",
		"A message says thank you", "Order 2 is shipped", "Order 25 is still not shipped", "There are still 2 Ship buttons", "The other page opens", "The Size field holds Large")
	return &stand{
		config: "browser {\nassert_cap = \"100ms\"\nupload_dir = \"files\"\n}\n", files: map[string]string{"files/photo.txt": "x"},
		actor: &actor{
			stages: map[string]chatScript{"steps": steps},
			checks: map[string]string{
				"The log":   `{"kind": "text", "text": "Large hovered confirmed photo.txt"}, {"kind": "text", "text": ` + typed + `}`,
				"Gift":      `{"kind": "control", "role": "checkbox", "name": "Gift", "state": "checked"}`,
				"thank you": `{"kind": "message", "text": "Thank you"}`,
				"Order 2 ":  `{"kind": "text", "text": "shipped", "within": "Order 2"}`,
				"Order 25":  `{"kind": "no_text", "text": "shipped", "within": "Order 25"}`,
				"2 Ship":    `{"kind": "count", "role": "button", "name": "Ship", "count": 2}`,
				"other":     `{"kind": "url", "text": "/other"}, {"kind": "title", "text": "page"}`,
				"Size":      `{"kind": "control", "name": "Size", "value": "Large"}`,
			},
		},
	}, plan
}

func TestEveryKindOfStepIsReplayed(t *testing.T) {
	t.Parallel()
	s, plan := galleryStand()
	expect(t, s.run(t, servePage(t, galleryPage).url, plan).Scenarios[0], report.Passed, "recorded in", "!FAILED")
	s.plans.Replay = engine.ReplayStrict
	expectReplayed(t, s, s.run(t, servePage(t, galleryPage).url, plan))
}

// exportDir makes a folder in which Playwright can run.
func exportDir(t testing.TB) string {
	modules := os.Getenv("PLAYWRIGHT_MODULES")
	if modules == "" {
		t.Skip("needs Playwright; run make test-playwright")
	}
	dir := t.TempDir()
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return dir
}

// playwrightRun is a part of Playwright's JSON report.
type playwrightRun struct {
	Stats  struct{ Expected, Unexpected, Skipped int }
	Suites []struct {
		Specs []struct {
			Title string
			Tests []struct {
				Results []struct {
					Duration float64 // in milliseconds
					Error    struct{ Message string }
				}
			}
		}
	}
	Errors []struct{ Message string }
}

// runPlaywright runs a folder's tests, and checks how many passed, failed and were skipped.
func runPlaywright(t testing.TB, dir string, passed, failed, skipped int, env ...string) (run playwrightRun) {
	t.Helper()
	chromium, err := browser.Find()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "node", "node_modules/@playwright/test/cli.js", "test", "--reporter=json")
	cmd.Dir, cmd.Stderr, cmd.Env = dir, os.Stderr, append(append(os.Environ(), "ENGINE_BROWSER="+chromium), env...)
	output, err := cmd.Output()
	if bad := json.Unmarshal(output, &run); bad != nil {
		t.Fatal(errors.Join(err, bad))
	}
	if run.Stats.Expected != passed || run.Stats.Unexpected != failed || run.Stats.Skipped != skipped {
		t.Fatalf("%+v\n%s", run, readFile(t, filepath.Join(dir, "plan.spec.ts")))
	}
	return run
}

func TestPlaywrightRunsEveryKindOfStep(t *testing.T) {
	s, plan := galleryStand()
	s.plans.Playwright = exportDir(t)
	expect(t, s.run(t, servePage(t, galleryPage).url, plan).Scenarios[0], report.Passed)
	uploads := "UPLOAD_DIR=" + filepath.Join(s.dir, "files")
	runPlaywright(t, s.plans.Playwright, 1, 0, 0, uploads, "BASE_URL="+servePage(t, galleryPage).url)

	shipsBoth := strings.Replace(galleryPage, "Order 25 ", "Order 25 shipped ", 1)
	run := runPlaywright(t, s.plans.Playwright, 0, 1, 0, uploads, "BASE_URL="+servePage(t, shipsBoth).url)
	if message := run.Suites[0].Specs[0].Tests[0].Results[0].Error.Message; !strings.Contains(message, "toContainText") {
		t.Error(message)
	}
}

func TestPlaywrightFailsUntilEachBugIsFixed(t *testing.T) {
	dir, sites := exportDir(t), map[app.Bug]*deployment{}
	url, plan, config := shopForEachBug(t, func(bug app.Bug) http.Handler {
		sites[bug] = deployed(app.New(bug))
		return sites[bug]
	})
	s := shopStand(t, honestShopper())
	s.config, s.plans.Playwright = config, dir
	s.run(t, url, plan)
	for _, spec := range runPlaywright(t, dir, 0, len(app.Bugs), 0, "EXPECT_TIMEOUT=1000").Suites[0].Specs {
		if message := spec.Tests[0].Results[0].Error.Message; !strings.Contains(message, "expect(") {
			t.Errorf("%s did not fail at an assertion: %s", spec.Title, message)
		}
	}
	for _, site := range sites {
		site.deploy(app.New())
	}
	runPlaywright(t, dir, len(app.Bugs), 0, 0)
	if code := readFile(t, filepath.Join(dir, "plan.spec.ts")); strings.Contains(code, app.Password) || !strings.Contains(code, `secret("SHOP_PASSWORD")`) {
		t.Error(code)
	}
}

func TestPlaywrightPassesNothingThatTheRunDidNot(t *testing.T) {
	for verdict, want := range map[string][2]int{"failed": {1, 0}, "unverified": {0, 1}} {
		s := &stand{actor: counterActor(bump), plans: engine.Plans{Playwright: exportDir(t)}}
		s.actor.verdict = verdict
		s.run(t, servePage(t, counterPage).url, counterPlan)
		runPlaywright(t, s.plans.Playwright, 0, want[0], want[1])
	}
}

// exportGitea records the sample plan, and exports it.
func exportGitea(t testing.TB) (s *stand, url string) {
	dir := exportDir(t)
	s, url = giteaStand(t)
	s.plans.Playwright = dir
	if suite := s.run(t, url, readFile(t, "examples/gitea/plans/repository.md")); suite.Status != report.Passed {
		t.Fatal(suite.Summary())
	}
	return s, url
}

func TestPlaywrightOnGitea(t *testing.T) {
	s, url := exportGitea(t)
	runPlaywright(t, s.plans.Playwright, 2, 0, 0, "QA_MARKER=qa1exports")
	expectGiteaData(t, url, "qa1exports")
}
