package dsl

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Fingerprint names a decision's wording: all that goes into its state, questions and
// options. Layout, comments, the threshold and the branches do not change it.
func (d *Decision) Fingerprint() string { return d.fingerprint() }

func fingerprint(d *Decision, source []byte) string {
	wording := []*Expr{d.State}
	for _, q := range d.Questions {
		wording = append(wording, q.Text, q.ForEach, q.Options, q.Label, q.Match, q.Within)
	}
	hash := sha256.New()
	for _, step := range d.Sources {
		fmt.Fprintln(hash, step.actionName)
		for _, arg := range step.Args {
			wording = append(wording, arg.Value)
		}
	}
	for i := 0; i < len(wording); i++ {
		if wording[i] == nil {
			continue
		}
		fmt.Fprintln(hash, wording[i].name)
		// The newline lets a heredoc end the text.
		tokens, _ := hclsyntax.LexExpression(append(slices.Clip(wording[i].syntax.Range().SliceBytes(source)), '\n'), "", hcl.InitialPos)
		for _, token := range tokens {
			if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComma {
				fmt.Fprintf(hash, "%q", token.Bytes)
			}
		}
		for _, name := range slices.Sorted(slices.Values(wording[i].locals)) {
			if local := d.locals[name]; !slices.Contains(wording, local) {
				wording = append(wording, local)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
