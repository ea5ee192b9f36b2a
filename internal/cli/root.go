package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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
	fleet   *fleetFlags // nil unless the command is engine-worker
}

func (c *cli) newRoot(name, short string) *cobra.Command {
	root := &cobra.Command{
		Use:   name,
		Short: short,
		Long: short + `.

Exit codes: 0 succeeded, 1 the thing checked failed, 2 bad usage or invalid files,
3 could not tell or handed back, 4 a model, browser or plugin broke, 130 interrupted.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	c.options.Warn = warn
	flags := root.PersistentFlags()
	flags.StringVarP(&c.dir, "project", "C", ".", "the project's folder, `DIR`")
	flags.BoolVar(&c.json, "json", false, "print the result as JSON")
	flags.BoolVar(&c.options.NoDirect, "no-direct", false, "switch decision points off")
	flags.BoolVar(&c.options.NoTool, "no-tool", false, "switch the judge tool off")
	_ = root.MarkPersistentFlagDirname("project") // fails only for an unknown flag
	return root
}

// addModelFlags is for the commands whose own process asks the models and drives the browser.
func (c *cli) addModelFlags(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.options.DecisionModel, "decision-model", "", "the decision `MODELS` to ask, such as match,typesafe/jev-latest; or none")
	flags.StringVar(&c.options.ChatModel, "chat-model", "", "the default chat `MODEL`, such as ollama/qwen3")
	flags.BoolVar(&c.options.Headed, "headed", false, "show the browser's window")
}

func (c *cli) root() *cobra.Command {
	root := c.newRoot("engine", "Run flows whose decision points can cost a shortcut, never a check")
	c.addModelFlags(root)
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Write and run flows", c.initCommand(), c.runCommand(), c.validateCommand(), c.testCommand(), c.fmtCommand(), c.listCommand(), c.graphCommand())
	section("Test and browse web applications", c.qaCommand(), c.browseCommand(), c.primaCommand(), c.mcpCommand())
	section("Measure shortcuts", c.decisionsCommand(), c.evalCommand(), c.calibrateCommand())
	root.AddCommand(c.pluginsCommand(), c.doctorCommand(), c.versionCommand())
	return root
}

func (c *cli) open(ctx context.Context) (*engine.Project, error) {
	return engine.Open(ctx, c.dir, c.options)
}

func (c *cli) withProject(cmd *cobra.Command, use func(*engine.Project) error) error {
	project, err := c.open(cmd.Context())
	if err != nil {
		return err
	}
	defer project.Close()
	return use(project)
}

// print writes a command's result, as JSON or as text, and ends the command with a code.
func (c *cli) print(result any, code exitCode, asText func()) error {
	if c.json {
		return cmp.Or(printJSON(result), error(code))
	}
	asText()
	return code
}

// needs takes from least to most arguments, and otherwise gives the advice.
func needs(least, most int, advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return errors.New(advice)
		}
		return nil
	}
}

func checkRange(flag string, value, most int) error {
	if value < 1 || value > most {
		return fmt.Errorf("--%s must be from 1 to %d", flag, most)
	}
	return nil
}

// group makes a command that only holds others. Cobra would print help, and exit 0, for a misspelt one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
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
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// stamped is the version that `make dist` sets.
var stamped string

func version() string {
	if stamped != "" {
		return stamped
	}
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if c.json {
				return printJSON(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
			}
			_, err := fmt.Printf("%s %s (%s, %s)\n", cmd.Root().Name(), version(), runtime.Version(), platform)
			return err
		},
	}
}
