// Package flowtest runs the tests of *.test.hcl files on the real interpreter, with scripted answers and mocked actions.
package flowtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/interp"
	"github.com/engine/engine/internal/values"
)

// Timeout bounds one test.
const Timeout = time.Minute

// Result is how one test ended.
type Result struct {
	Name    string  `json:"name"`
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Seconds float64 `json:"seconds"`
	// Failures is empty if it passed.
	Failures  []string          `json:"failures"`
	Decisions []interp.Decision `json:"decisions"`
}

// trial is one test under way.
type trial struct {
	*dsl.Test
	mu       sync.Mutex
	calls    map[string][]cty.Value
	turns    map[string]int
	mistakes []string
}

// Run runs a test on a copy of an interpreter. Its models, switches, journal and calibrated thresholds play no part.
func Run(ctx context.Context, base *interp.Interpreter, test *dsl.Test) Result {
	started := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, Timeout, fmt.Errorf("the test did not end within %v", Timeout))
	defer cancel()
	t := &trial{Test: test, calls: map[string][]cty.Value{}, turns: map[string]int{}}
	scripted := interp.Interpreter{
		Program: base.Program, Actions: base.Actions, Decoder: base.Decoder, NoTrials: true, Intercept: t.intercept,
		Switches: gate.Switches(test.Switches), Gate: gate.New([]gate.Model{{Name: "test", Provider: t}}, nil),
	}
	outcome := scripted.Run(ctx, test.Target, test.Args, interp.User{})
	failures := slices.Compact(t.mistakes)
	if ctx.Err() != nil {
		failures = append(failures, context.Cause(ctx).Error())
	}
	if failures == nil {
		failures = t.check(&scripted, outcome)
	}
	return Result{
		Name: test.Name, File: test.Range.Filename, Line: test.Range.Start.Line, Seconds: time.Since(started).Seconds(),
		Failures: append([]string{}, failures...), Decisions: outcome.Decisions,
	}
}

// check lists what in an outcome is not as the test expects.
func (t *trial) check(in *interp.Interpreter, outcome interp.Outcome) (failures []string) {
	want := t.Expect
	fail := func(format string, args ...any) {
		failures = append(failures, dsl.Place(want.Range)+": "+fmt.Sprintf(format, args...))
	}
	status, message, resultType := action.OK, "", t.Target.Result
	if outcome.Err != nil {
		status, message, resultType = outcome.Err.Status, outcome.Err.Message, cty.DynamicPseudoType
	}
	if string(status) != want.Status {
		fail("the status is %s, not %s. %s", status, want.Status, message)
		return failures
	}
	result := cty.NullVal(resultType)
	if outcome.Result != nil {
		result, _ = in.Decoder.Value(outcome.Result, cty.DynamicPseudoType) // the interpreter wrote it
	}
	if want.Result != cty.NilVal && !values.Same(result, want.Result) {
		fail("the result is %s, not %s", show(result), show(want.Result))
	}
	branches, reasons, decided := map[string][]string{}, map[string][]string{}, []cty.Value{}
	for _, d := range outcome.Decisions {
		reason := cty.NullVal(cty.String)
		if d.Reason != nil {
			reason = cty.StringVal(d.Ending())
		}
		branches[d.Name], reasons[d.Name] = append(branches[d.Name], d.Branch), append(reasons[d.Name], d.Ending())
		decided = append(decided, cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(d.Name), "branch": cty.StringVal(d.Branch), "reason": reason}))
	}
	expectEach := func(wanted map[string]string, got map[string][]string) {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if got[name] == nil {
				fail("decision %s was not reached", name)
			} else if slices.ContainsFunc(got[name], func(g string) bool { return g != wanted[name] }) {
				fail("decision %s ended in %s, not %s", name, strings.Join(reasons[name], ", then "), wanted[name])
			}
		}
	}
	expectEach(want.Branches, branches)
	expectEach(want.Reasons, reasons)
	for _, name := range slices.Sorted(maps.Keys(want.Calls)) {
		if got := len(t.calls[name]); got != want.Calls[name] {
			fail("the calls of %s are %d, not %d", name, got, want.Calls[name])
		}
	}

	calls := map[string]cty.Value{}
	for name := range in.Program.Actions {
		calls[name] = cty.TupleVal(t.calls[name])
	}
	scope := t.Scope(cty.EmptyObjectVal).With("result", result).With("status", cty.StringVal(string(status))).
		With("message", cty.StringVal(message)).With("decisions", cty.TupleVal(decided)).With("calls", cty.ObjectVal(calls))
	for _, assert := range t.Asserts {
		holds, err := scope.Holds(assert.That)
		if err != nil {
			failures = append(failures, err.Error())
		} else if !holds {
			said, _ := scope.Text(assert.Message)
			failures = append(failures, fmt.Sprintf("%s: %s The result is %s", dsl.Place(assert.Range), cmp.Or(said, "The assertion does not hold."), show(result)))
		}
	}
	return failures
}

func show(value cty.Value) string {
	const longest = 2000
	text, _ := values.ToJSON(value)
	if len(text) > longest {
		return strings.ToValidUTF8(string(text[:longest]), "") + "…"
	}
	return string(text)
}
