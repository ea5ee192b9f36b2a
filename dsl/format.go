package dsl

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Format gives a file in the standard layout, with the line ends that it had. A
// file that has that layout already comes back as it is, whatever its encoding.
func Format(file File) ([]byte, Problems) { return rewrite(file, func(*hclwrite.Body) {}) }

// DeclarePlugin gives engine.hcl with a block for the plugin, whose path is the given one or none.
func DeclarePlugin(file File, name, path string) ([]byte, Problems) {
	return rewrite(file, func(body *hclwrite.Body) {
		block := body.FirstMatchingBlock("plugin", []string{name})
		if block == nil {
			block = body.AppendNewBlock("plugin", []string{name})
		}
		if old := block.Body().GetAttribute("path"); path == "" {
			block.Body().RemoveAttribute("path")
		} else if old != nil || bytes.Contains(block.Body().BuildTokens(nil).Bytes(), []byte("\n")) {
			block.Body().SetAttributeValue("path", cty.StringVal(path))
		} else { // a block on one line cannot take a second line
			attrs := block.Body().Attributes()
			body.RemoveBlock(block)
			inner := body.AppendNewBlock("plugin", []string{name}).Body()
			inner.SetAttributeValue("path", cty.StringVal(path))
			for name, attr := range attrs {
				inner.SetAttributeRaw(name, attr.Expr().BuildTokens(nil))
			}
		}
	})
}

// RemovePlugin gives engine.hcl without the plugin's block.
func RemovePlugin(file File, name string) ([]byte, Problems) {
	return rewrite(file, func(body *hclwrite.Body) {
		if block := body.FirstMatchingBlock("plugin", []string{name}); block != nil {
			body.RemoveBlock(block)
		}
	})
}

func rewrite(file File, edit func(*hclwrite.Body)) ([]byte, Problems) {
	r := newReporter()
	if _, whole := r.parse(file); !whole {
		return nil, r.problems()
	}
	text := r.texts[file.Name]
	tree, diags := hclwrite.ParseConfig(text, file.Name, hcl.InitialPos)
	if !r.add(diags) {
		return nil, r.problems()
	}
	edit(tree.Body())
	formatted := bytes.TrimSpace(tree.Bytes())
	if len(formatted) > 0 {
		formatted = append(formatted, '\n')
	}
	switch {
	case bytes.Equal(formatted, text[:len(text)-1]): // parse has added a line end
		return file.Content, nil
	case bytes.Contains(file.Content, []byte("\r\n")):
		return bytes.ReplaceAll(formatted, []byte("\n"), []byte("\r\n")), nil
	}
	return formatted, nil
}
