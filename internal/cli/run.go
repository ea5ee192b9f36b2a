package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/terminal"
)

func (c *cli) runCommand() *cobra.Command {
	var pairs []string
	var batch batchFlags
	var dry bool
	cmd := &cobra.Command{
		Use:   "run FLOW",
		Short: "Run a flow, and tell each decision and the branch taken",
		Long: `Run a flow, and tell each decision and the branch taken.

The result goes to stdout and the account to stderr. A full name, such as
decision.route, runs that action by itself.`,
		Example: `  engine run triage --input ticket="I was charged twice"
  engine run triage --inputs tickets.csv --parallel 8 --output results.csv
  engine run prima_go --input url=http://localhost:3000 --input target="the sign in page"`,
		Args:              needs(1, 1, "name one flow, as in `engine run FLOW --input NAME=VALUE`; `engine list` shows them"),
		ValidArgsFunction: c.completeFlows,
		RunE: func(cmd *cobra.Command, args []string) error {
			inputs, err := parsePairs("input", pairs)
			if err = cmp.Or(err, batch.check(cmd.Flags())); err != nil {
				return err
			} else if dry && batch.File != "" {
				return errors.New("--dry-run is for one run; give one row's values with --input")
			}
			ctx, flow, options := cmd.Context(), args[0], c.consent()
			defer trace(ctx)()
			c.options.Only, batch.Flow, batch.Inputs = flow, flow, inputs
			return c.withProject(cmd, func(project *engine.Project) error {
				switch {
				case dry:
					return c.dryRun(ctx, project, flow, inputs)
				case batch.File != "":
					return c.withFleet(ctx, func(fleet engine.Fleet) error {
						batch.Fleet = fleet
						return c.runBatch(ctx, project, batch.Batch, options)
					})
				case !c.json:
					options = append(options, engine.Observe(console.Account(os.Stderr)))
				}
				result, err := project.Run(ctx, flow, inputs, options...)
				if err != nil {
					return err
				}
				return cmp.Or(c.printResult(result), error(exitCodeOf(result)))
			})
		},
	}
	cmd.Flags().StringArrayVar(&pairs, "input", nil, "an input as `NAME=VALUE`; a value that is not a string is JSON")
	cmd.Flags().BoolVar(&c.yes, "yes", false, yesUsage)
	cmd.Flags().BoolVar(&dry, "dry-run", false, "print the next request that a model would get, and send nothing")
	c.addBatchFlags(cmd, &batch)
	return c.forFleet(cmd)
}

func (c *cli) dryRun(ctx context.Context, project *engine.Project, flow string, inputs engine.Inputs) error {
	preview, err := project.DryRun(ctx, flow, inputs)
	if err != nil {
		return err
	}
	code := exitOK
	if preview.Result != nil {
		code = exitCodeOf(preview.Result)
	}
	return c.print(preview, code, func() { console.WritePreview(stdout, os.Stderr, preview) })
}

func parsePairs(flag string, pairs []string) (engine.Inputs, error) {
	inputs := engine.Inputs{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("write each --%s as NAME=VALUE", flag)
		}
		if _, twice := inputs[name]; twice {
			return nil, fmt.Errorf("--%s gives %q twice; give it once", flag, name)
		}
		inputs[name] = engine.Text(value)
	}
	return inputs, nil
}

func (c *cli) printResult(result *engine.Result) error {
	if c.json {
		return printJSON(result)
	}
	defer func() {
		if result.Message != "" {
			fmt.Fprintln(os.Stderr, terminal.Plain(result.Message))
		}
		fmt.Fprintln(os.Stderr, console.Summary(result))
	}()
	return console.WriteValue(stdout, isatty.IsTerminal(os.Stdout.Fd()), result.Result)
}

func (c *cli) completeFlows(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	project, err := c.open(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer project.Close()
	var flows []cobra.Completion
	for _, a := range project.Actions() {
		if a.Flow != nil && len(args) == 0 {
			flows = append(flows, cobra.CompletionWithDesc(a.Flow.Name, a.Doc))
		}
	}
	return flows, cobra.ShellCompDirectiveNoFileComp
}
