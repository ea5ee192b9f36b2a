package dsl

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Limits on a step.
const (
	MaxParallel = 256
	MaxAttempts = 100
)

var (
	named     = []string{"NAME"}
	stepLabel = []string{"ACTION", "NAME"}

	fileShape = shape{blocks: map[string][]string{"flow": named, "decision": named}}
	flowShape = shape{
		optional: []string{"description", "returns", "result", "direct", "tool", "shortcuts", "modes", "audits", "mcp", "repeatable"},
		blocks:   map[string][]string{"input": named, "locals": nil, "step": stepLabel, "require": nil},
	}
	decisionShape = shape{
		optional: []string{"description", "returns", "before", "enabled", "switch", "when", "state", "threshold", "timeout", "approve_if", "mode", "audit", "agrees"},
		blocks: map[string][]string{
			"input": named, "locals": nil, "step": stepLabel, "statement": named, "choice": named, "approve": nil, "fallback": nil,
		},
	}
	inputShape     = shape{required: []string{"type"}, optional: []string{"default", "description"}}
	statementShape = shape{required: []string{"question"}, optional: []string{"for_each", "match", "within"}}
	choiceShape    = shape{required: []string{"question", "options"}, optional: []string{"for_each", "match", "label", "min_options"}}
	branchBlocks   = map[string][]string{"step": stepLabel, "require": nil}
	approveShape   = shape{optional: []string{"result", "proceed", "on_failure"}, blocks: branchBlocks}
	fallbackShape  = shape{optional: []string{"result", "proceed"}, blocks: branchBlocks}
	stepSettings   = []string{"when", "otherwise", "for_each", "parallel", "timeout"}
	stepShape      = shape{open: true, blocks: map[string][]string{"retry": nil}}
	retryShape     = shape{required: []string{"attempts"}}
	requireShape   = shape{required: []string{"that"}, optional: []string{"message"}}
)

// Reserved reports whether steps use a name themselves, so that no action may have an argument of that name.
func Reserved(name string) bool {
	return slices.Contains(stepSettings, name) || name == "retry"
}

// decodeDecl reads what flows and decisions have in common, and returns the other blocks.
func (c *compiler) decodeDecl(decl *Decl, block *hclsyntax.Block, s shape, origin Origin) (attributes, []*hclsyntax.Block) {
	attrs, blocks := c.blockContent(block, s)
	*decl = Decl{Name: block.Labels[0], Range: block.DefRange(), Origin: origin, locals: map[string]*Expr{}}
	decl.Action = &Action{Name: block.Type + "." + decl.Name, Doc: setting(c.reporter, attrs["description"], ""), Result: cty.DynamicPseudoType}
	if attr := attrs["returns"]; attr != nil {
		decl.returns = new(c.decodeType(attr.Expr))
	}

	var rest []*hclsyntax.Block
	inputs, locals := names{}, names{}
	for _, inner := range blocks {
		switch inner.Type {
		case "input":
			if c.claim(inputs, "input", inner.Labels[0], inner.DefRange()) {
				decl.Action.Params = append(decl.Action.Params, c.decodeInput(inner))
			}
		case "locals":
			c.decodeLocals(decl, inner, locals)
		default:
			rest = append(rest, inner)
		}
	}
	return attrs, rest
}

func (c *compiler) decodeLocals(decl *Decl, block *hclsyntax.Block, taken names) {
	values, _ := c.blockContent(block, shape{open: true})
	for name, attr := range values {
		if c.claim(taken, "local", name, attr.NameRange) {
			decl.locals[name] = values.expr(name)
		}
	}
}

func (c *compiler) decodeInput(block *hclsyntax.Block) Param {
	attrs, _ := c.blockContent(block, inputShape)
	name := block.Labels[0]
	if Reserved(name) {
		c.report(block.LabelRanges[0], "Reserved name", "Steps use %q themselves, so no step could pass this input. Rename it.", name)
	}
	ty := anything
	if attr := attrs["type"]; attr != nil {
		ty = c.decodeType(attr.Expr)
	}
	param := Param{Name: name, Doc: setting(c.reporter, attrs["description"], ""), Type: ty.Type, defaults: ty.defaults}
	if attrs["default"] != nil {
		param.Default = cty.NullVal(ty.plain())
		if value, ok := c.constant(attrs["default"], ty); ok {
			param.Default = value
		}
	}
	return param
}

func (c *compiler) decodeFlow(block *hclsyntax.Block, origin Origin) *Action {
	flow := &Flow{}
	attrs, blocks := c.decodeDecl(&flow.Decl, block, flowShape, origin)
	flow.Action.Flow = flow
	flow.Body = c.decodeBody(attrs, blocks, names{})
	flow.MCP, flow.Repeatable = setting(c.reporter, attrs["mcp"], false), setting(c.reporter, attrs["repeatable"], false)
	c.decodeSwitches(&flow.Switches, attrs)
	c.decodeTrials(&flow.Trials, attrs)
	if origin == FromPlugin { // only the project switches a decision on
		maps.DeleteFunc(flow.Switches.Shortcuts, func(_ string, on bool) bool { return on })
	}
	return flow.Action
}

// decodeSwitches changes the switches that the attributes set.
func (c *compiler) decodeSwitches(switches *Switches, attrs attributes) {
	switches.DirectOff = !setting(c.reporter, attrs["direct"], !switches.DirectOff)
	switches.ToolOff = !setting(c.reporter, attrs["tool"], !switches.ToolOff)
	for name, on := range setting[map[string]bool](c.reporter, attrs["shortcuts"], nil) {
		if switches.Shortcuts == nil {
			switches.Shortcuts = map[string]bool{}
		}
		switches.Shortcuts[name] = on
		c.mentioned = append(c.mentioned, reference{name, attrs["shortcuts"].Expr.Range()})
	}
}

func (c *compiler) decodeDecision(block *hclsyntax.Block, origin Origin) *Action {
	d := &Decision{Enabled: true, Mode: Act}
	attrs, blocks := c.decodeDecl(&d.Decl, block, decisionShape, origin)
	d.Action.Decision = d
	source := c.texts[d.Range.Filename]
	d.before = attrs["before"]
	d.Tool = c.keyword(attrs["switch"], "direct", "tool") == "tool"
	d.When, d.State, d.ApproveIf = attrs.expr("when"), attrs.expr("state"), attrs.expr("approve_if")
	d.Agrees = attrs.expr("agrees")
	d.fingerprint = sync.OnceValue(func() string { return fingerprint(d, source) })
	c.decodeGate(d, attrs)

	questions, sources := names{}, names{}
	for _, inner := range blocks {
		switch inner.Type {
		case "step":
			if c.claim(sources, "step", inner.Labels[1], inner.DefRange()) {
				d.Sources = append(d.Sources, c.decodeStep(inner))
			}
		case "statement", "choice":
			if c.claim(questions, "question", inner.Labels[0], inner.DefRange()) {
				d.Questions = append(d.Questions, c.decodeQuestion(inner))
			}
		}
	}
	if len(d.Questions) == 0 {
		c.report(d.Range, "Missing question", `A decision asks at least one question. Add a statement "NAME" or choice "NAME" block.`)
	}
	d.Approve = c.decodeBranch(d, blocks, "approve", approveShape, sources)
	d.Fallback = c.decodeBranch(d, blocks, "fallback", fallbackShape, sources)
	return d.Action
}

// decodeGate changes the settings that a decision and its override can both hold.
func (c *compiler) decodeGate(d *Decision, attrs attributes) {
	d.Enabled = setting(c.reporter, attrs["enabled"], d.Enabled)
	d.Timeout = cmp.Or(c.duration(attrs["timeout"]), d.Timeout)
	if attr := attrs["threshold"]; attr != nil {
		d.Threshold, d.thresholdRange = c.threshold(attr), &attr.Range
	}
	c.decodeTrial(d, attrs)
}

func (c *compiler) decodeQuestion(block *hclsyntax.Block) *Question {
	s := choiceShape
	if block.Type == "statement" {
		s = statementShape
	}
	attrs, _ := c.blockContent(block, s)
	if block.Type == "statement" {
		c.dependsOn(attrs, "match", "within")
		c.dependsOn(attrs, "within", "match")
	}
	return &Question{
		Name: block.Labels[0], Text: attrs.expr("question"), ForEach: attrs.expr("for_each"),
		Options: attrs.expr("options"), Label: attrs.expr("label"), MinOptions: c.count(attrs["min_options"], 2, 1, 255),
		Match: attrs.expr("match"), Within: attrs.expr("within"),
	}
}

// decodeBranch reads the one block of the given kind. A missing one is reported and read as empty.
func (c *compiler) decodeBranch(d *Decision, blocks []*hclsyntax.Block, kind string, s shape, sources names) *Branch {
	branch, seen := &Branch{}, names{}
	for _, block := range blocks {
		if block.Type != kind || !c.claim(seen, "branch", kind, block.DefRange()) {
			continue
		}
		attrs, inner := c.blockContent(block, s)
		branch = &Branch{
			Body:              c.decodeBody(attrs, inner, maps.Clone(sources)),
			Proceed:           setting(c.reporter, attrs["proceed"], false),
			FallBackOnFailure: c.keyword(attrs["on_failure"], "fail", "fallback") == "fallback",
			at:                block.DefRange(),
		}
		switch {
		case branch.Proceed && d.before == nil:
			c.report(attrs["proceed"].Range, "Nothing to proceed to", "proceed runs the action that a decision stands before. Add before = ACTION, or give a result.")
		case branch.Proceed && branch.Result != nil:
			c.report(attrs["proceed"].Range, "Two results", "A branch has either a result or proceed = true. Remove one.")
		case !branch.Proceed && branch.Result == nil:
			c.report(block.DefRange(), "Missing result", "Each branch gives the decision's result. Add result = …, or proceed = true in a decision with before.")
		}
	}
	if len(seen) == 0 {
		c.report(d.Range, "Missing branch", "A decision needs both an approve and a fallback block. Add %s { result = … }.", kind)
	}
	return branch
}

func (c *compiler) decodeBody(attrs attributes, blocks []*hclsyntax.Block, steps names) Body {
	body := Body{Result: attrs.expr("result")}
	for _, block := range blocks {
		if block.Type == "require" {
			body.Statements = append(body.Statements, c.decodeRequire(block))
		} else if c.claim(steps, "step", block.Labels[1], block.DefRange()) {
			body.Statements = append(body.Statements, c.decodeStep(block))
		}
	}
	return body
}

func (c *compiler) decodeRequire(block *hclsyntax.Block) *Require {
	attrs, _ := c.blockContent(block, requireShape)
	return &Require{That: attrs.expr("that"), Message: attrs.expr("message"), Range: block.DefRange()}
}

func (c *compiler) decodeStep(block *hclsyntax.Block) *Step {
	attrs, retries := c.blockContent(block, stepShape)
	c.dependsOn(attrs, "otherwise", "when")
	c.dependsOn(attrs, "parallel", "for_each")
	step := &Step{
		Name: block.Labels[1], Range: block.DefRange(), actionName: block.Labels[0], actionRange: block.LabelRanges[0],
		When: attrs.expr("when"), Otherwise: attrs.expr("otherwise"), ForEach: attrs.expr("for_each"),
		Parallel: c.count(attrs["parallel"], 1, 1, MaxParallel), Timeout: c.duration(attrs["timeout"]), Attempts: 1,
	}
	seen := names{}
	for _, retry := range retries {
		c.claim(seen, "block", "retry", retry.DefRange())
		settings, _ := c.blockContent(retry, retryShape)
		step.Attempts = c.count(settings["attempts"], 1, 1, MaxAttempts)
	}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if !Reserved(name) {
			step.Args = append(step.Args, Arg{Name: name, Value: attrs.expr(name), nameRange: attrs[name].NameRange})
		}
	}
	return step
}

// reference is a name that is resolved once every file is read.
type reference struct {
	name string
	at   hcl.Range
}
