package sdk

import (
	"context"

	"github.com/engine/engine/internal/action"
)

// Status describes the run that an action is part of: whether the Judge tool can answer here, whether
// Direct decision points are on, whether the user has Consented to every move, and the ChatTokens spent so far.
type Status = action.RunStatus

// RunStatus asks the engine about the run. The action must declare Calls("run.status").
func RunStatus(ctx context.Context) (Status, error) {
	return Call[Status](ctx, "run.status", struct{}{})
}
