package graph

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid gives a flowchart.
func (g *Graph) Mermaid() string {
	var out strings.Builder
	out.WriteString("flowchart TD\n")
	for i, group := range g.groups {
		fmt.Fprintf(&out, "  subgraph g%d[%s]\n", i+1, mermaidText(group.title))
		for _, n := range group.nodes {
			fmt.Fprintf(&out, "    %s"+[...]string{box: "[%s]", diamond: "{{%s}}", rounded: "([%s])"}[n.shape]+"\n", n.id, mermaidText(n.label))
		}
		out.WriteString("  end\n")
	}
	for _, e := range g.edges {
		arrow := "-->"
		if e.dashed {
			arrow = "-.->"
		}
		if e.label != "" {
			arrow += "|" + mermaidText(e.label) + "|"
		}
		fmt.Fprintf(&out, "  %s %s %s\n", e.from, arrow, e.to)
	}
	return out.String()
}

// mermaidText writes as an entity whatever Mermaid, its Markdown or HTML could take as syntax.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:?!'_-", r):
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return `"` + out.String() + `"`
}

// DOT gives a graph for Graphviz.
func (g *Graph) DOT() string {
	var out strings.Builder
	out.WriteString("digraph flows {\n  node [shape=box]\n")
	for i, group := range g.groups {
		fmt.Fprintf(&out, "  subgraph cluster_%d {\n    label=%s\n", i+1, dotText(group.title))
		for _, n := range group.nodes {
			fmt.Fprintf(&out, "    %s [label=%s%s]\n", n.id, dotText(n.label), [...]string{diamond: " shape=hexagon", rounded: " style=rounded"}[n.shape])
		}
		out.WriteString("  }\n")
	}
	for _, e := range g.edges {
		style := ""
		if e.dashed {
			style = " style=dashed"
		}
		fmt.Fprintf(&out, "  %s -> %s [label=%s%s]\n", e.from, e.to, dotText(e.label), style)
	}
	return out.String() + "}\n"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")

func dotText(text string) string { return `"` + dotEscapes.Replace(text) + `"` }
