package cli

import (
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
			return c.withProject(cmd, func(project *engine.Project) error {
				diagnosis := project.Diagnose(cmd.Context())
				return c.print(diagnosis, exitCodeOfChecks(diagnosis.Checks), func() { console.WriteDiagnosis(stdout, diagnosis) })
			})
		},
	}
}

func exitCodeOfChecks(checks engine.Checks) exitCode {
	if slices.ContainsFunc(checks, func(check engine.Check) bool { return !check.OK }) {
		return exitFailed
	}
	return exitOK
}
