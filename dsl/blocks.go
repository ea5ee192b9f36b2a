package dsl

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// shape says what a kind of block may hold.
type shape struct {
	required []string
	optional []string
	blocks   map[string][]string // block type to the meanings of its labels
	open     bool                // it takes attributes of any name
}

type attributes map[string]*hcl.Attribute

// content returns what in a body fits the shape, and reports the rest.
func (r *reporter) content(body *hclsyntax.Body, owner string, at hcl.Range, s shape) (attributes, []*hclsyntax.Block) {
	names := func() []string { return slices.Concat(s.required, s.optional, slices.Collect(maps.Keys(s.blocks))) }
	isAttribute := func(name string) bool { return slices.Contains(s.required, name) || slices.Contains(s.optional, name) }

	attrs := make(attributes, len(body.Attributes))
	for name, attr := range body.Attributes {
		_, isBlock := s.blocks[name]
		switch {
		case isBlock:
			r.report(attr.NameRange, "Block required", "%q is a block: write %s { … } without the equals sign.", name, name)
		case s.open || isAttribute(name):
			attrs[name] = attr.AsHCLAttribute()
		default:
			r.report(attr.NameRange, "Unknown attribute", "%s has no attribute %q. %s", owner, name, Suggest(name, slices.Values(names())))
		}
	}
	for _, name := range s.required {
		if attrs[name] == nil {
			r.report(at, "Missing attribute", "%s needs %q. Add %s = ….", owner, name, name)
		}
	}

	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		labels, known := s.blocks[block.Type]
		switch {
		case !known && (s.open || isAttribute(block.Type)):
			r.report(block.TypeRange, "Attribute required", "%q is not a block here: write %s = { … } with an equals sign.", block.Type, block.Type)
		case !known:
			r.report(block.TypeRange, "Unknown block", "%s cannot hold a %q block. %s", owner, block.Type, Suggest(block.Type, slices.Values(names())))
		case len(block.Labels) != len(labels):
			r.report(block.DefRange(), "Wrong number of labels", "Write this block as %s { … }.", header(block.Type, labels))
		default:
			if i := slices.Index(labels, "NAME"); i >= 0 && !hclsyntax.ValidIdentifier(block.Labels[i]) {
				r.report(block.LabelRanges[i], "Invalid name", "A name starts with a letter and has only letters, digits, underscores and dashes.")
			}
			blocks = append(blocks, block)
		}
	}
	return attrs, blocks
}

func (r *reporter) blockContent(block *hclsyntax.Block, s shape) (attributes, []*hclsyntax.Block) {
	return r.content(block.Body, "This "+block.Type+" block", block.DefRange(), s)
}

// names finds duplicates among the things of one kind.
type names map[string]hcl.Range

// claim records a name. It reports a second use and returns false.
func (r *reporter) claim(taken names, what, name string, at hcl.Range) bool {
	if first, ok := taken[name]; ok {
		r.report(at, "Duplicate "+what, "%q is already declared at %s. Rename or remove one of the two.", name, Place(first))
		return false
	}
	taken[name] = at
	return true
}

// expr wraps an attribute's expression, to be checked later. It returns nil for an absent attribute.
func (a attributes) expr(name string) *Expr {
	if attr := a[name]; attr != nil {
		return &Expr{syntax: attr.Expr.(hclsyntax.Expression), name: name, want: anything}
	}
	return nil
}

// dependsOn reports an attribute that would be ignored without another.
func (r *reporter) dependsOn(attrs attributes, name, other string) {
	if attrs[name] != nil && attrs[other] == nil {
		r.report(attrs[name].NameRange, "Attribute has no effect", "%q applies only together with %q. Add that, or remove this.", name, other)
	}
}

// dropMisplaced reports and removes the blocks that belong in another kind of file.
func (r *reporter) dropMisplaced(body *hclsyntax.Body, other shape, home string) {
	body.Blocks = slices.DeleteFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		_, misplaced := other.blocks[block.Type]
		if misplaced {
			r.report(block.TypeRange, "Block in the wrong file", "Move this %s block to %s.", block.Type, home)
		}
		return misplaced
	})
}
