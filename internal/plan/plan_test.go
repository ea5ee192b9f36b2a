package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/engine/engine/internal/textfile"
)

// fixtures returns pairs of a plan and its expectation.
func fixtures(t testing.TB) (pairs [][]txtar.File) {
	for _, name := range []string{"testdata/read.txtar", "testdata/refused.txtar"} {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pairs = slices.AppendSeq(pairs, slices.Chunk(archive.Files, 2))
	}
	return pairs
}

func describe(plans []Plan, warnings []string, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	var out strings.Builder
	each := func(format string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(&out, format, value)
			}
		}
	}
	head := func(line int, title, url string, before, after []Hook) {
		fmt.Fprintf(&out, "%d %s", line, title)
		each(", url %s", url)
		for i, hook := range slices.Concat(before, after) {
			fmt.Fprintf(&out, ", %s %s:%d", map[bool]string{true: "setup", false: "teardown"}[i < len(before)], hook.Flow, hook.Line)
		}
	}
	for _, p := range plans {
		head(p.Line, "plan "+p.Title, p.URL, p.Setup, p.Teardown)
		out.WriteString("\n")
		for _, s := range p.Scenarios {
			head(s.Line, "scenario "+s.Title, s.URL, s.Setup, s.Teardown)
			each(", priority %s", strings.TrimPrefix(s.Priority, "normal"))
			out.WriteString("\n")
			each("note %s\n", strings.Split(s.Notes, "\n")...)
			each("step %s\n", s.Steps...)
			each("expect %s\n", s.Expected...)
		}
	}
	each("%s\n", warnings...)
	return out.String()
}

func TestFixtures(t *testing.T) {
	for _, pair := range fixtures(t) {
		t.Run(pair[0].Name, func(t *testing.T) {
			if diff := cmp.Diff(string(pair[1].Data), describe(Parse(pair[0].Name, pair[0].Data))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	const scenario = "# One\n## Expected\n- a\n"
	for want, content := range map[string]string{
		"plan.md: the file is larger than 1 MiB":                  strings.Repeat("a\n", textfile.MaxSize),
		"plan.md:4: this is not UTF-8":                            scenario + "- caf\xe9",
		"plan.md:4: this line holds the control character U+001B": scenario + "- \x1b[32ma",
		"plan.md: the file has more than 50000 lines":             strings.Repeat("\n", maxLines+1),
		"plan.md:4: the line is longer":                           scenario + strings.Repeat("a", maxTextSize+1),
		"plan.md:3: the item is longer":                           scenario + strings.Repeat("  a\n", maxTextSize),
		"plan.md:4: lists and quotes are nested":                  scenario + strings.Repeat("> - ", 2000) + "a",
		"plan.md:6001: the file has more than 2000":               strings.Repeat(scenario, maxScenarios+1),
		"plan.md:1002: the prerequisites are longer":              "Prerequisites:\n" + strings.Repeat("Signed in\n", 2000) + scenario,
		"plan.md:101: a suite may name at most 100":               strings.Repeat("Setup: seed\n", 101) + scenario,
		"plan.md: and 900 more":                                   scenario + strings.Repeat("## Expected\n", 1000),
	} {
		path := filepath.Join(t.TempDir(), "plan.md")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, pair := range fixtures(f) {
		f.Add(pair[0].Data)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		plans, _, err := Parse("plan.md", content)
		if (err == nil) == (len(plans) == 0) {
			t.Fatalf("got %d plans and the error %v", len(plans), err)
		}
		for _, p := range plans {
			for _, s := range p.Scenarios {
				if s.Line < 1 || s.Title == "" || len(s.Expected) == 0 || slices.Contains(s.Expected, "") {
					t.Fatalf("incomplete scenario %+v", s)
				}
			}
		}
	})
}
