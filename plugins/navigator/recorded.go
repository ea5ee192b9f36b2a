package navigator

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// nextFilling takes the next form off the recorded sign-in if all its controls are on the page.
// Otherwise it asks the chat model, and nothing of that form has been typed.
func nextFilling(ctx context.Context, in *qa.SignInArgs, form web.Page) (filling, error) {
	var fill filling
	for i, move := range in.Recorded {
		if move.Target == nil {
			break
		}
		control, found := move.Target.Among(form.Controls)
		if !found {
			miss := qa.Step{Role: "replay", Action: "sign in", Result: fmt.Sprintf("No one control is the %s.", move.Target), Failed: true, Miss: true}
			if err := qa.Record(ctx, miss); err != nil {
				return fill, err
			}
			break
		}
		if move.Do == qa.DoClick {
			fill.Submit, in.Recorded = control.Ref, in.Recorded[i+1:]
			return fill, nil
		}
		fill.Fields = append(fill.Fields, field{Ref: control.Ref, Text: move.Text})
	}
	in.Recorded = nil
	return sdk.Call[filling](ctx, "navigator.fill_sign_in", signInForm{Knowledge: in.Knowledge, Page: form})
}

// noteMoves adds the filling of one form to a step, for the recording.
func noteMoves(step *qa.Step, form web.Page, fill filling) {
	note := func(do, ref, text string) {
		control, _ := form.Control(ref)
		target := qa.TargetOf(control, form.Controls)
		if _, found := target.Among(form.Controls); !found {
			step.Unrecordable = fmt.Sprintf("nothing but its position tells the sign-in form's %s from another", target)
		}
		step.Moves = append(step.Moves, qa.Move{Do: do, Target: &target, Text: text})
	}
	for _, field := range fill.Fields {
		note(qa.DoType, field.Ref, field.Text)
	}
	note(qa.DoClick, fill.Submit, "")
}
