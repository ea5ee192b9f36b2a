package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
)

func (c *cli) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "List where text goes, and check the browser, models, keys and plugins",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := c.open(cmd.Context())
			if err != nil {
				return err
			}
			defer project.Close()
			diagnosis, code := project.Diagnose(cmd.Context()), exitOK
			if slices.ContainsFunc(diagnosis.Checks, func(check engine.Check) bool { return !check.OK }) {
				code = exitFailed
			}
			if c.json {
				return cmp.Or(printJSON(diagnosis), error(code))
			}
			console.WriteDiagnosis(os.Stdout, diagnosis)
			return code
		},
	}
}
