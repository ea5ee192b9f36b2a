// Package playwright writes scenarios that have run as Playwright tests.
package playwright

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/internal/textfile"
)

const (
	// header marks the files that an export may replace.
	header      = "// Written by `engine qa --export playwright`. Remove this line to keep the file from being replaced.\n"
	configName  = "playwright.config.ts"
	supportName = "support.ts"
)

//go:embed *.tmpl support.ts
var files embed.FS

// Test is one scenario. Its texts have the references of a recording.
type Test struct {
	Plan, Title string // the plan's file, and the scenario's title
	URL         string
	Expected    []string
	Hooks       []string // the setup and teardown flows, which have no counterpart
	Recording   recording.Recording
	// Fails is why it fails after its last step, where no assertion shows that. Unsettled is why it is left out as fixme.
	Fails, Unsettled string
}

// Export is a folder of tests.
type Export struct {
	Dir     string
	Site    string            // the origin that tests use unless BASE_URL names another
	Secrets map[string]string // the variable of each secret, by placeholder
}

// Prepare makes the folder, and fails if writing these plans' tests would replace somebody's own file,
// or drop the test of a scenario that the run leaves out. Those are given by plan.
func (e Export) Prepare(plans []string, unselected map[string][]string) error {
	if err := os.MkdirAll(e.Dir, 0o777); err != nil {
		return fmt.Errorf("tests cannot be exported to %s: %w", e.Dir, err)
	}
	names := []string{supportName}
	for plan, name := range specNames(plans) {
		names = append(names, name)
		earlier, _ := textfile.Read(filepath.Join(e.Dir, name)) // mayWrite reports one that cannot be read
		for _, title := range unselected[plan] {
			if bytes.Contains(earlier, []byte("test("+literal(title))) {
				return fmt.Errorf("the export would drop the test %q from %s, as the run leaves that scenario out; run the whole plan, or export to another folder", title, filepath.Join(e.Dir, name))
			}
		}
	}
	for _, name := range names {
		if !e.mayWrite(name) {
			return fmt.Errorf("the export would replace %s, which it did not write; move that file, or export to another folder", filepath.Join(e.Dir, name))
		}
	}
	return nil
}

func (e Export) mayWrite(name string) bool {
	content, err := textfile.Read(filepath.Join(e.Dir, name))
	return errors.Is(err, os.ErrNotExist) || bytes.Contains(content, []byte(strings.TrimSpace(header)))
}

// specNames gives each plan's file of tests.
func specNames(plans []string) map[string]string {
	names, taken := map[string]string{}, recording.Names{}
	for _, plan := range plans {
		if names[plan] == "" {
			names[plan] = taken.For(strings.TrimSuffix(filepath.Base(plan), filepath.Ext(plan))) + ".spec.ts"
		}
	}
	return names
}

// Write writes a file of tests for each of the plans that has any, and what they share. A configuration of the user's own stays.
func (e Export) Write(plans []string, tests []Test) error {
	templates, err := template.New("").Funcs(e.functions()).ParseFS(files, "*")
	if err != nil {
		return err
	}
	write := func(name, template string, data any) error {
		code := bytes.NewBufferString(header)
		if err := templates.ExecuteTemplate(code, template, data); err != nil {
			return err
		}
		return textfile.Replace(filepath.Join(e.Dir, name), code.Bytes())
	}
	problems := []error{write(supportName, supportName, e.Site)}
	if e.mayWrite(configName) {
		problems = append(problems, write(configName, "config.tmpl", nil))
	}
	specs, names, titles := map[string][]Test{}, specNames(plans), map[[2]string]int{}
	for _, test := range tests {
		name := names[test.Plan]
		key := [2]string{name, test.Title}
		if titles[key]++; titles[key] > 1 { // Playwright refuses twins
			test.Title += fmt.Sprintf(" (%d)", titles[key])
		}
		specs[name] = append(specs[name], test)
	}
	for name, tests := range specs {
		problems = append(problems, write(name, "spec.tmpl", tests))
	}
	return errors.Join(problems...)
}
