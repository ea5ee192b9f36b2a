package dsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Test is one test block of a test file.
type Test struct {
	Name     string
	Range    hcl.Range
	Target   *Action
	Args     cty.Value // bound
	Switches Switches
	Answers  []ScriptedAnswer
	Mocks    []Mock
	Expect   Expectation
	// Asserts are evaluated in [Test.Scope], with result, status, message, decisions and calls.
	Asserts []*Require

	file *Decl
}

// Scope gives the test file's locals to a mock's or an assertion's expressions.
func (t *Test) Scope(input cty.Value) *Scope { return NewScope(t.file, input) }

// ScriptedAnswer is what the decision model says to a question.
type ScriptedAnswer struct {
	Decision, Question string
	Key                *string // one instance of a question with for_each; nil for all
	Pick               *string // an option's label
	Index              int     // an option's place, if Pick is nil
	Probability        float64
	Undecided          bool
	Timeout, Fail      bool
	Range              hcl.Range
}

// Mock stands in for an action. Its expressions read the call's arguments as input.
type Mock struct {
	Action *Action // nil if it is of a Family, such as "browser."
	Family string
	When   *Expr
	Result *Expr
	Fail   *Expr // the message of a failure, in place of a result
	Real   bool  // the action itself runs
}

// Expectation is how a test's run must end.
type Expectation struct {
	Status            string
	Result            cty.Value // cty.NilVal: any
	Branches, Reasons map[string]string
	Calls             map[string]int
	Range             hcl.Range
}

var (
	testFileShape = shape{blocks: map[string][]string{"test": {"TITLE"}, "locals": nil}}
	testShape     = shape{
		required: []string{"run"}, optional: []string{"inputs", "direct", "tool", "shortcuts"},
		blocks: map[string][]string{"answer": {"DECISION", "QUESTION"}, "mock": {"ACTION"}, "expect": nil, "assert": nil},
	}
	answerShape = shape{optional: []string{"key", "pick", "index", "probability", "undecided", "timeout", "fail"}}
	mockShape   = shape{optional: []string{"when", "result", "fail", "real"}}
	expectShape = shape{optional: []string{"status", "result", "branches", "reasons", "calls"}}

	decidedType = cty.Object(map[string]cty.Type{"name": cty.String, "branch": cty.String, "reason": cty.String})
)

func (c *compiler) decodeTests(file File) (tests []*Test) {
	body, _ := c.parse(file)
	c.dropMisplaced(body, fileShape, "a file in the flows folder whose name does not end in .test.hcl")
	_, blocks := c.content(body, "A test file", body.SrcRange, testFileShape)
	decl, locals, titles := &Decl{Action: &Action{}, locals: map[string]*Expr{}}, names{}, names{}
	for _, block := range blocks {
		if block.Type == "locals" {
			c.decodeLocals(decl, block, locals)
		}
	}
	env := c.newEnv(decl, nil)
	env.checkUnusedLocals()
	for _, block := range blocks {
		if block.Type == "test" && c.claim(titles, "test", block.Labels[0], block.DefRange()) {
			tests = append(tests, env.test(block))
		}
	}
	return tests
}

func (e env) test(block *hclsyntax.Block) *Test {
	attrs, blocks := e.blockContent(block, testShape)
	t := &Test{Name: block.Labels[0], Range: block.DefRange(), Expect: Expectation{Status: "ok", Range: block.DefRange()}, file: e.decl}
	if attrs["run"] == nil {
		return t
	}
	if t.Target = e.named(attrs["run"], "run = flow.triage"); t.Target == nil {
		return t
	}
	e.decodeSwitches(&t.Switches, attrs)
	t.Args = e.testInputs(t, attrs.expr("inputs"))

	seen, checks := names{}, 0
	for _, inner := range blocks {
		switch inner.Type {
		case "answer":
			t.Answers = append(t.Answers, e.scriptedAnswer(inner))
		case "mock":
			t.Mocks = append(t.Mocks, e.mock(inner))
		case "expect":
			e.claim(seen, "block", "expect", inner.DefRange())
			e.expectation(t, inner)
			checks += len(inner.Body.Attributes)
		case "assert":
			assert := e.decodeRequire(inner)
			outcome := e.with("result", cty.UnknownVal(t.Target.Result.WithoutOptionalAttributesDeep())).
				with("status", cty.UnknownVal(cty.String)).with("message", cty.UnknownVal(cty.String)).
				with("decisions", cty.UnknownVal(cty.List(decidedType))).with("calls", cty.DynamicVal)
			if t.Expect.Status != "ok" { // a hand-back or failure has a result of its own
				outcome = outcome.with("result", cty.DynamicVal)
			}
			outcome.statements([]Statement{assert})
			t.Asserts, checks = append(t.Asserts, assert), checks+1
		}
	}
	if checks == 0 {
		e.report(t.Range, "Test checks nothing", "Add an expect block, such as expect { result = … }, or an assert block.")
	}
	return t
}

// fixed checks an expression whose value must be known before the run. It may be cty.NilVal after a problem.
func (e env) fixed(expr *Expr, want constraint) cty.Value {
	problems := len(e.diags)
	if e.expr(expr, want); expr.constant == cty.NilVal && len(e.diags) == problems {
		e.report(expr.syntax.Range(), "Constant required", "%q is read before anything runs. Write the value itself, or a local.", expr.name)
	}
	return expr.constant
}

func (e env) testInputs(t *Test, inputs *Expr) cty.Value {
	args, at := map[string]cty.Value{}, t.Range
	if inputs != nil {
		value := e.fixed(inputs, constraint{Type: cty.Map(cty.DynamicPseudoType)})
		if value == cty.NilVal || value.IsNull() {
			return cty.NilVal
		}
		at = inputs.syntax.Range()
		for name, given := range value.AsValueMap() {
			args[name] = given
			if param := t.Target.Param(name); param != nil {
				var err error
				if args[name], err = complete(given, param.Type); err != nil {
					e.report(at, "Wrong inputs", "In %q: %v.", name, err)
					return cty.NilVal
				}
			}
		}
	}
	bound, err := t.Target.Bind(args)
	if err != nil && !t.Target.unresolved {
		e.report(at, "Wrong inputs", "%s", strings.ReplaceAll(err.Error(), "\n", " "))
	}
	return bound
}

func (e env) scriptedAnswer(block *hclsyntax.Block) ScriptedAnswer {
	attrs, _ := e.blockContent(block, answerShape)
	r := e.reporter
	a := ScriptedAnswer{
		Decision: block.Labels[0], Question: block.Labels[1], Range: block.DefRange(),
		Key: setting[*string](r, attrs["key"], nil), Pick: setting[*string](r, attrs["pick"], nil), Index: e.count(attrs["index"], 0, 0, 1<<30),
		Probability: setting(r, attrs["probability"], 1.0),
		Undecided:   setting(r, attrs["undecided"], false), Timeout: setting(r, attrs["timeout"], false), Fail: setting(r, attrs["fail"], false),
	}
	if a.Probability < 0 || a.Probability > 1 {
		e.report(attrs["probability"].Expr.Range(), "Invalid probability", "A probability is a number from 0 to 1. For 90%%, write 0.9.")
	}
	action := e.resolve("decision."+a.Decision, block.LabelRanges[0])
	if action == nil {
		return a
	}
	questions := map[string]*Question{}
	for _, q := range action.Decision.Questions {
		questions[q.Name] = q
	}
	q := questions[a.Question]
	if q == nil {
		e.report(block.LabelRanges[1], "Unknown question", "Decision %q has no question %q. %s", a.Decision, a.Question, Suggest(a.Question, maps.Keys(questions)))
		return a
	}
	if a.Key != nil && q.ForEach == nil {
		e.report(attrs["key"].Range, "Attribute has no effect", "key names one instance of a question with for_each. Remove it.")
	}
	picks := attrs["pick"] != nil || attrs["index"] != nil
	ways := []bool{attrs["pick"] != nil, attrs["index"] != nil, !picks && attrs["probability"] != nil, a.Undecided, a.Timeout, a.Fail}
	one := len(slices.DeleteFunc(ways, func(given bool) bool { return !given })) == 1
	switch silent := a.Undecided || a.Timeout || a.Fail; {
	case q.Options != nil && (!one || !picks && !silent):
		e.report(a.Range, "Unclear answer", "Answer a choice with one of pick, index, undecided = true, timeout = true and fail = true. A pick or index may have a probability.")
	case q.Options == nil && (!one || picks):
		e.report(a.Range, "Unclear answer", "Answer a statement with one of probability, undecided = true, timeout = true and fail = true.")
	}
	return a
}

func (e env) mock(block *hclsyntax.Block) Mock {
	attrs, _ := e.blockContent(block, mockShape)
	if family, isFamily := strings.CutSuffix(block.Labels[0], "*"); isFamily {
		if len(attrs) != 1 || !setting(e.reporter, attrs["real"], false) {
			e.report(block.DefRange(), "Unclear mock", "The actions of a family differ in their types, so its mock can only say real = true.")
		}
		return Mock{Family: family, Real: true}
	}
	m := Mock{
		Action: e.resolve(block.Labels[0], block.LabelRanges[0]), Real: setting(e.reporter, attrs["real"], false),
		When: attrs.expr("when"), Result: attrs.expr("result"), Fail: attrs.expr("fail"),
	}
	if m.Action == nil {
		return m
	}
	if delete(attrs, "when"); len(attrs) != 1 || attrs["real"] != nil && !m.Real {
		e.report(block.DefRange(), "Unclear mock", `A mock has one of result = …, fail = "MESSAGE" and real = true.`)
	}
	call := e.with("input", cty.UnknownVal(m.Action.inputType()))
	call.condition(m.When)
	call.expr(m.Fail, text)
	call.expr(m.Result, constraint{Type: m.Action.Result, partial: true})
	return m
}

func (e env) expectation(t *Test, block *hclsyntax.Block) {
	attrs, _ := e.blockContent(block, expectShape)
	t.Expect = Expectation{
		Range: block.DefRange(), Status: e.keyword(attrs["status"], "ok", "failed", "unknown", "error"),
		Branches: setting[map[string]string](e.reporter, attrs["branches"], nil), Reasons: setting[map[string]string](e.reporter, attrs["reasons"], nil),
		Calls: setting[map[string]int](e.reporter, attrs["calls"], nil),
	}
	if want := anything; attrs["result"] != nil {
		if t.Expect.Status == "ok" {
			want = constraint{Type: t.Target.Result}
		}
		t.Expect.Result = e.fixed(attrs.expr("result"), want)
	}
	for name, branch := range t.Expect.Branches {
		e.lookUp("decision."+name, attrs["branches"].Expr.Range())
		if known := []string{"approve", "fallback"}; !slices.Contains(known, branch) {
			e.report(attrs["branches"].Expr.Range(), "Unknown value", "A branch cannot be %q. %s", branch, Suggest(branch, slices.Values(known)))
		}
	}
	for name := range t.Expect.Reasons {
		e.lookUp("decision."+name, attrs["reasons"].Expr.Range())
	}
	for name := range t.Expect.Calls {
		e.lookUp(name, attrs["calls"].Expr.Range())
	}
}
