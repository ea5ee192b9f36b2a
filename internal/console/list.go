package console

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/terminal"
)

// Catalog is what a project can call. As JSON it is the output of `engine list --json`.
type Catalog struct {
	Flows     []Entry `json:"flows"`
	Decisions []Entry `json:"decisions"`
	Actions   []Entry `json:"actions"`
}

// Entry is one flow, decision or action.
type Entry struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Source      string  `json:"source,omitempty"` // file and line
	Inputs      []Input `json:"inputs"`
	Result      string  `json:"result"`
	Sealed      bool    `json:"sealed"`
	Before      string  `json:"before,omitempty"`
	Disabled    bool    `json:"disabled,omitempty"`
}

// Input is one argument of an entry.
type Input struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Description string `json:"description"`
}

// NewCatalog sorts actions into flows, decisions and the rest.
func NewCatalog(actions []*dsl.Action) Catalog {
	var catalog Catalog
	for _, a := range actions {
		entry := Entry{Name: a.Name, Description: a.Doc, Inputs: []Input{}, Result: dsl.TypeName(a.Result), Sealed: a.Sealed}
		for _, param := range a.Params {
			entry.Inputs = append(entry.Inputs, Input{param.Name, dsl.TypeName(param.Type), param.Required(), param.Doc})
		}
		if decl := a.Decl(); decl != nil {
			entry.Name, entry.Source = decl.Name, dsl.Place(decl.Range)
		}
		switch d := a.Decision; {
		case a.Flow != nil:
			catalog.Flows = append(catalog.Flows, entry)
		case d != nil:
			if entry.Disabled = !d.Enabled; d.Before != nil {
				entry.Before = d.Before.Name
			}
			catalog.Decisions = append(catalog.Decisions, entry)
		default:
			catalog.Actions = append(catalog.Actions, entry)
		}
	}
	return catalog
}

// Write prints the catalog as three tables. An optional input ends in "?".
func (c Catalog) Write(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	section := func(title string, entries []Entry) {
		fmt.Fprintln(table, title)
		for _, entry := range entries {
			fmt.Fprintf(table, "  %s\t%s\n", entry.call(), terminal.Plain(entry.notes()))
		}
	}
	section("Flows", c.Flows)
	section("\nDecisions", c.Decisions)
	section("\nActions", c.Actions)
	return table.Flush()
}

func (e Entry) call() string {
	if e.Before != "" {
		return e.Name + " before " + e.Before
	}
	names := make([]string, len(e.Inputs))
	for i, input := range e.Inputs {
		if names[i] = input.Name; !input.Required {
			names[i] += "?"
		}
	}
	return e.Name + "(" + strings.Join(names, ", ") + ")"
}

func (e Entry) notes() string {
	notes := e.Description
	if e.Sealed {
		notes += " Sealed."
	}
	if e.Disabled {
		notes += " Disabled."
	}
	if e.Source != "" {
		notes += " [" + e.Source + "]"
	}
	return strings.TrimSpace(notes)
}
