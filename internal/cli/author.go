package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/textfile"
)

func (c *cli) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small project that runs and tests green with no key",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, c.dir)[0]
			names, err := engine.NewProject(dir)
			if err != nil {
				return err
			}
			return c.print(map[string]any{"files": names}, exitOK, func() {
				for _, name := range names {
					fmt.Fprintln(stdout, "wrote", filepath.Join(dir, name))
				}
				fmt.Fprintln(stdout, "\nIn that folder, try:\n  engine run triage --input ticket=billing\n  engine test")
			})
		},
	}
}

func (c *cli) fmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt [FILE...]",
		Short: "Give the project's .hcl files the standard layout, and name those that change",
		RunE: func(_ *cobra.Command, paths []string) error {
			files, err := c.filesToFormat(paths)
			if err != nil {
				return err
			}
			changed, code := []string{}, exitOK
			var problems dsl.Problems
			for _, file := range files {
				formatted, more := dsl.Format(file)
				if problems = append(problems, more...); more != nil || bytes.Equal(formatted, file.Content) {
					continue
				}
				if changed = append(changed, file.Name); check {
					code = exitFailed
				} else if err := textfile.Replace(file.Name, formatted); err != nil {
					return err
				}
			}
			if problems != nil {
				code = exitUsage
				fmt.Fprintln(os.Stderr, problems.Error())
			}
			return c.print(map[string]any{"changed": changed}, code, func() {
				for _, name := range changed {
					fmt.Fprintln(stdout, name)
				}
			})
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and exit with 1 if a file would change")
	return cmd
}

func (c *cli) filesToFormat(paths []string) (files []dsl.File, err error) {
	if len(paths) == 0 {
		paths = []string{c.dir}
	}
	for _, path := range paths {
		found, err := engine.ProjectFiles(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func (c *cli) testCommand() *cobra.Command {
	var grep, junit string
	var minCoverage float64
	cmd := &cobra.Command{
		Use:   "test",
		Short: "Run the project's *.test.hcl files, with scripted answers and mocked actions",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pattern, err := regexp.Compile("(?i)" + grep)
			if err != nil {
				return fmt.Errorf("--grep takes a regular expression: %w", err)
			}
			if minCoverage < 0 || minCoverage > 100 || minCoverage > 0 && minCoverage <= 1 {
				return errors.New("--min-coverage is a percentage, such as 100")
			}
			if err := prepareReports(nil, junit); err != nil {
				return err
			}
			c.options.Tests = true
			return c.withProject(cmd, func(project *engine.Project) error {
				report, shortfall, code := project.RunTests(cmd.Context(), pattern), "", exitOK
				switch covered, all := report.Branches(); {
				case len(report.Tests) == 0 && grep != "":
					shortfall = "no test's title matches --grep"
				case len(report.Tests) == 0:
					shortfall = "no test was found; tests go in tests/*.test.hcl, or beside the flows"
				case float64(100*covered) < minCoverage*float64(all):
					shortfall = fmt.Sprintf("the tests cover %d of %d branches, which is under %g%%", covered, all, minCoverage)
				}
				if shortfall != "" || report.Failed() > 0 {
					code = exitFailed
				}
				if shortfall != "" {
					defer fmt.Fprintln(os.Stderr, shortfall)
				}
				if err := writeReport(junit, func(w io.Writer) error { return report.WriteJUnit(w, shortfall) }); err != nil {
					return err
				}
				return c.print(report, code, func() { console.WriteTests(stdout, report) })
			})
		},
	}
	cmd.Flags().StringVar(&grep, "grep", "", "run only the tests whose title matches this `PATTERN`, in any letter case")
	cmd.Flags().StringVar(&junit, "junit", "", "write a JUnit report to `FILE`")
	cmd.Flags().Float64Var(&minCoverage, "min-coverage", 0, "fail if the tests cover under this `PERCENT` of the decisions' branches")
	return cmd
}
