package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
)

// batchFlags are those of `run` with --inputs.
type batchFlags struct {
	engine.Batch
	checkParallel func() error
}

const largestChunk = 1000

func (c *cli) addBatchFlags(cmd *cobra.Command, b *batchFlags) {
	flags := cmd.Flags()
	flags.StringVar(&b.File, "inputs", "", "run once for each row of a CSV or JSON Lines `FILE`; - is standard input")
	flags.StringVar(&b.Output, "output", "", "write the rows' results to `FILE`: CSV if it ends in .csv or .tsv, else JSON Lines")
	flags.BoolVar(&b.Resume, "resume", false, "go on from where the same batch stopped")
	flags.BoolVar(&b.Restart, "restart", false, "run every row again, though the same batch stopped early")
	if b.Chunk, b.checkParallel = 1, c.addParallel(cmd, &b.Parallel, "rows", dsl.MaxParallel); c.fleet != nil {
		flags.IntVar(&b.Chunk, "chunk", 50, "give a worker `N` rows at a time")
		_ = cmd.MarkFlagRequired("inputs") // fails only for an unknown flag
	}
}

func (b *batchFlags) check(flags *pflag.FlagSet) error {
	for _, name := range []string{"output", "parallel", "resume", "restart"} {
		if b.File == "" && flags.Changed(name) {
			return fmt.Errorf("--%s is for a batch; add --inputs FILE", name)
		}
	}
	switch extension := strings.ToLower(filepath.Ext(b.Output)); {
	case b.Resume && b.Restart:
		return errors.New("give --resume or --restart, not both")
	case slices.Contains([]string{".xlsx", ".xls", ".ods", ".hcl"}, extension):
		return fmt.Errorf("--output cannot be a %s file; end its name in .csv, .tsv or .jsonl", extension)
	}
	return cmp.Or(b.checkParallel(), checkRange("chunk", b.Chunk, largestChunk))
}

// runBatch shows a batch's progress, and ends with its summary.
func (c *cli) runBatch(ctx context.Context, project *engine.Project, b engine.Batch, options []engine.RunOption) error {
	b.Repeatable = b.Fleet != nil && c.fleet.repeatable
	view := console.NewBatchView(b.File, b.Output == "")
	b.Stdout, b.Observe = os.Stdout, view.Observe
	summary, err := project.RunBatch(ctx, b, options...)
	if view.Close(); summary == nil {
		return err
	}
	if c.json && b.Output != "" && err == nil { // else stdout has the rows
		err = printJSON(summary)
	}
	fmt.Fprintln(os.Stderr, console.BatchSummary(summary))
	switch {
	case err != nil:
		return err
	case summary.Statuses[engine.Failed] > 0:
		return exitFailed
	case summary.Statuses[engine.Error] > 0, summary.Interrupted:
		return exitBroke
	case summary.Invalid > 0:
		return exitUsage
	case summary.Statuses[engine.Unknown] > 0:
		return exitUnknown
	}
	return exitOK
}
