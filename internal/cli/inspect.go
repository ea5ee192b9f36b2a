package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/graph"
	"github.com/engine/engine/internal/terminal"
)

// own lists the flows and decisions that the project itself declares.
func own(project *engine.Project) (flows, decisions []*dsl.Action) {
	for _, a := range project.Actions() {
		switch {
		case a.Decl() == nil || a.Decl().Origin != dsl.FromProject:
		case a.Flow != nil:
			flows = append(flows, a)
		default:
			decisions = append(decisions, a)
		}
	}
	return flows, decisions
}

func (c *cli) validateCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check engine.hcl and every flow and test file, and report all problems",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c.options.Tests = true
			err := c.withProject(cmd, func(project *engine.Project) error {
				warnings, code := append(dsl.Problems{}, project.Warnings()...), exitOK
				if strict && len(warnings) > 0 {
					code = exitFailed
				}
				return c.print(map[string]any{"valid": true, "problems": dsl.Problems{}, "warnings": warnings}, code, func() {
					if len(warnings) > 0 {
						fmt.Fprintln(os.Stderr, warnings.Describe("warning"))
					}
					flows, decisions := own(project)
					if len(flows)+len(decisions) == 0 {
						warn("the project has no flows of its own; they go in flows/*.hcl")
					}
					fmt.Fprintf(stdout, "Valid: %s and %s.\n", console.Count(len(flows), "flow"), console.Count(len(decisions), "decision"))
				})
			})
			if problems, invalid := errors.AsType[dsl.Problems](err); invalid && c.json {
				return c.print(map[string]any{"valid": false, "problems": problems}, exitUsage, nil)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 if there is a warning")
	return cmd
}

func (c *cli) listCommand() *cobra.Command {
	var flow string
	cmd := &cobra.Command{
		Use:   "list [NAME]",
		Short: "List the flows, decisions and actions, or describe one in full",
		Example: `  engine list
  engine list --flow triage    # the decisions that a flow reaches, and whether each is on
  engine list http.request`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeFlows,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withProject(cmd, func(project *engine.Project) (err error) {
				actions := project.Actions()
				if len(args) == 1 {
					if actions[0], err = findAny(project, args[0]); err != nil {
						return err
					}
					if actions = actions[:1]; actions[0].Flow != nil {
						flow = cmp.Or(flow, actions[0].Name)
					}
				}
				shortcuts, err := project.Shortcuts(flow)
				if err != nil {
					return err
				}
				if flow != "" {
					actions = reached(project, actions, len(args) == 1, shortcuts)
				}
				catalog := console.NewCatalog(actions, shortcuts)
				return c.print(catalog, exitOK, func() { catalog.Write(stdout, len(args) == 1) })
			})
		},
	}
	cmd.Flags().StringVar(&flow, "flow", "", "list only the decisions that this `FLOW` reaches, and whether each is on there")
	return cmd
}

// reached lists the decisions that a flow reaches, after the one that was named, if any.
func reached(project *engine.Project, actions []*dsl.Action, named bool, shortcuts map[string][]engine.Shortcut) (listed []*dsl.Action) {
	if named {
		if listed = actions; actions[0].Flow == nil {
			return listed
		}
	}
	for _, a := range project.Actions() {
		if a.Decision != nil && shortcuts[a.Decision.Name] != nil {
			listed = append(listed, a)
		}
	}
	return listed
}

// findAny also takes a decision by its short name.
func findAny(project *engine.Project, name string) (*dsl.Action, error) {
	found, err := project.Find(name)
	if d, missing := project.Decision(name); err != nil && missing == nil {
		return d.Action, nil
	}
	return found, err
}

func (c *cli) graphCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "graph [NAME...]",
		Short:             "Draw flows and decisions, by default the project's own, as Mermaid or DOT",
		Example:           "  engine graph triage --format dot | dot -Tsvg > triage.svg",
		ValidArgsFunction: c.completeFlows,
		RunE: func(cmd *cobra.Command, names []string) error {
			write := map[string]func(*graph.Graph) string{"mermaid": (*graph.Graph).Mermaid, "dot": (*graph.Graph).DOT}[strings.ToLower(format)]
			if write == nil {
				return fmt.Errorf("there is no format %q; use mermaid or dot", format)
			}
			return c.withProject(cmd, func(project *engine.Project) error {
				var roots []*dsl.Action
				for _, name := range names {
					root, err := findAny(project, name)
					if err != nil {
						return err
					}
					roots = append(roots, root)
				}
				if flows, decisions := own(project); len(names) == 0 {
					roots = slices.Concat(flows, decisions)
				}
				if len(roots) == 0 {
					return errors.New("the project has no flows of its own; name a built-in one, as in `engine graph prima_go`")
				}
				text := write(graph.New(project.Program(), roots))
				return c.print(map[string]string{"graph": text}, exitOK, func() { fmt.Fprint(stdout, terminal.Plain(text)) })
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "mermaid", "mermaid or dot")
	return cmd
}
