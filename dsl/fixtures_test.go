package dsl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
)

const builtIns = `
decision "stock" {
  input "text" { type = string }
  statement "s" { question = "?" }
  approve { result = true }
  fallback { result = false }
}
decision "joint" {
  statement "s" { question = "?" }
  approve_if = answer.s.probability > 0.5
  approve { result = true }
  fallback { result = false }
}
flow "stock" {
  input "text" { type = string }
  result = 1
}`

func compile(config string, flows ...string) (*dsl.Program, dsl.Problems) {
	return compileWithTests(config, nil, flows...)
}

func compileWithTests(config string, tests []dsl.File, flows ...string) (*dsl.Program, dsl.Problems) {
	control := cty.Object(map[string]cty.Type{"ref": cty.String, "name": cty.String, "ops": cty.List(cty.String)})
	page := cty.Object(map[string]cty.Type{"title": cty.String, "controls": cty.List(control)})
	guidance := cty.ObjectWithOptionalAttrs(map[string]cty.Type{"guidance": cty.String}, []string{"guidance"})
	sources := dsl.Sources{
		Files: []dsl.File{{Name: "built-in.hcl", Content: []byte(builtIns), Origin: dsl.BuiltIn}},
		Tests: tests,
		Types: map[string]cty.Type{"browser.page": page, "browser.control": control},
		Actions: []*dsl.Action{
			{Name: "browser.read", Result: page, ReadOnly: true},
			{Name: "browser.assert", Result: cty.String, Check: true},
			{Name: "chat.ask", Params: []dsl.Param{{Name: "prompt", Type: cty.String}, {Name: "words", Type: cty.Number, Default: cty.Zero}},
				Result: cty.Object(map[string]cty.Type{"text": cty.String})},
			{Name: "pilot.review", Params: []dsl.Param{{Name: "forced", Type: cty.Bool}}, Result: guidance},
			{Name: "pilot.verdict", Result: cty.String, Verdict: true},
			{Name: "tester.run", Result: cty.String, Calls: []string{"pilot.*"}},
		},
	}
	for i, flow := range flows {
		sources.Files = append(sources.Files, dsl.File{Name: fmt.Sprintf("%d.hcl", i), Content: []byte(flow)})
	}
	var problems dsl.Problems
	sources.Config, problems = dsl.ParseConfig(dsl.File{Name: "engine.hcl", Content: []byte(config)}, func(name string) string { return "<" + name + ">" })
	program, more := dsl.Compile(sources)
	return program, append(problems, more...)
}

var expectation = regexp.MustCompile(`# ERROR: (.*)`)

// Each fixture states its own problems: "# ERROR: words" on the offending line, and none on any other.
func TestFixtures(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/*.hcl")
	if len(files) == 0 {
		t.Fatal("no fixtures")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			content, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			_, problems := compile("", string(content))
			if strings.Contains(file, "config") {
				_, problems = compile(string(content))
			}
			for i, line := range strings.Split(string(content), "\n") {
				want := expectation.FindStringSubmatch(line)
				if want == nil {
					continue
				}
				found := slices.IndexFunc(problems, func(p dsl.Problem) bool {
					return p.Line == i+1 && strings.Contains(p.Summary+": "+p.Detail, want[1])
				})
				if found < 0 {
					t.Errorf("line %d: no problem says %q", i+1, want[1])
					continue
				}
				problems = slices.Delete(problems, found, found+1)
			}
			if len(problems) > 0 {
				t.Errorf("unexpected:\n%v", problems)
			}
		})
	}
}

const testOfStock = `
test "stock" {
  run    = decision.stock
  inputs = { text = "a" }
}`

// The text stands in turn for the settings, a flow file and a test file.
func FuzzCompile(f *testing.F) {
	files, _ := filepath.Glob("testdata/*/*.hcl")
	tests, _ := filepath.Glob("../examples/*/tests/*.hcl")
	for _, file := range append(files, tests...) {
		content, _ := os.ReadFile(file)
		f.Add(string(content))
	}
	f.Add(testOfStock)
	f.Fuzz(func(t *testing.T, text string) {
		for _, sources := range [][3]string{{text, "", ""}, {"", text, ""}, {"", "", text}} {
			program, problems := compileWithTests(sources[0], []dsl.File{{Name: "a.test.hcl", Content: []byte(sources[2])}}, sources[1])
			if program == nil && len(problems) == 0 {
				t.Fatal("neither a program nor a problem")
			}
			if program != nil {
				problems = append(problems, program.Warnings([]dsl.ModelLimits{{Name: "match", WordsOnly: true}, {Name: "small", MaxOptions: 3, MaxQuestions: 1}})...)
			}
			if len(problems) > 0 && problems.Error() == "" {
				t.Fatal("the problems have no text")
			}
		}
		checkFormat(t, text)
	})
}

// checkFormat checks that formatting is stable, and neither mends nor breaks a flow file.
func checkFormat(t *testing.T, text string) {
	once, problems := dsl.Format(dsl.File{Name: "a.hcl", Content: []byte(text)})
	if len(problems) > 0 {
		return
	}
	if twice, problems := dsl.Format(dsl.File{Name: "a.hcl", Content: once}); string(twice) != string(once) {
		t.Fatalf("%q became %q: %v", once, twice, problems)
	}
	_, before := compile("", text)
	if _, after := compile("", string(once)); len(after) != len(before) {
		t.Fatalf("before:\n%v\nafter:\n%v", before, after)
	}
}
