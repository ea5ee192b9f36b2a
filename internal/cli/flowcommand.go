package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/engine/engine"
)

// flowCommand describes a command that is a built-in flow.
type flowCommand struct {
	use, short, flow string
	positional       []string // the inputs that arguments give
	variadic         string   // or the list input that all of them give
	flags            []inputFlag
}

// inputFlag gives a flow's input.
type inputFlag struct {
	name, input, usage string
	kind               flagKind
}

type flagKind int

const (
	textFlag flagKind = iota
	switchFlag
	listFlag
	pairsFlag
)

var (
	urlFlag     = inputFlag{"url", "url", "where to start; by default the current page", textFlag}
	resumeFlags = []inputFlag{
		{"value", "values", "a field's text, as `NAME=TEXT`; NAME may be a ref", pairsFlag},
		{"resume", "resume", "go on from a hand-back, with its history", switchFlag},
		{"click", "click", "with --resume: the `REF` to click next", textFlag},
		{"confirm", "confirm", "with --resume: the `REF` that the user has agreed to", textFlag},
	}
)

func (c *cli) flowCommand(spec flowCommand) *cobra.Command {
	cmd := &cobra.Command{Use: spec.use, Short: spec.short}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if spec.variadic == "" && len(args) != len(spec.positional) || spec.variadic != "" && len(args) == 0 {
			return fmt.Errorf("usage: %s; put an argument of several words in quotes", cmd.UseLine())
		}
		return nil
	}
	for _, flag := range spec.flags {
		switch flag.kind {
		case textFlag:
			cmd.Flags().String(flag.name, "", flag.usage)
		case switchFlag:
			cmd.Flags().Bool(flag.name, false, flag.usage)
		case listFlag, pairsFlag:
			cmd.Flags().StringArray(flag.name, nil, flag.usage)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inputs, err := spec.inputs(cmd.Flags(), args)
		if err != nil {
			return err
		}
		return c.runInSession(cmd, spec.flow, inputs, func(next engine.Inputs) string { return spec.commandLine(cmd, args, next) })
	}
	return cmd
}

func (spec flowCommand) inputs(flags *pflag.FlagSet, args []string) (engine.Inputs, error) {
	inputs := engine.Inputs{}
	if spec.variadic != "" {
		inputs[spec.variadic] = args
	}
	for i, name := range spec.positional {
		inputs[name] = engine.Text(args[i])
	}
	for _, flag := range spec.flags {
		if !flags.Changed(flag.name) {
			continue
		}
		value := flags.Lookup(flag.name).Value
		inputs[flag.input] = engine.Text(value.String())
		if list, ok := value.(pflag.SliceValue); ok && flag.kind == listFlag {
			inputs[flag.input] = list.GetSlice()
		} else if ok {
			pairs, err := parsePairs(flag.name, list.GetSlice())
			if err != nil {
				return nil, err
			}
			inputs[flag.input] = pairs
		}
	}
	return inputs, nil
}

// commandLine writes the command that gives a flow these inputs, with the shared flags of this call. --yes is for one run.
func (spec flowCommand) commandLine(cmd *cobra.Command, args []string, inputs engine.Inputs) string {
	words := strings.Fields(cmd.CommandPath())
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "yes" && !slices.ContainsFunc(spec.flags, func(own inputFlag) bool { return own.name == flag.Name }) {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	for _, flag := range spec.flags {
		switch value := inputs[flag.input].(type) {
		case bool:
			words = append(words, "--"+flag.name)
		case string:
			words = append(words, "--"+flag.name, value)
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				words = append(words, "--"+flag.name, fmt.Sprint(name, "=", value[name]))
			}
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) {
		words = append(words, "--")
	}
	return shellescape.QuoteCommand(append(words, args...))
}
