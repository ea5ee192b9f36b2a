package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/terminal"
)

// casesCommand makes a command over a decision's labelled cases.
func (c *cli) casesCommand(name, short string, run func(*cobra.Command, *engine.Project, engine.Cases) error) *cobra.Command {
	var cases engine.Cases
	cmd := &cobra.Command{
		Use:   name + " DECISION CASES",
		Short: short,
		Long: short + `.

CASES is CSV or JSON Lines, with a column for each of the decision's inputs and a column
"expected": the right option, none, or true or false. In its place, "expected_index" counts
options from 0, with -1 for none. "engine decisions export" writes cases too.`,
		Args: needs(2, 2, fmt.Sprintf("name a decision and a file of cases, as in `engine %s route cases.csv`", name)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkRange("parallel", cases.Parallel, dsl.MaxParallel); err != nil {
				return err
			}
			bar := console.NewBar(true)
			defer bar.Clear()
			cases.Decision, cases.File, cases.Progress = args[0], args[1], bar.Step
			return c.withProject(cmd, func(project *engine.Project) error { return run(cmd, project, cases) })
		},
	}
	cmd.Flags().BoolVar(&cases.Recorded, "recorded", false, "ask no model, and take each case's columns answer and probability")
	cmd.Flags().IntVar(&cases.Parallel, "parallel", 4, "ask `N` cases at a time")
	return cmd
}

// share is a flag for a number from 0 to 1. It is nil until it is set.
type share struct{ value **float64 }

func (s share) Type() string   { return "SHARE" }
func (s share) String() string { return "" }

func (s share) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !gate.IsProbability(number) {
		return errors.New("give a number from 0 to 1; for 2%, write 0.02")
	}
	*s.value = &number
	return nil
}

func (c *cli) evalCommand() *cobra.Command {
	var limits evaluate.Limits
	var threshold *float64
	var html string
	var noReverse bool
	cmd := c.casesCommand("eval", "Measure a decision on labelled cases, on each model side by side", func(cmd *cobra.Command, project *engine.Project, cases engine.Cases) error {
		if err := prepareReports([]string{cases.File}, html); err != nil {
			return err
		}
		if limits.MaxFlipped != nil && (noReverse || cases.Recorded) {
			return errors.New("--max-flipped needs the options asked in reverse; drop it, or --no-reverse and --recorded")
		}
		report, err := project.Evaluate(cmd.Context(), cases, *cmp.Or(threshold, new(0.0)), !noReverse)
		if err != nil {
			return err
		}
		breaches, code := report.Breaches(limits), exitOK
		if slices.ContainsFunc(report.Models, func(f evaluate.Figures) bool { return f.Failed > 0 }) {
			code = exitBroke
		} else if len(breaches) > 0 {
			code = exitFailed
		}
		for _, breach := range breaches {
			defer fmt.Fprintln(os.Stderr, terminal.Plain(breach))
		}
		return cmp.Or(writeReport(html, report.WriteHTML), c.print(report, code, func() { console.WriteEvaluation(stdout, report) }))
	})
	cmd.Example = "  engine eval route cases.csv --decision-model match,typesafe/jev-latest --max-error 0.05 --html eval.html"
	flags := cmd.Flags()
	flags.StringVar(&html, "html", "", "write a page with plots to `FILE`")
	flags.BoolVar(&noReverse, "no-reverse", false, "do not ask each choice again with its options in reverse")
	flags.Var(share{&threshold}, "threshold", "try this threshold in place of the one that a run would use")
	flags.Var(share{&limits.MaxError}, "max-error", "fail if the upper bound on errors among approvals is above this")
	flags.Var(share{&limits.MinAccuracy}, "min-accuracy", "fail if the accuracy is below this")
	flags.Var(share{&limits.MinApproved}, "min-approved", "fail if the share approved is below this")
	flags.Var(share{&limits.MaxCalibrationError}, "max-calibration-error", "fail if the calibration error is above this")
	flags.Var(share{&limits.MaxFlipped}, "max-flipped", "fail if the share of answers that change in reverse is above this")
	return cmd
}

func (c *cli) calibrateCommand() *cobra.Command {
	maxError := new(0.02)
	cmd := c.casesCommand("calibrate", "Find the threshold with the widest coverage whose error is bounded, and lock it", func(cmd *cobra.Command, project *engine.Project, cases engine.Cases) error {
		findings, err := project.Calibrate(cmd.Context(), cases, *maxError)
		if err != nil {
			return err
		}
		code := exitOK
		switch {
		case !slices.ContainsFunc(findings, func(f engine.Calibration) bool { return f.Answered > 0 }),
			slices.ContainsFunc(findings, func(f engine.Calibration) bool { return f.Answered > 0 && !f.Found && f.MoreCases == 0 }):
			code = exitFailed
		case slices.ContainsFunc(findings, func(f engine.Calibration) bool { return f.MoreCases > 0 }):
			code = exitUnknown
		}
		return c.print(map[string]any{"models": findings}, code, func() { console.WriteCalibration(stdout, findings) })
	})
	cmd.Long += "\n\nIt exits with 3 if more cases are needed, and with 1 if more would not help."
	cmd.Example = "  engine calibrate route cases.csv --max-error 0.02"
	cmd.Flags().Var(share{&maxError}, "max-error", "the share of approvals that may be wrong, at 95% confidence (default 0.02)")
	return cmd
}
