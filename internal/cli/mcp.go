package cli

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/engine/engine/internal/mcpserver"
)

func (c *cli) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the browser, Prima and marked flows to a coding agent, over stdio",
		Long: `Serve the browser, Prima and marked flows to a coding agent, over stdio.

The server has a browser of its own. With --session it uses that session of ` + "`engine prima`" + ` instead.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer trace(cmd.Context())()
			project, err := c.open(cmd.Context())
			if err != nil {
				return err
			}
			defer project.Close()
			open, name := project.SharedSession, c.session
			if name == "" {
				open, name = project.NewSession, "mcp"
			}
			session, err := open(name)
			if err != nil {
				return err
			}
			defer session.Close()
			if err := mcpserver.New(project, session, version(), c.yes).Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil {
				return err
			}
			return nil // a signal is how a client stops its server
		},
	}
	c.addSessionFlags(cmd)
	return cmd
}
