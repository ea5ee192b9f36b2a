package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/console"
	"github.com/engine/engine/internal/modeltest"
)

var update = flag.Bool("update", false, "write docs/reference.md anew")

func readPage(t *testing.T, name string) string {
	return modeltest.ReadFile(t, filepath.Join("../..", name))
}

// A sample of HCL is saved under the name in its first line. A command must print what is shown, where … stands for anything.
func TestTheTutorialWorksWordForWord(t *testing.T) {
	dir, commands := t.TempDir(), 0
	for _, block := range regexp.MustCompile("(?s)```(hcl|console)\n(.*?)```").FindAllStringSubmatch(readPage(t, "docs/tutorial.md"), -1) {
		if name, _, _ := strings.Cut(strings.TrimPrefix(block[2], "# "), "\n"); block[1] == "hcl" {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(block[2]), 0o600); err != nil {
				t.Fatal(err)
			}
			continue
		}
		for _, exchange := range strings.Split("\n"+strings.TrimSpace(block[2]), "\n$ ")[1:] {
			command, shown, _ := strings.Cut(exchange, "\n")
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir = dir
			got, err := cmd.CombinedOutput()
			if commands++; err != nil || !regexp.MustCompile("^(?s)"+strings.ReplaceAll(regexp.QuoteMeta(shown), "…", ".*")+"\n$").Match(got) {
				t.Errorf("$ %s\n%s%v\nThe tutorial shows:\n%s", command, got, err, shown)
			}
		}
	}
	if commands == 0 {
		t.Error("no commands found")
	}
}

func TestTheReferenceIsThatOfTheSchemas(t *testing.T) {
	project, err := engine.Open(t.Context(), t.TempDir(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer project.Close()
	var page strings.Builder
	code := func(names ...string) string { return strings.ReplaceAll("`"+strings.Join(names, "` `")+"`", "``", "") }
	row := func(cells ...string) { fmt.Fprintf(&page, "| %s |\n", strings.Join(cells, " | ")) }
	table := func(title string, header ...string) {
		fmt.Fprintf(&page, "\n%s\n\n", title)
		row(header...)
		fmt.Fprintln(&page, strings.Repeat("|---", len(header))+"|")
	}

	page.WriteString("# Reference\n\n`make reference` writes this page from the engine's schemas. [The language](language.md) explains the blocks, and\n`engine list NAME` spells out an action's types. An optional argument ends in `?`.\n")
	table("## Blocks", "Block", "Needs", "May have", "Inner blocks")
	for _, form := range dsl.Grammar() {
		row(code(form.Header), code(form.Required...), code(form.Optional...), code(form.Blocks...))
	}
	fmt.Fprintf(&page, "\n## Functions\n\n%s\n", code(dsl.FunctionNames()...))
	catalog := console.NewCatalog(project.Actions(), nil)
	for i, entries := range [][]console.Entry{catalog.Actions, catalog.Flows, catalog.Decisions} {
		table([]string{"## Actions", "## Built-in flows", "## Built-in decisions"}[i], "Name, arguments and result", "Does")
		for _, entry := range entries {
			notes := entry.Notes()
			for _, input := range entry.Inputs {
				if input.Description != "" && entry.Before == "" {
					notes += fmt.Sprintf("<br>`%s`: %s", input.Name, input.Description)
				}
			}
			row(code(entry.Signature()), strings.ReplaceAll(notes, "|", `\|`))
		}
	}
	if *update {
		if err := os.WriteFile("../../docs/reference.md", []byte(page.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if readPage(t, "docs/reference.md") != page.String() {
		t.Error("docs/reference.md is out of date; run make reference")
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md", "../../CHANGELOG.md") {
		page = strings.TrimPrefix(page, "../../")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readPage(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			if _, err := os.Stat(filepath.Join("../..", target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading := `(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`; link[2] != "" && !regexp.MustCompile(heading).MatchString(readPage(t, target)) {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}

func TestCopiesOfTheProtocolAreCurrent(t *testing.T) {
	_, messages, _ := strings.Cut(readPage(t, "internal/wire/plugin.proto"), "service ")
	for _, name := range []string{"docs/protocol.md", "examples/plugins/minilm/minilm/plugin.proto"} {
		if !strings.Contains(readPage(t, name), messages) {
			t.Errorf("%s differs from internal/wire/plugin.proto", name)
		}
	}
}
