package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/job"
)

// fleetFlags say how engine-worker reaches its fleet.
type fleetFlags struct {
	job.Settings
	dial       func(context.Context, job.Settings) (job.Queue, error)
	repeatable bool
}

const (
	// openJobs is how many jobs a submission keeps queued or running, unless it is told otherwise.
	openJobs     = 64
	mostOpenJobs = 2000
)

// WorkerMain is the command engine-worker.
func WorkerMain(dial func(context.Context, job.Settings) (job.Queue, error)) {
	c := &cli{fleet: &fleetFlags{dial: dial}}
	root := c.newRoot("engine-worker", "Run test plans and batches over a fleet of machines, through Temporal")
	flags := root.PersistentFlags()
	flags.StringVar(&c.fleet.Address, "temporal", "", "the server's `HOST:PORT`; by default $TEMPORAL_ADDRESS, or localhost:7233")
	flags.StringVar(&c.fleet.Namespace, "namespace", "", "by default $TEMPORAL_NAMESPACE, or default")
	flags.StringVar(&c.fleet.Name, "queue", "engine", "the fleet's `NAME`")

	submit := group("submit", "Run test plans or a batch on the workers", c.qaCommand(), c.runCommand())
	submit.PersistentFlags().BoolVar(&c.fleet.repeatable, "repeatable", false, "mark all the work as safe to run again if its worker dies")
	submit.PersistentFlags().DurationVar(&c.fleet.LostAfter, "lost-after", 30*time.Second, "how long a worker may be silent before it counts as dead")
	root.AddCommand(c.serveCommand(), submit, c.versionCommand())
	c.execute(root)
}

// withFleet gives the fleet of engine-worker, and none in engine.
func (c *cli) withFleet(ctx context.Context, use func(engine.Fleet) error) error {
	if c.fleet == nil {
		return use(nil)
	}
	if c.fleet.LostAfter < 3*time.Second {
		return errors.New("--lost-after must be at least 3s, as workers answer each second")
	}
	c.fleet.Warn = func(message string) { c.options.Warn(message) }
	queue, err := c.fleet.dial(ctx, c.fleet.Settings)
	if err != nil {
		return err
	}
	defer queue.Close()
	return use(queue)
}

// forFleet takes from a command of engine what does not apply to engine-worker.
func (c *cli) forFleet(cmd *cobra.Command) *cobra.Command {
	if c.fleet != nil {
		cmd.Example, cmd.Long = "", ""
		_, _ = cmd.Flags().MarkHidden("dry-run"), cmd.Flags().MarkHidden("merge") // each command has one of them
	}
	return cmd
}

// addParallel adds --parallel, and returns its check.
func (c *cli) addParallel(cmd *cobra.Command, value *int, what string, most int) func() error {
	if c.fleet == nil {
		cmd.Flags().IntVar(value, "parallel", 1, "run `N` "+what+" at a time")
	} else {
		most = mostOpenJobs
		cmd.Flags().IntVar(value, "parallel", openJobs, "keep up to `N` jobs queued or running; the workers' own --parallel bounds those that run")
	}
	return func() error { return checkRange("parallel", *value, most) }
}

func (c *cli) serveCommand() *cobra.Command {
	var parallel int
	var variables []string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Take work for this project's flow files, until Ctrl-C or SIGTERM",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := checkRange("parallel", parallel, maxParallel); err != nil {
				return err
			}
			defer trace(ctx)()
			worker, err := engine.NewWorker(ctx, c.dir, c.options, variables...)
			if err != nil {
				return err
			}
			defer worker.Close()
			queue, err := c.fleet.dial(ctx, c.fleet.Settings)
			if err != nil {
				return err
			}
			defer queue.Close()
			fmt.Fprintf(os.Stderr, "Serving the queue %s with the flow files %s, %d at a time.\n", c.fleet.Name, worker.Flows, parallel)
			return queue.Serve(ctx, worker.Flows, parallel, worker.Do)
		},
	}
	cmd.Flags().IntVar(&parallel, "parallel", 2, "do `N` jobs at a time")
	cmd.Flags().StringArrayVar(&variables, "pass-env", nil, "let plans name this `VARIABLE` as ${env.VARIABLE}")
	c.addModelFlags(cmd)
	return cmd
}
