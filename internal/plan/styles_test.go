package plan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

var sample = Plan{
	File: "plan.md", Title: "Basket", URL: "/shop_front", Setup: []Hook{{Flow: "seed_shop"}},
	Scenarios: []Scenario{
		{
			Title: "A shopper adds a mug", Priority: "normal", URL: "/mugs?sort=price",
			Steps:    []string{`Type "<b>_mug_</b>" into search_box`, "Press the add button and wait"},
			Expected: []string{"The badge shows 1", "The name ${env.USER_NAME} is shown"},
		},
		{Title: "Shops", Priority: "normal", Steps: []string{"Open the list"}, Expected: []string{"Two shops are open"}, Teardown: []Hook{{Flow: "clean"}}},
		{Title: "The café is empty", Priority: "normal", Expected: []string{"It works as expected"}},
	},
}

// typist writes a plan in one of the ways that people do.
type typist struct {
	*rand.Rand
	strings.Builder
}

func (w *typist) pick(options ...string) string { return options[w.IntN(len(options))] }

func (w *typist) line(text string) {
	w.WriteString(text + w.pick("", "", " ", "  ") + w.pick("\n", "\n", "\n\n", "\n\n\n"))
}

func (w *typist) heading(level int, text string) {
	if level <= 2 && w.IntN(4) == 0 {
		w.line("\n" + text + "\n" + strings.Repeat([]string{"=", "-"}[level-1], 5))
		return
	}
	w.line(strings.Repeat("#", level) + w.pick(" ", "\u00a0", "  ") + text + w.pick("", "", " ##"))
}

func (w *typist) anyCase(names ...string) string {
	name := w.pick(names...)
	return w.pick(name, name, strings.ToUpper(name), strings.ToLower(name))
}

func (w *typist) setting(name, value string) {
	if value != "" {
		w.line(w.pick("", "- ", "* ") + fmt.Sprintf(w.pick("%s: %s", "**%s:** %s", "**%s**: `%s`", "_%s:_ %s"), w.anyCase(name), value))
	}
}

func (w *typist) list(entries []string, names ...string) {
	if len(entries) == 0 {
		return
	}
	switch name := w.anyCase(names...); {
	case len(entries) == 1 && w.IntN(3) == 0:
		w.line(fmt.Sprintf(w.pick("%s: %s", "**%s:** %s", "**%s**: %s"), name, entries[0]))
		return
	case w.IntN(2) == 0:
		w.heading(1+w.IntN(6), fmt.Sprintf(w.pick("%s", "%s:", "**%s**"), name))
	default:
		w.line(fmt.Sprintf(w.pick("%s", "%s:", "**%s**", "**%s:**", "__%s__:"), name))
	}
	bullet := w.pick("", " ", "  ") + w.pick("- ", "* ", "+ ", "N. ", "N) ", "1. ", "-\t", "• ") + w.pick("", "", "[ ] ", "[x] ")
	for i, entry := range entries {
		if last := strings.LastIndex(entry, " "); w.IntN(3) == 0 {
			entry = entry[:last] + w.pick("\n  ", "\n    ") + entry[last+1:]
		}
		w.line(strings.Replace(bullet, "N", fmt.Sprint(i+1), 1) + entry)
	}
}

func (w *typist) plan(p Plan) string {
	marked, level := w.IntN(2) == 0, 1+w.IntN(3)
	if marked {
		w.line(w.pick("", "# Release checks\n") + "<!-- suite -->")
	}
	w.heading(1, p.Title)
	if w.IntN(2) == 0 {
		w.heading(2+w.IntN(2), w.anyCase("Prerequisite", "Preconditions"))
	}
	w.setting("URL", p.URL)
	w.setting("Setup", p.Setup[0].Flow)
	for _, s := range p.Scenarios {
		if marked && w.IntN(4) > 0 {
			w.line(w.pick("<!-- test -->", "<!--test-->", "<!-- test\npriority: normal\n-->"))
		}
		w.heading(level, s.Title)
		w.setting("URL", s.URL)
		for _, hook := range s.Teardown {
			w.setting("Teardown", hook.Flow)
		}
		w.list(s.Steps, "Steps", "Test steps")
		w.list(s.Expected, "Expected", "Expected results", "Expected outcome")
		w.line(w.pick("", "", "\n---", "***"))
	}
	content := w.pick("", "\ufeff") + strings.ReplaceAll(w.String(), "\n", w.pick("\n", "\r\n"))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	return w.pick(content, content, wide)
}

func TestEveryStyleGivesTheSamePlan(t *testing.T) {
	ignoreLines := cmp.Options{cmpopts.IgnoreFields(Plan{}, "Line"), cmpopts.IgnoreFields(Scenario{}, "Line"), cmpopts.IgnoreFields(Hook{}, "Line")}
	for seed := range uint64(3000) {
		w := typist{Rand: rand.New(rand.NewPCG(seed, 0))}
		plans, warnings, err := Parse("plan.md", []byte(w.plan(sample)))
		if err != nil || len(warnings) > 0 {
			t.Fatalf("seed %d: %v %v\n%s", seed, err, warnings, w.String())
		}
		if diff := cmp.Diff([]Plan{sample}, plans, ignoreLines); diff != "" {
			t.Fatalf("seed %d (-want +got):\n%s\n%s", seed, diff, w.String())
		}
	}
}
