package cli

import (
	_ "embed"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
)

//go:embed skill.md
var skill string

var (
	roleFlag   = inputFlag{"role", "role", "the control's `ROLE`, such as button or link", textFlag}
	withinFlag = inputFlag{"within", "within", "`TEXT` of its row, card or dialog", textFlag}
	dialogFlag = inputFlag{"accept-dialog", "accept_dialog", "accept a native confirm", switchFlag}

	primaCommands = []flowCommand{
		{use: "go TARGET", short: "Go to a URL, a path or a described page", flow: "prima_go", positional: []string{"target"}, flags: []inputFlag{urlFlag}},
		{use: "do INSTRUCTION...", short: "Carry out instructions in order", flow: "prima_do", variadic: "instructions", flags: resumeFlags},
		{use: "check SCENARIO", short: "Test a scenario from the current page", flow: "prima_check", positional: []string{"scenario"},
			flags: []inputFlag{{"expected", "expected", "an expected `OUTCOME`; may be repeated", listFlag}}},
		{use: "verify CLAIM", short: "Verify a claim by assertions", flow: "prima_verify", positional: []string{"claim"}},
		{use: "ask QUESTION", short: "Ask a model about the page", flow: "prima_ask", positional: []string{"question"}},
		{use: "state", short: "Print the page's text and controls", flow: "prima_state",
			flags: []inputFlag{{"scope", "scope", "viewport (the default) or page", textFlag}, {"find", "find", "keep only what is near these `WORDS`", textFlag}}},
		{use: "report", short: "Write the session's commands and results as Markdown", flow: "prima_report"},
		{use: "click TARGET", short: "Click a control, by ref or name", flow: "prima_click", positional: []string{"target"},
			flags: []inputFlag{roleFlag, withinFlag, dialogFlag}},
		{use: "type TARGET TEXT", short: "Replace a field's text", flow: "prima_type", positional: []string{"target", "text"},
			flags: []inputFlag{roleFlag, withinFlag, dialogFlag, {"submit", "submit", "press Enter afterwards", switchFlag}}},
		{use: "choose TARGET OPTION", short: "Pick an option of a list", flow: "prima_choose", positional: []string{"target", "option"}, flags: []inputFlag{withinFlag, dialogFlag}},
		{use: "press KEY", short: "Press a key, such as Enter or Control+a", flow: "prima_press", positional: []string{"key"}, flags: []inputFlag{dialogFlag}},
		{use: "assert KIND TEXT", short: "Assert text, no_text, message, url, title, control or count", flow: "prima_assert", positional: []string{"kind", "text"},
			flags: []inputFlag{roleFlag, withinFlag, {"state", "state", "for control: checked, disabled, …", textFlag},
				{"value", "value", "for control: the exact value", textFlag}, {"count", "count", "for count: how many; by default 1", textFlag}}},
		{use: "screenshot", short: "Save a picture of the viewport", flow: "prima_screenshot"},
	}
)

func (c *cli) primaCommand() *cobra.Command {
	start := c.flowCommand(flowCommand{use: "start", short: "Start the session's browser; other commands do so too", flow: "prima_state"})
	prima := group("prima", "Drive a browser that stays open between commands",
		group("browser", "Start, stop or look at the session", start,
			c.sessionCommand("status", "Tell whether the session is running", "running", engine.StatusOfSession),
			c.sessionCommand("stop", "End the session and its browser", "stopped", engine.StopSession)),
		&cobra.Command{Use: "skill", Short: "Print a short guide for coding agents", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) { fmt.Print(skill) }})
	for _, spec := range primaCommands {
		prima.AddCommand(c.flowCommand(spec))
	}
	c.addSessionFlags(prima)
	return prima
}

func (c *cli) sessionCommand(use, short, state string, ask func(dir, name string) (engine.SessionStatus, error)) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		status, err := ask(c.dir, c.sessionName())
		switch {
		case err != nil:
		case c.json:
			err = printJSON(status)
		case status.Running:
			fmt.Printf("%s: session %s, process %d\n", state, c.sessionName(), status.PID)
		default:
			fmt.Printf("not running: session %s\n", c.sessionName())
		}
		return err
	}}
}
