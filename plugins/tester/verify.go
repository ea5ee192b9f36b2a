package tester

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// ledger is what assertions have shown.
type ledger struct {
	outcomes []qa.Outcome
	failed   []string           // every assertion that failed
	verified []qa.VerifiedClaim // since the last input
	warned   bool               // finish has been refused once
	// recorded are a recording's checks for each outcome. They are used in place of
	// new ones, so that healing cannot swap a check that would fail for one that holds.
	recorded [][]qa.Check
}

func newLedger(scenario qa.Scenario) ledger {
	l := ledger{recorded: make([][]qa.Check, len(scenario.Expected))}
	for _, text := range scenario.Expected {
		l.outcomes = append(l.outcomes, qa.Outcome{Text: text, Status: qa.Unverified})
	}
	return l
}

type verifyArgs struct {
	Outcome int    `json:"outcome,omitempty"`
	Claim   string `json:"claim,omitempty" jsonschema:"with outcome: how the page shows it"`
}

func (t *trial) verify(ctx context.Context, in verifyArgs) (qa.Step, error) {
	if in.Outcome == 0 {
		in.Outcome = 1 + slices.IndexFunc(t.Scenario.Expected, func(text string) bool { return strings.EqualFold(text, strings.TrimSpace(in.Claim)) })
	}
	switch {
	case in.Outcome == 0 && in.Claim != "":
		return t.verifyClaim(ctx, in.Claim)
	case in.Outcome < 1 || in.Outcome > len(t.ledger.outcomes):
		return qa.Step{}, sdk.Fail(sdk.CodeBadToolCall, "Give an outcome from 1 to %d, or a claim.", len(t.ledger.outcomes))
	}
	return t.verifyOutcome(ctx, in.Outcome-1, in.Claim)
}

// ask verifies a claim by its recorded checks, or else has Navigator do it. It keeps what failed.
func (t *trial) ask(ctx context.Context, args qa.VerifyArgs, recorded []qa.Check) (verification qa.Verification, step qa.Step, err error) {
	args.Context = strings.TrimSpace(fmt.Sprintf("Scenario: %s\n%s\n%s", t.Scenario.Title, strings.Join(t.log[max(0, len(t.log)-3):], "\n"), args.Context))
	if len(recorded) > 0 {
		verification, err = qa.RunChecks(ctx, recorded)
	} else {
		verification, err = sdk.Call[qa.Verification](ctx, "navigator.verify", args)
	}
	step = qa.Step{Action: fmt.Sprintf("verify %q", args.Claim), Result: verification.Advice, Opinion: verification.Judgement, Failed: !verification.Verified}
	for _, result := range verification.Assertions {
		step.Assertions = append(step.Assertions, qa.Assertion{Text: result.Text, Passed: result.Passed})
		if !result.Passed {
			t.ledger.failed, step.Failed = append(t.ledger.failed, result.Text), true
			step.Moves = []qa.Move{{Do: qa.DoVerify, Checks: checksOf(verification)}} // an export fails on these until the bug is fixed
		}
	}
	return verification, step, err
}

func (t *trial) verifyClaim(ctx context.Context, claim string) (qa.Step, error) {
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	if err != nil {
		return qa.Step{}, err
	}
	verification, step, err := t.ask(ctx, qa.VerifyArgs{Claim: claim, PageDigest: page.Digest, Verified: t.ledger.verified}, nil)
	switch {
	case err != nil || step.Failed:
	case len(verification.Assertions) == 0:
		step.Result = fmt.Sprintf("Verified with no new assertion: it rests on the claim %q.", verification.RestsOn)
	default:
		t.ledger.verified = append(t.ledger.verified, qa.VerifiedClaim{Claim: claim, PageDigest: page.Digest})
		t.achieved["verified "+fmt.Sprint(step.Assertions)] = true
	}
	return step, err
}

// verifyOutcome offers Navigator no earlier claim to reuse: an outcome needs assertions of its own.
func (t *trial) verifyOutcome(ctx context.Context, i int, hint string) (qa.Step, error) {
	outcome := &t.ledger.outcomes[i]
	claim := readClaim(outcome.Text, t.Scenario)
	if claim.lasting && t.history.Stale {
		return qa.Step{Action: fmt.Sprintf("verify %q", outcome.Text), Failed: true,
			Result: "Not verified: this outcome is about what lasts. Reload, or open the page that shows it, and verify again."}, nil
	}
	verification, step, err := t.ask(ctx, qa.VerifyArgs{Claim: outcome.Text, Context: hint}, t.ledger.recorded[i])
	if err != nil {
		return step, err
	}
	if !step.Failed {
		if step.Assertions, err = t.history.weigh(ctx, claim, verification.Assertions, len(t.ledger.recorded[i]) > 0); err != nil {
			return step, err
		}
	}

	failed := slices.ContainsFunc(step.Assertions, func(a qa.Assertion) bool { return !a.Passed })
	counts := func(a qa.Assertion) bool { return a.NoEvidence == "" }
	switch {
	case outcome.Status == qa.Failed: // a failed assertion stands
	case failed:
		outcome.Status, outcome.Assertions = qa.Failed, step.Assertions
		step.Moves[0].Outcome = i + 1
	case !step.Failed && slices.ContainsFunc(step.Assertions, counts):
		outcome.Status, outcome.Assertions = qa.Passed, step.Assertions
		move, err := t.verification(ctx, i, checksOf(verification))
		if err != nil {
			return step, err
		}
		step.Moves = []qa.Move{move}
	case outcome.Status == qa.Unverified && !step.Failed:
		outcome.Assertions, step.Failed, step.Result = step.Assertions, true, "Not verified: no assertion is evidence for this outcome."
		t.ledger.recorded[i] = nil // they held, so others may be written
	}
	step.Failed = step.Failed || failed
	if outcome.Status != qa.Unverified {
		t.achieved[fmt.Sprint("outcome ", i, outcome.Status)] = true
	}
	return step, nil
}

// finish verifies what is still open. If that leaves a gap, Tester gets one more chance to close it.
func (t *trial) finish(ctx context.Context, _ struct{}) (qa.Step, error) {
	gap := false
	for i, outcome := range t.ledger.outcomes {
		if outcome.Status != qa.Unverified || len(t.ledger.failed) > 0 {
			continue
		}
		step, err := t.verifyOutcome(ctx, i, "")
		if err != nil {
			return step, err
		}
		if err := t.record(ctx, step); err != nil {
			return step, err
		}
		gap = gap || step.Failed
	}
	if gap && len(t.ledger.failed) == 0 && !t.ledger.warned {
		t.ledger.warned = true
		return qa.Step{Action: "finish", Result: "Some outcomes have no evidence yet. Get it, or finish again."}, nil
	}
	t.ending = "Tester finished."
	return qa.Step{Action: "finish"}, nil
}
