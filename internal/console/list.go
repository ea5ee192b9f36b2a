package console

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine"
	"github.com/engine/engine/dsl"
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
	ReadOnly    bool    `json:"read_only,omitempty"`
	Check       bool    `json:"check,omitempty"`
	Before      string  `json:"before,omitempty"`
	// States has one entry for each way in which a decision is reached.
	States []engine.Shortcut `json:"states,omitempty"`

	result cty.Type
}

// Input is one argument of an entry.
type Input struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Description string `json:"description"`

	ty cty.Type
}

var typeNames = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for name, ty := range engine.Types() {
		pairs = append(pairs, dsl.TypeName(ty), name, dsl.TypeName(ty.WithoutOptionalAttributesDeep()), name)
	}
	return strings.NewReplacer(append(pairs, ",", ", ")...)
})

// typeName writes a type with the names that flows have for its parts.
func typeName(ty cty.Type) string { return typeNames().Replace(dsl.TypeName(ty)) }

// briefType writes a long object type as the names of its attributes.
func briefType(ty cty.Type) string {
	switch name := typeName(ty); {
	case len(name) <= 50:
		return name
	case ty.IsListType():
		return "list(" + briefType(ty.ElementType()) + ")"
	case ty.IsObjectType():
		return "{" + strings.Join(slices.Sorted(maps.Keys(ty.AttributeTypes())), ", ") + "}"
	default:
		return name
	}
}

// NewCatalog sorts actions into flows, decisions and the rest.
func NewCatalog(actions []*dsl.Action, shortcuts map[string][]engine.Shortcut) Catalog {
	catalog := Catalog{[]Entry{}, []Entry{}, []Entry{}}
	for _, a := range actions {
		entry := Entry{Name: a.Name, Description: a.Doc, Inputs: []Input{}, Result: typeName(a.Result), Sealed: a.Sealed, ReadOnly: a.ReadOnly, Check: a.Check, result: a.Result}
		for _, param := range a.Params {
			entry.Inputs = append(entry.Inputs, Input{param.Name, typeName(param.Type), param.Required(), param.Doc, param.Type})
		}
		if decl := a.Decl(); decl != nil {
			entry.Name, entry.Source = decl.Name, dsl.Place(decl.Range)
		}
		switch d := a.Decision; {
		case a.Flow != nil:
			catalog.Flows = append(catalog.Flows, entry)
		case d != nil:
			if entry.States = shortcuts[d.Name]; d.Before != nil {
				entry.Before = d.Before.Name
			}
			catalog.Decisions = append(catalog.Decisions, entry)
		default:
			catalog.Actions = append(catalog.Actions, entry)
		}
	}
	return catalog
}

// Write prints the catalog. An optional input ends in "?". With firstInFull, the first entry's types are spelt out.
func (c Catalog) Write(w io.Writer, firstInFull bool) {
	gap := ""
	for i, entries := range [][]Entry{c.Flows, c.Decisions, c.Actions} {
		if len(entries) > 0 {
			printf(w, "%s%s\n", gap, [...]string{"Flows", "Decisions", "Actions"}[i])
			gap = "\n"
		}
		for _, entry := range entries {
			entry.write(w, firstInFull)
			firstInFull = false
		}
	}
	if gap == "" {
		printf(w, "This flow reaches no decision.\n")
	}
}

func (e Entry) write(w io.Writer, inFull bool) {
	printf(w, "  %s\n", e.Signature())
	if notes := strings.TrimSpace(e.Notes() + map[bool]string{true: " [" + e.Source + "]"}[e.Source != ""]); notes != "" {
		printf(w, "      %s\n", notes)
	}
	for _, s := range e.States {
		state := map[bool]string{true: "on", false: "off"}[s.On]
		if s.Shadow {
			state += ", in shadow"
		} else if s.Audit > 0 {
			state += fmt.Sprintf(", audit %g", s.Audit)
		}
		printf(w, "      %s: %s\n", state, s.Why)
	}
	if !inFull {
		return
	}
	for _, input := range e.Inputs {
		printf(w, "      %s: %s\n", input.label(), strings.TrimSuffix(input.Type+"; "+input.Description, "; "))
	}
	printf(w, "      result: %s\n", e.Result)
}

func (i Input) label() string {
	if i.Required {
		return i.Name
	}
	return i.Name + "?"
}

// Signature is the name with the inputs and the result, in brief.
func (e Entry) Signature() string {
	if e.Before != "" {
		return e.Name + " before " + e.Before
	}
	inputs := make([]string, len(e.Inputs))
	for i, input := range e.Inputs {
		inputs[i] = input.label() + " " + briefType(input.ty)
	}
	return e.Name + "(" + strings.Join(inputs, ", ") + ") → " + briefType(e.result)
}

// Notes are the description, and what decisions may do with the entry.
func (e Entry) Notes() string {
	switch {
	case e.Sealed:
		return e.Description + " Sealed."
	case e.Check:
		return e.Description + " No decision stands before it."
	case e.ReadOnly:
		return e.Description + " Read-only."
	}
	return e.Description
}
