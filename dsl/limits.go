package dsl

import (
	"bytes"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Limits on a file. HCL's parser recurses without bound and computes with
// numbers of any size, so they are checked on the tokens, before it runs.
const (
	MaxFileSize     = 8 << 20
	MaxNesting      = 100  // brackets, blocks, templates and template directives inside each other
	MaxOperators    = 1000 // in one chain, such as a + b + c or !!!a
	MaxNumberLength = 100  // characters
	MaxExponent     = 308
)

// NumberInBounds reports whether a number, as text, is small enough to compute with.
func NumberInBounds(text []byte) bool {
	if len(text) > MaxNumberLength {
		return false
	}
	e := bytes.IndexAny(text, "eEpP")
	if e < 0 {
		return true
	}
	exponent, _ := strconv.Atoi(string(text[e+1:])) // saturates on overflow
	return -MaxExponent <= exponent && exponent <= MaxExponent
}

func (r *reporter) withinLimits(name string, text []byte) bool {
	// Tokens take a hundred times the room of their text, so try the head of a large file first.
	const head = 64 << 10
	if len(text) > 8*head && !r.tokensWithinLimits(name, text[:head]) {
		return false
	}
	return r.tokensWithinLimits(name, text)
}

func (r *reporter) tokensWithinLimits(name string, text []byte) bool {
	type level struct {
		closer    hclsyntax.TokenType
		operators int
		isFor     bool // a for expression may span lines
	}
	levels := []level{{}}
	directives := 0
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos) // the parser reports lexical errors
	for i, token := range tokens {
		top := &levels[len(levels)-1]
		switch token.Type {
		case top.closer:
			levels = levels[:len(levels)-1]
		case hclsyntax.TokenOParen:
			levels = append(levels, level{closer: hclsyntax.TokenCParen})
		case hclsyntax.TokenOBrack:
			top.operators++
			levels = append(levels, level{closer: hclsyntax.TokenCBrack})
		case hclsyntax.TokenOBrace:
			levels = append(levels, level{closer: hclsyntax.TokenCBrace})
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			levels = append(levels, level{closer: hclsyntax.TokenTemplateSeqEnd})
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			top.operators = 0
		case hclsyntax.TokenNewline: // ends an attribute or an object's item
			if top.closer == hclsyntax.TokenCBrace && !top.isFor {
				top.operators = 0
			}
		case hclsyntax.TokenIdent:
			top.isFor = top.isFor || string(token.Bytes) == "for"
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveNesting[string(token.Bytes)])
			}
		case hclsyntax.TokenNumberLit:
			if !NumberInBounds(token.Bytes) {
				r.report(token.Range, "Number too long", "A number may have at most %d characters and an exponent of at most %d. Put an identifier in quotes.", MaxNumberLength, MaxExponent)
				return false
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenQuestion, hclsyntax.TokenDot,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			top.operators++
		}
		if len(levels)-1+directives > MaxNesting {
			r.report(token.Range, "Nested too deeply", "Blocks, brackets and templates may nest at most %d deep. Look for a missing closing bracket, or move inner parts into locals.", MaxNesting)
			return false
		}
		if levels[len(levels)-1].operators > MaxOperators {
			r.report(token.Range, "Expression too long", "An expression may chain at most %d operators. Move parts of it into locals.", MaxOperators)
			return false
		}
	}
	return true
}

var directiveNesting = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}
