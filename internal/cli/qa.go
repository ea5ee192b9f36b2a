package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/liveview"
	"github.com/engine/engine/internal/terminal"
	"github.com/engine/engine/report"
)

const maxParallel = 64

type qaFlags struct {
	plans                    engine.Plans
	grep, shard, junit, html string
	export                   exportFlag
	merge                    bool
	checkParallel            func() error
}

func (c *cli) qaCommand() *cobra.Command {
	var f qaFlags
	cmd := &cobra.Command{
		Use:   "qa PLAN...",
		Short: "Run plain-language test plans against a web application",
		Long: `Run plain-language test plans against a web application.

A plan is a Markdown file; a folder stands for the plans in it. The exit code is 0 if
every scenario passed, 1 if any failed, else 4 if any broke, else 3 if any was
unverified or skipped, or none was selected.`,
		Example: `  engine qa plans/cart.md --url http://localhost:3000 --chat-model ollama/qwen3 --html report.html
  engine qa plans --url http://localhost:3000 --replay=strict
  engine qa --merge shard-1.json shard-2.json --junit junit.xml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && !f.merge {
				return errors.New("name a plan, as in `engine qa PLAN.md --url URL`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.parse(args); err != nil {
				return err
			}
			if f.merge {
				suite, err := mergeShards(cmd, args)
				if err != nil {
					return err
				}
				return c.printSuite(suite, f)
			}
			defer trace(cmd.Context())()
			return c.withFleet(cmd.Context(), func(fleet engine.Fleet) error {
				view := liveview.New(os.Stderr)
				f.plans.Observe, c.options.Warn = view.Update, func(message string) { view.Println("warning: " + message) }
				f.plans.Fleet, f.plans.Repeatable = fleet, fleet != nil && c.fleet.repeatable
				suite, err := engine.RunPlans(cmd.Context(), c.dir, c.options, f.plans)
				if view.Close(); err != nil {
					return err
				}
				return c.printSuite(suite, f)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.plans.URL, "url", "", "the site under test")
	flags.StringVar(&f.grep, "grep", "", "run only the scenarios whose title matches this `PATTERN`, in any letter case")
	flags.StringVar(&f.shard, "shard", "", "run only shard `I/N` of the selected scenarios")
	f.checkParallel = c.addParallel(cmd, &f.plans.Parallel, "scenarios", maxParallel)
	flags.BoolVar(&f.plans.ReadOnly, "read-only", false, "block every request that writes, except signing in")
	flags.BoolVar(&f.plans.Allow.Skipped, "allow-skipped", false, "let a run with skipped scenarios pass")
	flags.BoolVar(&f.plans.Allow.Unverified, "allow-unverified", false, "let a run with unverified scenarios pass")
	flags.BoolVar(&f.plans.Allow.Empty, "allow-empty", false, "let a run that selects no scenario pass")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to `FILE`")
	flags.StringVar(&f.html, "html", "", "write an HTML report to `FILE`")
	flags.StringVar((*string)(&f.plans.Replay), "replay", "", "run scenarios from their recordings; with =strict, call no model and fail on any miss")
	flags.Lookup("replay").NoOptDefVal = string(engine.ReplayHeal)
	flags.BoolVar(&f.plans.Update, "update", false, "let each scenario that passes replace its recording")
	f.export.flags = flags
	flags.Var(&f.export, "export", "write the scenarios as tests into a folder; give it as `playwright DIR`")
	flags.BoolVar(&f.merge, "merge", false, "run nothing, and join the --json reports of all shards, named in place of plans")
	return c.forFleet(cmd)
}

// parse also makes the reports' folders, so that a bad path is found before the run is paid for.
func (f *qaFlags) parse(args []string) (err error) {
	p := &f.plans
	if p.Files, p.Playwright, err = f.export.split(args); err != nil {
		return err
	}
	if _, err := os.Stat("strict"); err != nil && p.Replay != "" && slices.Contains(args, "strict") {
		return errors.New("write --replay=strict, with the equals sign")
	}
	if p.Grep, err = regexp.Compile("(?i)" + f.grep); err != nil {
		return fmt.Errorf("--grep takes a regular expression: %w", err)
	}
	if f.shard != "" {
		if _, err := fmt.Sscanf(f.shard+"\n", "%d/%d\n", &p.Shard, &p.Shards); err != nil || p.Shard < 1 || p.Shard > p.Shards {
			return errors.New("write --shard as I/N with I from 1 to N, such as 2/4")
		}
	}
	return cmp.Or(f.checkParallel(), prepareReports(p.Files, f.junit, f.html))
}

func (c *cli) printSuite(suite *report.Suite, f qaFlags) error {
	code := map[report.Status]exitCode{
		report.Passed: exitOK, report.Failed: exitFailed, report.Error: exitBroke, report.Unverified: exitUnknown, report.Skipped: exitUnknown,
	}[suite.Status]
	for _, problem := range suite.Errors {
		fmt.Fprintln(os.Stderr, terminal.Plain(problem))
	}
	if err := errors.Join(writeReport(f.junit, suite.WriteJUnit), writeReport(f.html, suite.WriteHTML)); err != nil {
		fmt.Fprintln(os.Stderr, "a report was not written:", err)
		code = cmp.Or(code, exitBroke)
	}
	if c.json {
		if suite.Shard == nil { // a shard keeps them for the merged report
			suite.DropScreenshots()
		}
		return cmp.Or(printJSON(suite), error(code))
	}
	fmt.Println(suite.Summary())
	return code
}
