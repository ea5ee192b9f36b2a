package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/playwright"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/internal/suite"
	"github.com/engine/engine/plugins/sdk/llm"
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
	Replay        Replay
	// Update lets a pass replace its scenario's recording. Otherwise one is written only where there is none.
	Update bool
	// Playwright, if set, is a folder that gets the scenarios as Playwright tests once they have run.
	Playwright string
	// Observe gets news of the run, one update at a time. It may be nil.
	Observe func(report.Update)
}

// Replay says whether scenarios run from their recordings. The zero value runs them with the models.
type Replay string

// The ways to replay.
const (
	ReplayHeal   Replay = "heal"   // at a miss the models take over, if there are any
	ReplayStrict Replay = "strict" // no model is called, and a miss fails its scenario
)

func (p Plans) check() error {
	switch {
	case p.Replay != "" && p.Replay != ReplayHeal && p.Replay != ReplayStrict:
		return fmt.Errorf("there is no replay %q; write --replay or --replay=strict", p.Replay)
	case p.Replay == ReplayStrict && p.Update:
		return errors.New("a strict replay heals nothing, so it has nothing to update; use --replay --update")
	}
	return nil
}

// RunPlans opens the project in a folder and runs test plans with Tester, Pilot and Navigator.
//
// The error is for bad files or settings, when nothing has run. Every other
// ending, cancellation too, is in the report.
func RunPlans(ctx context.Context, dir string, options Options, plans Plans) (*report.Suite, error) {
	if err := plans.check(); err != nil {
		return nil, err
	}
	strict := plans.Replay == ReplayStrict
	options.NoDirect, options.NoTool = options.NoDirect || strict, options.NoTool || strict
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
	if strict {
		project.refuseChat()
	}
	canChat := !strict && slices.Contains(project.chatSlots, "default")
	if !canChat && plans.Replay == "" {
		return nil, errors.New(`test plans need a chat model; give one with --chat-model, such as ollama/qwen3, or with a chat_model "default" block in engine.hcl. Recorded scenarios run without one under --replay`)
	}
	work.Select(plans.Grep, plans.Shard, plans.Shards, fmt.Sprint(plans.Replay, plans.ReadOnly))
	if err := work.ReadRecordings(); err != nil && plans.Replay != "" {
		return nil, err
	} else if err != nil && !plans.Update {
		options.warn(err.Error())
	}
	export := playwright.Export{Dir: plans.Playwright, Site: work.Site(), Secrets: project.secretVariables()}
	if export.Dir != "" {
		if err := export.Prepare(work.Files()); err != nil {
			return nil, err
		}
	}

	settings := project.config.QA
	runner := suite.Runner{
		Interpreter: project.interpreter, Browser: project.browser, Book: logbook.New(project.dir, "qa"),
		Parallel: plans.Parallel, ReadOnly: plans.ReadOnly, Observe: plans.Observe,
		Replay: suite.Replay{On: plans.Replay != "", Heal: canChat, Strict: strict, Update: plans.Update},
		Budget: qa.Budget{
			Steps: settings.MaxSteps, Seconds: int(math.Ceil(settings.Timeout.Seconds())), Tokens: settings.MaxTokens, ReviewEvery: settings.ReviewEvery,
		},
	}
	result := runner.Run(ctx, work)
	if plans.Update && !result.Interrupted {
		if err := work.PruneRecordings(); err != nil {
			result.Errors = append(result.Errors, err.Error())
		}
	}
	if export.Dir != "" && !result.Interrupted {
		if err := export.Write(work.Files(), runner.Tests()); err != nil {
			result.Errors = append(result.Errors, "the tests were not exported: "+err.Error())
		}
	}
	result.Allow = plans.Allow
	result.Conclude()
	return result, nil
}

// secretVariables gives each secret's environment variable, by its placeholder.
func (p *Project) secretVariables() map[string]string {
	variables := map[string]string{}
	for _, s := range p.secrets {
		variables[secret.Placeholder(s.Name)] = s.Env
	}
	return variables
}

// refuseChat keeps every flow from the chat models, a plan's setup and teardown too.
func (p *Project) refuseChat() {
	for name, a := range p.interpreter.Actions {
		if strings.HasPrefix(name, "chat.") && name != "chat.slots" {
			a.Run = func(context.Context, json.RawMessage) (json.RawMessage, error) {
				return nil, action.Break(llm.CodeNoModel, "a strict replay calls no chat model; run with --replay instead")
			}
			p.interpreter.Actions[name] = a
		}
	}
}
