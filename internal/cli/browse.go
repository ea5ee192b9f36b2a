package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/envelope"
	"github.com/engine/engine/internal/terminal"
)

func (c *cli) browseCommand() *cobra.Command {
	cmd := c.flowCommand(flowCommand{
		use: "browse GOAL", short: "Work toward a goal in a browser that stays open", flow: "browse", positional: []string{"goal"},
		flags: append([]inputFlag{urlFlag}, resumeFlags...),
	})
	cmd.Long = cmd.Short + `.

A decision model picks each step. A chat model writes text, settles doubtful steps and
checks the result; without one, those jobs come back to you with exit code 3 and the
command that goes on from there. A consequential move always needs your consent.`
	cmd.Example = `  engine browse "find flights to Oslo" --url https://example.com --value From=Rome --value To=Oslo`
	c.addSessionFlags(cmd)
	return cmd
}

const yesUsage = "consent to every consequential move of this run"

func (c *cli) addSessionFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&c.session, "session", "", "the session's `NAME`; by default $ENGINE_SESSION, or default")
	cmd.PersistentFlags().BoolVar(&c.yes, "yes", false, yesUsage)
}

func (c *cli) sessionName() string { return cmp.Or(c.session, os.Getenv("ENGINE_SESSION"), "default") }

// runInSession runs a flow in the shared session, and prints its envelope.
func (c *cli) runInSession(cmd *cobra.Command, flow string, inputs engine.Inputs, resume func(engine.Inputs) string) error {
	defer trace(cmd.Context())()
	c.options.Only = flow
	project, err := c.open(cmd.Context())
	if err != nil {
		return err
	}
	defer project.Close()
	session, err := project.SharedSession(c.sessionName())
	if err != nil {
		return err
	}
	defer session.Close()
	options := c.consent()
	if !c.json && isatty.IsTerminal(os.Stderr.Fd()) {
		options = append(options, engine.Observe(console.Account(os.Stderr)))
	}
	result, err := session.Run(cmd.Context(), flow, inputs, options...)
	if err != nil {
		return err
	}

	var command string
	if next := result.Resume(inputs); next != nil {
		command = resume(next)
	} else if cmd.Context().Err() != nil && cmd.Flags().Lookup("resume") != nil {
		command = resume(engine.Inputs{"resume": true})
	}
	if c.json {
		return cmp.Or(printJSON(struct {
			*engine.Result
			Resume string `json:"resume,omitempty"`
		}{result, command}), error(exitCodeOf(result)))
	}
	fmt.Println(envelope.Text(result.Status, result.Message, result.Result))
	if result.Status == engine.Unknown {
		fmt.Println("reason:", terminal.Plain(result.Reason))
	}
	if command != "" {
		fmt.Println("to go on:", terminal.Plain(command))
	}
	return exitCodeOf(result)
}
