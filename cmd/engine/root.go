package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/terminal"
	"github.com/engine/engine/internal/tracing/otlp"
)

// cli holds the flags that all commands share.
type cli struct {
	dir     string
	json    bool
	options engine.Options
	session string
	yes     bool
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "engine",
		Short: "Run flows whose decision points can cost a shortcut, never a check",
		Long: `Run flows whose decision points can cost a shortcut, never a check.

Exit codes: 0 succeeded, 1 the thing checked failed, 2 bad usage or invalid files,
3 could not tell or handed back, 4 a model, browser or plugin broke, 130 interrupted.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "project", "C", ".", "the project's folder, `DIR`")
	flags.BoolVar(&c.json, "json", false, "print the result as JSON")
	flags.BoolVar(&c.options.NoDirect, "no-direct", false, "switch decision points off")
	flags.BoolVar(&c.options.NoTool, "no-tool", false, "switch the judge tool off")
	flags.StringVar(&c.options.DecisionModel, "decision-model", "", "the decision `MODELS` to ask, such as match,typesafe/jev-latest; or none")
	flags.StringVar(&c.options.ChatModel, "chat-model", "", "the default chat `MODEL`, such as ollama/qwen3")
	flags.BoolVar(&c.options.Headed, "headed", false, "show the browser's window")
	_ = root.MarkPersistentFlagDirname("project") // fails only for an unknown flag
	root.AddCommand(c.runCommand(), c.qaCommand(), c.browseCommand(), c.primaCommand(), c.mcpCommand(), c.doctorCommand(),
		c.validateCommand(), c.listCommand(), c.versionCommand())
	return root
}

func (c *cli) open(ctx context.Context) (*engine.Project, error) {
	c.options.Warn = warn
	return engine.Open(ctx, c.dir, c.options)
}

// trace starts exporting spans, if the environment asks for that. Call the result before exit.
func trace(ctx context.Context) (flush func()) {
	flush, err := otlp.Start(ctx, version(), warn)
	if err != nil {
		warn(err.Error() + "; no traces are exported")
	}
	return flush
}

func warn(message string) { fmt.Fprintln(os.Stderr, "warning:", terminal.Plain(message)) }

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if c.json {
				return printJSON(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
			}
			_, err := fmt.Printf("engine %s (%s, %s)\n", version(), runtime.Version(), platform)
			return err
		},
	}
}
