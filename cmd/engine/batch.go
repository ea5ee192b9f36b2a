package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
)

func addBatchFlags(flags *pflag.FlagSet, b *engine.Batch) {
	flags.StringVar(&b.File, "inputs", "", "run once for each row of a CSV or JSON Lines `FILE`; - is standard input")
	flags.StringVar(&b.Output, "output", "", "write the rows' results to `FILE`: CSV if it ends in .csv or .tsv, else JSON Lines")
	flags.IntVar(&b.Parallel, "parallel", 1, "run `N` rows at a time")
	flags.BoolVar(&b.Resume, "resume", false, "go on from where the same batch stopped")
	flags.BoolVar(&b.Restart, "restart", false, "run every row again, though the same batch stopped early")
}

func checkBatchFlags(flags *pflag.FlagSet, b engine.Batch) error {
	for _, name := range []string{"output", "parallel", "resume", "restart"} {
		if b.File == "" && flags.Changed(name) {
			return fmt.Errorf("--%s is for a batch; add --inputs FILE", name)
		}
	}
	switch extension := strings.ToLower(filepath.Ext(b.Output)); {
	case b.Parallel < 1 || b.Parallel > dsl.MaxParallel:
		return fmt.Errorf("--parallel must be from 1 to %d", dsl.MaxParallel)
	case b.Resume && b.Restart:
		return errors.New("give --resume or --restart, not both")
	case slices.Contains([]string{".xlsx", ".xls", ".ods", ".hcl"}, extension):
		return fmt.Errorf("--output cannot be a %s file; end its name in .csv, .tsv or .jsonl", extension)
	}
	return nil
}

// runBatch shows a batch's progress, and ends with its summary.
func (c *cli) runBatch(b engine.Batch, run func(engine.Batch) (*engine.BatchSummary, error)) error {
	view := console.NewBatchView(b.File, b.Output == "")
	b.Stdout, b.Observe = os.Stdout, view.Observe
	summary, err := run(b)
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
	case summary.Statuses[engine.Error] > 0:
		return exitBroke
	case summary.Invalid > 0:
		return exitUsage
	case summary.Statuses[engine.Unknown] > 0:
		return exitUnknown
	}
	return exitOK
}
