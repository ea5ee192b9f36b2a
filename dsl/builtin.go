package dsl

import (
	"bytes"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// library holds the built-in flows and decisions that have not been read. Reading
// them all would take longer than a short command does, so each is read when it is named.
//
// Built-in files are formatted, so they can be indexed by their lines, with no parser.
type library struct {
	unread map[string]declaration // by full name
	before map[string][]string    // an action to the decisions that stand before it
	needed map[string]bool
}

// declaration is the text of one top-level block.
type declaration struct {
	file  string
	start hcl.Pos
	end   int
}

func (c *compiler) index(file File) {
	c.texts[file.Name] = file.Content
	name, at, start := "", hcl.InitialPos, hcl.InitialPos
	for line := range bytes.Lines(file.Content) {
		switch {
		case bytes.HasPrefix(line, []byte("flow ")), bytes.HasPrefix(line, []byte("decision ")):
			words := bytes.Fields(line)
			name, start = string(words[0])+"."+string(bytes.Trim(words[1], `"`)), at
		case bytes.HasPrefix(line, []byte("  before ")):
			action := string(bytes.Fields(line)[2])
			c.before[action] = append(c.before[action], name)
		}
		at.Line, at.Byte = at.Line+1, at.Byte+len(line)
		if name != "" {
			c.unread[name] = declaration{file: file.Name, start: start, end: at.Byte}
		}
	}
}

// need reads the built-in of a name, if there is one, and those that a call of it can reach without naming them in a step.
func (c *compiler) need(name string) {
	if c.needed[name] {
		return
	}
	c.needed[name] = true
	if d, ok := c.unread[name]; ok {
		parsed, diags := hclsyntax.ParseConfig(c.texts[d.file][d.start.Byte:d.end], d.file, d.start)
		c.add(diags)
		c.declareBlocks(parsed.Body.(*hclsyntax.Body), File{Origin: BuiltIn})
	}
	for _, decision := range c.before[name] {
		c.need(decision)
	}
	if caller := c.actions[name]; caller != nil && len(caller.Calls) > 0 {
		for _, callee := range slices.AppendSeq(slices.Collect(maps.Keys(c.unread)), maps.Keys(c.actions)) {
			if caller.MayCall(callee) {
				c.need(callee)
			}
		}
	}
}

func (c *compiler) needAll() {
	for _, name := range slices.Sorted(maps.Keys(c.unread)) {
		c.need(name)
	}
}
