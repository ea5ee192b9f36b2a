// Package action defines what the engine can call: a named function from a JSON
// object to a JSON value, with a schema for each. Built-in actions and the
// actions of plugins have this one shape.
package action

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// Kind says what decisions may do with an action.
type Kind string

// The kinds of action.
const (
	// Ordinary actions may have effects, and a decision may stand before them.
	Ordinary Kind = ""
	// ReadOnly actions change nothing, so a decision may run them before its questions.
	ReadOnly Kind = "read_only"
	// Check actions are assertions and questions to a person. No decision stands before them.
	Check Kind = "check"
	// Sealed actions are verdicts. No decision stands before them, holds them in
	// a branch or intercepts a call that they make.
	Sealed Kind = "sealed"
)

// Action is one callable thing.
type Action struct {
	Name         string // "browser.click"
	Doc          string // one sentence
	Kind         Kind
	Args, Result *jsonschema.Schema
	// Calls names the actions that this one may call. "browser.*" names a family.
	Calls []string
	// ReadsWith names the calls of an Ordinary action that only read.
	ReadsWith *Reading
	// Typed actions have an argument `returns`, a JSON schema that a step writes as a type, and a `value` of that type in their result.
	Typed bool
	// Run gets arguments that fit Args. It may be called concurrently.
	Run func(ctx context.Context, args json.RawMessage) (json.RawMessage, error)
}

// Reading is a text argument, and its values in upper case.
type Reading struct {
	Argument string
	Values   []string
}

// Define makes an action of a function over structs. Fields are named by their
// json tags and described by their jsonschema tags; omitempty makes an argument
// optional. It panics on a type that JSON cannot carry.
func Define[In, Out any](name, doc string, kind Kind, fn func(context.Context, In) (Out, error)) Action {
	run := func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := json.Unmarshal(args, &in); err != nil {
			return nil, Invalid("%s: %v", name, err)
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	}
	return Action{Name: name, Doc: doc, Kind: kind, Args: SchemaOf[In](), Result: SchemaOf[Out](), Run: run}
}
