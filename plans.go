package engine

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/suite"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

// Plans says which test plans to run, where and how.
type Plans struct {
	Files []string // Markdown plans, or folders of them
	// URL is the site under test. It may be empty if the plans give full URLs.
	URL string
	// Grep, if set, selects scenarios by title. Of those, Shard (from 1) takes every Shards-th.
	Grep          *regexp.Regexp
	Shard, Shards int
	Parallel      int  // scenarios at a time; by default 1
	ReadOnly      bool // block every write but signing in
	Allow         report.Allow
	// Observe gets news of the run, one update at a time. It may be nil.
	Observe func(report.Update)
}

// RunPlans opens the project in a folder and runs test plans with Tester, Pilot and Navigator.
//
// The error is for bad files or settings, when nothing has run. Every other
// ending, cancellation too, is in the report.
func RunPlans(ctx context.Context, dir string, options Options, plans Plans) (*report.Suite, error) {
	work, err := suite.Load(plans.Files, filepath.Join(dir, "knowledge"), plans.URL, options.warn)
	if err != nil {
		return nil, err
	}
	project, err := open(ctx, dir, options, work.Secrets())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := work.Check(project.interpreter.Program, project.config); err != nil {
		return nil, err
	}
	if !slices.Contains(project.chatSlots, "default") {
		return nil, errors.New(`test plans need a chat model; give one with --chat-model, such as ollama/qwen3, or with a chat_model "default" block in engine.hcl`)
	}
	work.Select(plans.Grep, plans.Shard, plans.Shards)

	settings := project.config.QA
	runner := suite.Runner{
		Interpreter: project.interpreter, Browser: project.browser, Book: logbook.New(project.dir, "qa"),
		Parallel: plans.Parallel, ReadOnly: plans.ReadOnly, Observe: plans.Observe,
		Budget: qa.Budget{
			Steps: settings.MaxSteps, Seconds: int(math.Ceil(settings.Timeout.Seconds())), Tokens: settings.MaxTokens, ReviewEvery: settings.ReviewEvery,
		},
	}
	result := runner.Run(ctx, work)
	result.Allow = plans.Allow
	result.Conclude()
	return result, nil
}
