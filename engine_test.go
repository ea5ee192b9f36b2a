package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/examples/shop/app"
)

func TestMain(m *testing.M) {
	engine.ServeRole()
	if err := os.Setenv("SHOP_PASSWORD", app.Password); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func Example() {
	ctx := context.Background()
	project, err := engine.Open(ctx, "testdata/fruit", engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer project.Close()

	for _, order := range []string{"pear", "something sweet"} {
		result, _ := project.Run(ctx, "order", engine.Inputs{"text": order})
		fmt.Println(result.Status, string(result.Result), result.Decisions[0].Branch)
	}
	// Output:
	// ok "pear" approve
	// ok "ask the customer" fallback
}

func open(t testing.TB, dir string) *engine.Project {
	t.Helper()
	project, err := engine.Open(t.Context(), dir, engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(project.Close)
	return project
}

func TestConcurrentRunsKeepTheirOwnResults(t *testing.T) {
	project := open(t, "testdata/fruit")
	var runs sync.WaitGroup
	for i := range 30 {
		runs.Go(func() {
			fruit := []string{"apple", "pear", "plum"}[i%3]
			result, err := project.Run(t.Context(), "order_and_move", engine.Inputs{"text": fruit})
			if err != nil || result.Reason != "no_chat_model" || len(result.Decisions) != 1 || result.Decisions[0].Answers["fruit"].Label != fruit {
				t.Errorf("%s: %+v, %v", fruit, result, err)
			}
		})
	}
	runs.Wait()
}

func TestACancelledRunIsInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result, err := open(t, "testdata/fruit").Run(ctx, "order", engine.Inputs{"text": "pear"}, engine.Observe(func(engine.Event) { cancel() }))
	if err != nil || result.Status != engine.Error || result.Reason != engine.ReasonInterrupted {
		t.Errorf("%+v, %v", result, err)
	}
}

// Samples of flows are checked in a project; samples of configuration, which may name absent files, by themselves.
func TestSamplesInTheDocsAreValid(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	checked := 0
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		} else if page == "docs/tutorial.md" { // the command's tests follow it step by step
			continue
		}
		for _, sample := range regexp.MustCompile("(?s)```hcl\n(.*?)```").FindAllSubmatch(text, -1) {
			checked++
			if bytes.Contains(sample[1], []byte(`test "`)) {
				runSampleTests(t, string(sample[1]))
				continue
			}
			if !regexp.MustCompile(`(?m)^(flow|decision) "`).Match(sample[1]) {
				if _, problems := dsl.ParseConfig(dsl.File{Name: page, Content: sample[1]}, strings.ToUpper); problems != nil {
					t.Error(problems)
				}
				continue
			}
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{
				"flows/" + filepath.Base(page) + ".hcl": string(sample[1]), "engine.hcl": "secret \"password\" {\nenv = \"PASSWORD\"\norigins = []\n}",
			})
			open(t, dir)
		}
	}
	if checked == 0 {
		t.Error("no samples found")
	}
}

// runSampleTests runs them against the flow that the README shows.
func runSampleTests(t *testing.T, sample string) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"flows/f.hcl": readFile(t, "examples/triage/flows/triage.hcl"), "tests/sample.test.hcl": sample})
	project, err := engine.Open(t.Context(), dir, engine.Options{Tests: true})
	if err != nil {
		t.Fatal(err)
	}
	defer project.Close()
	if report := project.RunTests(t.Context(), nil); report.Failed() > 0 {
		t.Errorf("%+v", report.Tests)
	}
}

func BenchmarkRunWithMatch(b *testing.B) {
	project := open(b, "testdata/fruit")
	for b.Loop() {
		if result, err := project.Run(b.Context(), "order", engine.Inputs{"text": "pear"}); err != nil || string(result.Result) != `"pear"` {
			b.Fatal(result, err)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, only := range []string{"", "prima_state", "browse"} {
		b.Run("only="+only, func(b *testing.B) {
			for b.Loop() {
				project, err := engine.Open(b.Context(), "testdata/fruit", engine.Options{Only: only})
				if err != nil {
					b.Fatal(err)
				}
				project.Close()
			}
		})
	}
}
