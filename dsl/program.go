// Package dsl turns flow files into a checked program.
//
// [ParseConfig] reads engine.hcl. [Compile] reads flow files, resolves every
// name against the actions that it is given, checks every expression's type and
// reports all problems at once. A [Scope] evaluates the program's expressions.
//
// The package does no input or output. docs/language.md describes the language.
package dsl

import (
	"cmp"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Program is a checked set of flows and decisions. It is safe for concurrent use.
type Program struct {
	// Actions holds everything callable by full name: "browser.click", "flow.triage", "decision.route".
	Actions map[string]*Action
	Tests   []*Test

	texts map[string][]byte
}

// Callees lists what a call of the action can call directly, the decisions before it aside.
func (p *Program) Callees(action *Action) []*Action {
	var callees []*Action
	for _, step := range action.Steps() {
		if step.Action != nil {
			callees = append(callees, step.Action)
		}
	}
	if len(action.Calls) > 0 {
		for name, callee := range p.Actions {
			if action.MayCall(name) {
				callees = append(callees, callee)
			}
		}
		slices.SortFunc(callees, func(a, b *Action) int { return cmp.Compare(a.Name, b.Name) })
	}
	return callees
}

// FlowNames lists the flows, in no order.
func (p *Program) FlowNames() []string {
	var names []string
	for _, action := range p.Actions {
		if action.Flow != nil {
			names = append(names, action.Flow.Name)
		}
	}
	return names
}

// Origin says who supplied a file. Decisions before one action run in this order.
type Origin int

// The origins.
const (
	FromProject Origin = iota
	FromPlugin
	BuiltIn
)

// Decl is what flows and decisions have in common.
type Decl struct {
	Name   string
	Range  hcl.Range
	Origin Origin
	Plugin string  // the one that shipped it, with the origin FromPlugin
	Action *Action // how it is called

	locals  map[string]*Expr
	returns *constraint // nil: the result's type is inferred
	// replaces is the built-in of the same name, whose types this one must keep.
	replaces *Action
}

// Flow is a named sequence of steps.
type Flow struct {
	Decl
	Body
	Switches   Switches
	Trials     Trials
	MCP        bool // `engine mcp` offers it as a tool
	Repeatable bool // a second run with the same inputs does no harm
}

// Switches are what a flow turns off, or on, for everything that it calls.
type Switches struct {
	DirectOff, ToolOff bool
	Shortcuts          map[string]bool
}

// Decision is a closed question with a shortcut and a usual path.
type Decision struct {
	Decl
	Before    *Action // nil: it runs only when called by name
	Enabled   bool
	Tool      bool  // it follows the tool switch, not direct
	When      *Expr // may be nil, as may State and ApproveIf
	Sources   []*Step
	State     *Expr
	Questions []*Question
	Threshold float64       // 0: the gate's default
	Timeout   time.Duration // 0: the gate's default
	ApproveIf *Expr
	Approve   *Branch
	Fallback  *Branch

	Mode   string  // Act or Shadow
	Audit  float64 // the share of approvals that take the fallback to be compared
	Agrees *Expr   // nil: the two results are equal
	// Guest marks a plugin's decision before another's action. While it is off, calls pass it by.
	Guest bool

	fingerprint    func() string
	before         *hcl.Attribute
	thresholdRange *hcl.Range
}

// Question is a statement, or a choice if it has Options.
type Question struct {
	Name          string
	Text          *Expr
	ForEach       *Expr
	Options       *Expr
	Label         *Expr
	MinOptions    int
	Match, Within *Expr
}

// Branch is one of a decision's two paths.
type Branch struct {
	Body
	Proceed bool // its result is that of the action which the decision stands before
	// FallBackOnFailure abandons the shortcut when it fails, instead of failing the decision.
	FallBackOnFailure bool

	at hcl.Range
}

// Body is statements, run in order, and a result.
type Body struct {
	Statements []Statement
	Result     *Expr // nil: null
}

// Statement is a [*Step] or a [*Require].
type Statement interface{ statement() }

// Step calls an action.
type Step struct {
	Name      string
	Action    *Action
	Args      []Arg
	When      *Expr
	Otherwise *Expr
	ForEach   *Expr
	Parallel  int
	Attempts  int
	Timeout   time.Duration // for each attempt; 0: none
	Range     hcl.Range

	actionName  string
	actionRange hcl.Range
	result      cty.Type
	returns     *constraint // of a typed action's value
}

// Convert gives one call's result the type that the step declared for it, if it declared one.
func (s *Step) Convert(result cty.Value) (cty.Value, error) {
	if s.returns == nil || result.IsNull() {
		return result, nil
	}
	attrs := result.AsValueMap()
	var err error
	if attrs[typedValue], err = s.returns.convert(attrs[typedValue]); err != nil {
		return cty.NilVal, err
	}
	return cty.ObjectVal(attrs), nil
}

// Arg is one argument of a step.
type Arg struct {
	Name  string
	Value *Expr

	nameRange hcl.Range
}

// Require stops its body unless That holds.
type Require struct {
	That    *Expr
	Message *Expr // may be nil
	Range   hcl.Range
}

func (*Step) statement()    {}
func (*Require) statement() {}

func (b *Body) steps() []*Step {
	var steps []*Step
	for _, statement := range b.Statements {
		if step, ok := statement.(*Step); ok {
			steps = append(steps, step)
		}
	}
	return steps
}
