package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/internal/tracing"
)

// unmet is a false require. Only the body that holds it sees it unwrapped.
type unmet struct{ failure *action.Error }

func (u unmet) Error() string { return u.failure.Message }
func (u unmet) Unwrap() error { return u.failure }

func (f frame) statements(ctx context.Context, scope *dsl.Scope, statements []dsl.Statement) error {
	for _, statement := range statements {
		var err error
		switch statement := statement.(type) {
		case *dsl.Step:
			err = f.step(ctx, scope, statement)
		case *dsl.Require:
			err = require(scope, statement)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func require(scope *dsl.Scope, r *dsl.Require) error {
	holds, err := scope.Holds(r.That)
	if err != nil || holds {
		return invalid(err)
	}
	message, err := scope.Text(r.Message)
	if err != nil {
		return invalid(err)
	}
	return unmet{action.Fail("require", "%s", cmp.Or(message, "The requirement at "+dsl.Place(r.Range)+" does not hold."))}
}

func evaluate(scope *dsl.Scope, expr *dsl.Expr) (cty.Value, error) {
	value, err := scope.Eval(expr)
	return value, invalid(err)
}

// invalid marks an expression's error as the flow's own mistake.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return action.Invalid("%v", err)
}

// step runs a step and records its result in the scope.
func (f frame) step(ctx context.Context, scope *dsl.Scope, step *dsl.Step) error {
	due, err := scope.Holds(step.When)
	if err != nil {
		return invalid(err)
	}
	var result cty.Value
	if due {
		result, err = f.instances(ctx, scope, step)
	} else {
		result, err = evaluate(scope, step.Otherwise)
	}
	if err != nil {
		return action.Classify(err)
	}
	scope.SetStep(step.Name, result)
	return nil
}

func (f frame) instances(ctx context.Context, scope *dsl.Scope, step *dsl.Step) (cty.Value, error) {
	instances, err := scope.Expand(step.ForEach)
	if err != nil {
		return cty.NilVal, invalid(err)
	}
	// All arguments come first, so that a bad one stops the step before it has any effect.
	args := make([]cty.Value, len(instances.Scopes))
	for i, inner := range instances.Scopes {
		if args[i], err = arguments(inner, step); err != nil {
			return cty.NilVal, invalid(err)
		}
	}
	results := make([]cty.Value, len(args))
	if step.ForEach == nil { // spares the common case a goroutine
		results[0], err = f.attempts(ctx, step, args[0])
	} else {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(step.Parallel)
		for i := range args {
			group.Go(func() (err error) {
				results[i], err = f.attempts(ctx, step, args[i])
				return err
			})
		}
		err = group.Wait()
	}
	if err != nil {
		return cty.NilVal, err
	}
	return instances.Collect(results), nil
}

func arguments(scope *dsl.Scope, step *dsl.Step) (cty.Value, error) {
	args := make(map[string]cty.Value, len(step.Args))
	for _, arg := range step.Args {
		var err error
		if args[arg.Name], err = scope.Eval(arg.Value); err != nil {
			return cty.NilVal, err
		}
	}
	bound, err := step.Action.Bind(args)
	if err != nil {
		return cty.NilVal, fmt.Errorf("%s: %w", dsl.Place(step.Range), err)
	}
	return bound, nil
}

// attempts retries a failed call, unless its input may have arrived or the flow itself is wrong.
func (f frame) attempts(ctx context.Context, step *dsl.Step, args cty.Value) (cty.Value, error) {
	for tried := 1; ; tried++ {
		result, err := f.timed(ctx, step, args)
		if err == nil {
			if result, err = step.Convert(result); err != nil {
				err = action.Break("wrong_result", "%s: the result does not fit the step's returns: %v", dsl.Place(step.Range), err)
			}
		}
		if err == nil || tried == step.Attempts || ctx.Err() != nil {
			return result, err
		}
		if failure := action.Classify(err); failure.MayHaveActed || failure.Code == action.CodeInvalid {
			return cty.NilVal, err
		}
	}
}

func (f frame) timed(ctx context.Context, step *dsl.Step, args cty.Value) (cty.Value, error) {
	if ctx = action.WithTimeout(ctx, step.Timeout > 0); step.Timeout == 0 {
		return f.traced(ctx, step.Action, args)
	}
	limited, cancel := patience.WithTimeout(ctx, step.Timeout)
	defer cancel()
	result, err := f.traced(limited, step.Action, args)
	if err != nil && ctx.Err() == nil && errors.Is(context.Cause(limited), context.DeadlineExceeded) {
		timeout := action.Break("timeout", "step %q (%s) did not finish within its timeout of %s: %v", step.Name, dsl.Place(step.Range), step.Timeout, err)
		timeout.MayHaveActed = action.Classify(err).MayHaveActed
		return cty.NilVal, timeout
	}
	return result, err
}

// traced is a call with its own span.
func (f frame) traced(ctx context.Context, target *dsl.Action, args cty.Value) (cty.Value, error) {
	ctx, span := tracing.Start(ctx, "step ", target.Name)
	result, err := f.call(ctx, target, args)
	tracing.End(span, err)
	return result, err
}
