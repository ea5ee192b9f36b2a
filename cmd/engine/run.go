package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/terminal"
)

func (c *cli) runCommand() *cobra.Command {
	var pairs []string
	cmd := &cobra.Command{
		Use:   "run FLOW",
		Short: "Run a flow, and tell each decision and the branch taken",
		Long: `Run a flow, and tell each decision and the branch taken.

The result goes to stdout and the account to stderr. A full name, such as
decision.route, runs that action by itself.`,
		Example: `  engine run triage --input ticket="I was charged twice"
  engine run prima_go --input url=http://localhost:3000 --input target="the sign in page"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one flow, as in `engine run FLOW --input NAME=VALUE`; `engine list` shows them")
			}
			return nil
		},
		ValidArgsFunction: c.completeFlows,
		RunE: func(cmd *cobra.Command, args []string) error {
			inputs, err := parsePairs("input", pairs)
			if err != nil {
				return err
			}
			defer trace(cmd.Context())()
			c.options.Only = args[0]
			project, err := c.open(cmd.Context())
			if err != nil {
				return err
			}
			defer project.Close()
			options := c.consent()
			if !c.json {
				options = append(options, engine.Observe(console.Account(os.Stderr)))
			}
			result, err := project.Run(cmd.Context(), args[0], inputs, options...)
			if err != nil {
				return err
			}
			return cmp.Or(c.printResult(result), error(exitCodeOf(result)))
		},
	}
	cmd.Flags().StringArrayVar(&pairs, "input", nil, "an input as `NAME=VALUE`; a value that is not a string is JSON")
	cmd.Flags().BoolVar(&c.yes, "yes", false, yesUsage)
	return cmd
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
	return console.WriteValue(os.Stdout, result.Result)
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
