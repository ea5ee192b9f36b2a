// Package graph draws flows and decisions, as Mermaid or DOT.
package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
)

type shape int

const (
	box shape = iota
	diamond
	rounded
)

type node struct {
	id, label string
	shape     shape
}

type edge struct {
	from, to, label string
	dashed          bool // a call, not the next step
}

// group holds the nodes of one flow or decision.
type group struct {
	title string
	nodes []node
}

// Graph is some flows and decisions, with all of those that they reach.
type Graph struct {
	program *dsl.Program
	groups  []*group
	edges   []edge
	entries map[*dsl.Action]string
	count   int
}

// New draws the roots.
func New(program *dsl.Program, roots []*dsl.Action) *Graph {
	g := &Graph{program: program, entries: map[*dsl.Action]string{}}
	for _, root := range roots {
		g.draw(root)
	}
	return g
}

func (g *Graph) add(to *group, label string, s shape) string {
	g.count++
	id := fmt.Sprint("n", g.count)
	to.nodes = append(to.nodes, node{id, label, s})
	return id
}

// draw gives the node at which a flow or decision starts.
func (g *Graph) draw(a *dsl.Action) string {
	if entry, drawn := g.entries[a]; drawn {
		return entry
	}
	own := &group{title: a.Name}
	g.groups = append(g.groups, own)
	entry := g.add(own, "start", rounded)
	g.entries[a] = entry
	switch d := a.Decision; {
	case a.Flow != nil:
		g.end(own, g.chain(own, edge{from: entry}, a.Flow.Statements, ""), "result")
	case d != nil:
		g.decision(own, d, entry)
	default:
		g.end(own, g.step(own, edge{from: entry}, a, a.Name), "result")
	}
	return entry
}

func (g *Graph) decision(own *group, d *dsl.Decision, entry string) {
	next := edge{from: entry}
	for _, source := range d.Sources {
		next = g.chain(own, next, []dsl.Statement{source}, "")
	}
	var questions []string
	for _, q := range d.Questions {
		text, _ := q.Text.Known()
		questions = append(questions, cmp.Or(text, q.Name))
	}
	gate := g.link(next, g.add(own, strings.Join(questions, "\n"), diamond)).from
	ending := func(branch *dsl.Branch) string {
		if branch.Proceed {
			return "proceed to " + d.Before.Name
		}
		return "result"
	}
	fallback := g.add(own, "usual path", rounded)
	g.end(own, g.chain(own, edge{from: gate, label: "approve"}, d.Approve.Statements, fallback), ending(d.Approve))
	g.end(own, g.chain(own, g.link(edge{from: gate, label: "fallback"}, fallback), d.Fallback.Statements, ""), ending(d.Fallback))
}

// link leads an open edge to a node, and opens the next from there.
func (g *Graph) link(open edge, to string) edge {
	open.to = to
	g.edges = append(g.edges, open)
	return edge{from: to}
}

func (g *Graph) end(own *group, open edge, label string) { g.link(open, g.add(own, label, rounded)) }

// chain draws statements in order. A false require leads to the node abandoned, if there is one.
func (g *Graph) chain(own *group, next edge, statements []dsl.Statement, abandoned string) edge {
	for _, statement := range statements {
		switch statement := statement.(type) {
		case *dsl.Step:
			label := statement.Name + ": " + statement.Action.Name
			if statement.ForEach != nil {
				label += "\nfor each"
			}
			if statement.When != nil {
				label += "\nwhen due"
			}
			next = g.step(own, next, statement.Action, label)
		case *dsl.Require:
			if next = g.link(next, g.add(own, "require", diamond)); abandoned != "" {
				g.link(edge{from: next.from, label: "abandoned"}, abandoned)
			}
		}
	}
	return next
}

func (g *Graph) step(own *group, next edge, called *dsl.Action, label string) edge {
	next = g.link(next, g.add(own, label, box))
	g.reach(next.from, called, map[*dsl.Action]bool{})
	return next
}

// reach joins a node to the flows and decisions that a call leads to, also through plugins.
func (g *Graph) reach(from string, called *dsl.Action, seen map[*dsl.Action]bool) {
	if seen[called] {
		return
	}
	seen[called] = true
	for _, d := range called.Decisions {
		// A step in a decision's own branch goes on past it.
		if !slices.ContainsFunc(g.groups, func(own *group) bool {
			return own.title == d.Action.Name && slices.ContainsFunc(own.nodes, func(n node) bool { return n.id == from })
		}) {
			g.link(edge{from: from, label: "before " + called.Name, dashed: true}, g.draw(d.Action))
		}
	}
	if called.Decl() != nil {
		g.link(edge{from: from, label: "calls", dashed: true}, g.draw(called))
	} else if !called.Verdict {
		for _, callee := range g.program.Callees(called) {
			g.reach(from, callee, seen)
		}
	}
}
