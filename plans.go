package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/knowledge"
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
	// Fleet, if set, runs the scenarios. Repeatable marks all as safe to run again if their worker dies.
	Fleet      Fleet
	Repeatable bool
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
	work, err := suite.Load(plans.Files, filepath.Join(dir, "knowledge"), plans.URL, options.warn)
	if err != nil {
		return nil, err
	}
	work.ReadOnly, work.Replay, work.Strict = plans.ReadOnly, plans.Replay != "", plans.Replay == ReplayStrict
	project, err := open(ctx, dir, options, work.Secrets())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := work.Check(project.interpreter.Program, project.config); err != nil {
		return nil, err
	}
	work.Select(plans.Grep, plans.Shard, plans.Shards, fmt.Sprint(plans.Replay, plans.ReadOnly))
	if err := work.ReadRecordings(); err != nil && work.Replay {
		return nil, err
	} else if err != nil && !plans.Update {
		options.warn(err.Error())
	}

	runner := suite.Runner{Mask: project.interpreter.Decoder.Mask, Parallel: plans.Parallel, Update: plans.Update, Observe: plans.Observe}
	if plans.Fleet == nil {
		runner.Play, err = project.player(work.Order, work.Knowledge)
	} else {
		var remote *submitter
		if ctx, remote, err = project.join(ctx, plans.Fleet, plans.Repeatable); err == nil {
			defer remote.leave()
			runner.Play = remote.player(work.Order)
		}
	}
	export := playwright.Export{Dir: plans.Playwright, Site: secret.Origin(work.Site), Secrets: project.secretVariables()}
	if err == nil && export.Dir != "" {
		err = export.Prepare(work.Files(), work.Unselected())
	}
	if err != nil {
		return nil, err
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

// player runs an order's units in the project's own browser.
func (p *Project) player(order suite.Order, known *knowledge.Base) (suite.Play, error) {
	canChat := !order.Strict && slices.Contains(p.chatSlots, "default")
	if !canChat && !order.Replay {
		return nil, errors.New(`test plans need a chat model; give one with --chat-model, such as ollama/qwen3, or with a chat_model "default" block in engine.hcl. Recorded scenarios run without one under --replay`)
	}
	interpreter, settings := *p.interpreter, p.config.QA
	if order.Strict {
		interpreter.Switches.DirectOff, interpreter.Switches.ToolOff, interpreter.Intercept = true, true, refuseChat
	}
	player := &suite.Player{
		Order: order, Interpreter: &interpreter, Browser: p.browser, Knowledge: known, Book: logbook.New(p.dir, "qa"), Heal: canChat,
		Budget: qa.Budget{
			Steps: settings.MaxSteps, Seconds: int(math.Ceil(settings.Timeout.Seconds())), Tokens: settings.MaxTokens, ReviewEvery: settings.ReviewEvery,
		},
	}
	return player.Play, nil
}

// refuseChat keeps every flow from the chat models, a plan's setup and teardown too.
func refuseChat(target *dsl.Action, _ cty.Value) (cty.Value, error) {
	if strings.HasPrefix(target.Name, "chat.") && !target.ReadOnly {
		return cty.NilVal, action.Break(llm.CodeNoModel, "a strict replay calls no chat model; run with --replay instead")
	}
	return cty.NilVal, nil
}

// secretVariables gives each secret's environment variable, by its placeholder.
func (p *Project) secretVariables() map[string]string {
	variables := map[string]string{}
	for _, s := range p.secrets {
		variables[secret.Placeholder(s.Name)] = s.Env
	}
	return variables
}
