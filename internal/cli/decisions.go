package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/evaluate"
	"github.com/engine/engine/internal/journal"
)

// journalFlags select records.
type journalFlags struct {
	*cli
	paths []string
	since time.Duration
}

func (f *journalFlags) setSince(text string) (err error) {
	days, inDays := strings.CutSuffix(text, "d")
	if f.since, err = time.ParseDuration(text); inDays {
		f.since, err = time.ParseDuration(days + "h")
		f.since *= 24
	}
	if err != nil || f.since <= 0 {
		return errors.New("give a time such as 30m, 12h or 7d")
	}
	return nil
}

func (f *journalFlags) query(decision string) (q journal.Query, err error) {
	if q.Decision = strings.TrimPrefix(decision, "decision."); f.since > 0 {
		q.Since = time.Now().Add(-f.since)
	}
	if len(f.paths) > 0 {
		q = q.Distinct()
		q.Files, err = journal.Files(f.paths...)
	} else if q.Files, err = journal.Files(engine.JournalDir(f.dir)); errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(f.dir)
	}
	return q, err
}

// each visits the records of a query.
func (f *journalFlags) each(cmd *cobra.Command, decision, id string, visit func(*journal.Record) error) error {
	q, err := f.query(decision)
	if q.ID = id; err == nil {
		_, err = q.Each(cmd.Context(), visit)
	}
	return err
}

func (c *cli) decisionsCommand() *cobra.Command {
	f := &journalFlags{cli: c}
	cmd := &cobra.Command{
		Use:   "decisions [NAME]",
		Short: "Sum up the journal: how often each shortcut was taken, why not, and what it saved",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			q, err := f.query(append(args, "")[0])
			if err != nil {
				return err
			}
			summaries, damaged, err := q.Summarize(cmd.Context())
			if err != nil {
				return err
			} else if damaged > 0 {
				warn(fmt.Sprintf("left out, as cut short or not of a journal: %s", console.Count(damaged, "line")))
			}
			return c.print(map[string]any{"decisions": summaries}, exitOK, func() { console.WriteSummaries(stdout, summaries) })
		},
	}
	cmd.PersistentFlags().StringArrayVar(&f.paths, "journal", nil, "read this file or folder in place of the project's journal; give one `PATH` for each machine")
	cmd.PersistentFlags().Func("since", "read only records of the latest `TIME`, such as 30m, 12h or 7d", f.setSince)
	cmd.AddCommand(f.listCommand(), f.exportCommand(), &cobra.Command{
		Use:   "show ID",
		Short: "Explain one decision",
		Args:  needs(1, 1, "give one id; `engine decisions list` shows the latest"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var found *journal.Record
			if err := f.each(cmd, "", args[0], func(r *journal.Record) error { found = r; return nil }); err != nil {
				return err
			} else if found == nil || args[0] == "" {
				return fmt.Errorf("the journal has no decision %q; `engine decisions list` shows the latest", args[0])
			}
			return c.print(found, exitOK, func() { console.WriteRecord(stdout, found) })
		},
	})
	return cmd
}

func (f *journalFlags) listCommand() *cobra.Command {
	var limit uint
	var disagreed bool
	cmd := &cobra.Command{
		Use:   "list [NAME]",
		Short: "List the latest decisions, with their ids",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			latest := []journal.Head{}
			trim := func() {
				slices.SortStableFunc(latest, func(a, b journal.Head) int { return a.Time.Compare(b.Time) })
				latest = slices.Delete(latest, 0, max(0, len(latest)-int(limit)))
			}
			err := f.each(cmd, append(args, "")[0], "", func(r *journal.Record) error {
				if !disagreed || r.Approved && r.Agrees != nil && !*r.Agrees {
					latest = append(latest, r.Head)
				}
				if len(latest) > 2*int(limit) {
					trim()
				}
				return nil
			})
			if trim(); err != nil {
				return err
			}
			return f.print(map[string]any{"records": latest}, exitOK, func() { console.WriteHeads(stdout, latest) })
		},
	}
	cmd.Flags().UintVar(&limit, "limit", 20, "list the latest `N`")
	cmd.Flags().BoolVar(&disagreed, "disagreed", false, "list only approved answers with which the fallback disagreed")
	return cmd
}

func (f *journalFlags) exportCommand() *cobra.Command {
	var trial string
	cmd := &cobra.Command{
		Use:   "export NAME",
		Short: "Print a decision's records as cases for eval and calibrate, labelled by the fallback",
		Args:  needs(1, 1, "name one decision, as in `engine decisions export route > cases.jsonl`"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains([]string{journal.Shadow, journal.Audit, "any"}, trial) {
				return fmt.Errorf("there is no trial %q; use shadow, audit or any", trial)
			}
			return f.withProject(cmd, func(project *engine.Project) error {
				d, err := project.Decision(args[0])
				if err != nil {
					return err
				}
				out := bufio.NewWriter(stdout)
				encoder, exported, all := json.NewEncoder(out), 0, 0
				encoder.SetEscapeHTML(false)
				err = f.each(cmd, d.Name, "", func(r *journal.Record) error {
					if all++; r.Fingerprint != d.Fingerprint() || !r.Answered() || trial != "any" && (r.Trial != trial || !r.Compared()) {
						return nil
					}
					exported++
					return encoder.Encode(evaluate.Export(r))
				})
				if err = cmp.Or(err, out.Flush()); err == nil && exported == 0 {
					err = fmt.Errorf("none of the %d records of %s is an answer to its present wording, kept with its state, from a trial of the kind %q; run it with mode = \"shadow\" and the journal's state on, or pass --trial any and label the cases yourself", all, d.Name, trial)
				} else if err == nil {
					fmt.Fprintf(os.Stderr, "Exported %d of %s.\n", exported, console.Count(all, "record"))
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&trial, "trial", journal.Shadow, "export the records of this `KIND`: shadow, audit, or any, also unlabelled ones")
	return cmd
}
