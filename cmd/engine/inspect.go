package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
)

func (c *cli) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Check engine.hcl and every flow file, and report all problems",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := c.open(cmd.Context())
			if problems, invalid := errors.AsType[dsl.Problems](err); invalid && c.json {
				return cmp.Or(printJSON(map[string]any{"valid": false, "problems": problems}), error(exitUsage))
			} else if err != nil {
				return err
			}
			defer project.Close()
			if c.json {
				return printJSON(map[string]any{"valid": true, "problems": dsl.Problems{}})
			}
			flows, decisions := 0, 0
			for _, a := range project.Actions() {
				switch {
				case a.Flow != nil && a.Flow.Origin == dsl.FromProject:
					flows++
				case a.Decision != nil && a.Decision.Origin == dsl.FromProject:
					decisions++
				}
			}
			if flows+decisions == 0 {
				warn("the project has no flows of its own; they go in flows/*.hcl")
			}
			_, err = fmt.Printf("Valid: %s and %s.\n", console.Count(flows, "flow"), console.Count(decisions, "decision"))
			return err
		},
	}
}

func (c *cli) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the flows, decisions and actions; with --json, their types too",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := c.open(cmd.Context())
			if err != nil {
				return err
			}
			defer project.Close()
			catalog := console.NewCatalog(project.Actions())
			if c.json {
				return printJSON(catalog)
			}
			return catalog.Write(os.Stdout)
		},
	}
}
