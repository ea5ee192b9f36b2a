package pilot

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
)

//go:embed verdict.md
var verdictPrompt string

// opinion is the model's verdict, before the rules.
type opinion struct {
	Reason  string `json:"reason" jsonschema:"one sentence; for continue, the next step"`
	Verdict string `json:"verdict" jsonschema:"passed, failed, skipped, unverified or continue"`
}

func verdict(ctx context.Context, in qa.Case) (qa.Verdict, error) {
	page, err := look(ctx, in.Scenario)
	if err != nil {
		return qa.Verdict{}, err
	}
	var evidence []string
	for i, outcome := range in.Outcomes {
		evidence = append(evidence, fmt.Sprintf("%d. %s", i+1, outcome.Status))
		for _, assertion := range outcome.Assertions {
			evidence = append(evidence, fmt.Sprintf("   %.400q", assertion))
		}
	}
	given, err := sdk.Ask[opinion](ctx, sdk.Prompt(slot, verdictPrompt, in.Scenario.String(), sdk.Section("Steps", in.Steps...),
		sdk.Section("Assertions for each outcome", evidence...), sdk.Section("Why Tester stopped", in.Ending), sdk.Section("Final page", page.String())))
	if err != nil {
		return qa.Verdict{}, err
	}
	ruling, err := rule(in, given)
	if err != nil {
		return ruling, err
	}
	result := string(ruling.Status)
	if ruling.Continue {
		result = "continue"
	}
	return ruling, qa.Record(ctx, qa.Step{
		Role: "pilot", Action: "verdict", Result: result, Opinion: given.Verdict + ": " + given.Reason, Failed: ruling.Status == qa.Failed,
	})
}

// rule holds the model's opinion to the assertions. The model can deny a pass, but never grant one alone.
func rule(in qa.Case, given opinion) (qa.Verdict, error) {
	status := qa.Status(strings.ToLower(strings.TrimSpace(given.Verdict)))
	goOn := status == "continue"
	if !goOn && !slices.Contains([]qa.Status{qa.Passed, qa.Failed, qa.Skipped, qa.Unverified}, status) {
		return qa.Verdict{}, fmt.Errorf("the agentic model gave the verdict %q, which is none of those offered; use a stronger model", given.Verdict)
	}
	failed := slices.IndexFunc(in.Outcomes, func(o qa.Outcome) bool { return o.Status == qa.Failed })
	open := slices.IndexFunc(in.Outcomes, func(o qa.Outcome) bool { return !hasEvidence(o) })

	switch {
	case len(in.BlockedWrites) > 0 && (status == qa.Failed || open >= 0):
		return qa.NeedsToWrite(in.BlockedWrites[0]), nil
	case in.Refused != "" && (status == qa.Failed || failed >= 0): // the application never got the step
		return qa.Verdict{Status: qa.Unverified, Reason: "A step was refused: " + in.Refused}, nil
	case status == qa.Failed || status == qa.Skipped:
		return qa.Verdict{Status: status, Reason: given.Reason}, nil
	case failed >= 0:
		return qa.AssertionFailed(in.Outcomes[failed]), nil
	case len(in.FailedAssertions) > 0:
		return qa.Verdict{Status: qa.Unverified, Reason: "A failed assertion stands against a pass: " + in.FailedAssertions[0]}, nil
	case goOn && in.MayContinue:
		return qa.Verdict{Status: qa.Unverified, Reason: given.Reason, Continue: true}, nil
	case status != qa.Passed:
		return qa.Verdict{Status: qa.Unverified, Reason: in.Ending + " " + given.Reason}, nil
	case len(in.Outcomes) == 0:
		return qa.Verdict{Status: qa.Unverified, Reason: "The scenario expects no outcome."}, nil
	case open >= 0:
		return qa.Verdict{Status: qa.Unverified, Reason: fmt.Sprintf("No assertion backs the outcome “%s”. %s", in.Outcomes[open].Text, in.Ending)}, nil
	}
	return qa.Verdict{Status: qa.Passed, Reason: given.Reason}, nil
}

func hasEvidence(outcome qa.Outcome) bool {
	return outcome.Status == qa.Passed && slices.ContainsFunc(outcome.Assertions, func(a qa.Assertion) bool { return a.Passed && a.NoEvidence == "" })
}
