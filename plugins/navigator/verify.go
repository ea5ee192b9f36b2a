package navigator

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

//go:embed assertions.md
var assertionsPrompt string

const maxAssertions = 8

func verify(ctx context.Context, in qa.VerifyArgs) (qa.Verification, error) {
	page, err := sdk.Call[web.Snapshot](ctx, "browser.snapshot", web.SnapshotArgs{Focus: in.Claim})
	if err != nil {
		return qa.Verification{}, err
	}
	written, err := sdk.Call[assertions](ctx, "navigator.write_assertions", claimOnPage{Claim: in.Claim, Context: in.Context, Page: page})
	if err != nil {
		return qa.Verification{}, err
	}
	if len(written.Assertions) == 0 {
		opinion, err := sdk.Call[qa.Verification](ctx, "decision.claim_without_assertion", map[string]any{"claim": in.Claim, "snapshot": page.Text})
		return qa.Verification{Judgement: opinion.Judgement, Advice: opinion.Advice}, err
	}
	if len(written.Assertions) > maxAssertions {
		return qa.Verification{Advice: fmt.Sprintf("The claim needs more than %d assertions. Split it.", maxAssertions)}, nil
	}

	verification := qa.Verification{Verified: true}
	var timing web.Timing
	for _, check := range written.Assertions {
		result, err := check.Run(ctx, timing)
		switch {
		case sdk.Failed(err):
			verification.Advice += fmt.Sprintf("An assertion could not run: %v. Verify again. ", err)
		case err != nil:
			return qa.Verification{}, err
		default:
			verification.Assertions = append(verification.Assertions, result)
		}
		if verification.Verified = verification.Verified && result.Passed; !verification.Verified {
			timing.WaitMS = new(0) // the page has had its time
		}
	}
	return verification, nil
}

type claimOnPage struct {
	Claim   string       `json:"claim"`
	Context string       `json:"context" jsonschema:"what led to the page"`
	Page    web.Snapshot `json:"page"`
}

type assertions struct {
	Assertions []qa.Check `json:"assertions"`
}

func writeAssertions(ctx context.Context, in claimOnPage) (assertions, error) {
	return sdk.Ask[assertions](ctx, sdk.Prompt("", assertionsPrompt,
		sdk.Section("Context", in.Context), sdk.Section("Page", in.Page.String()), sdk.Section("Claim", in.Claim)))
}

func runAssertion(ctx context.Context, check qa.Check) (qa.CheckResult, error) {
	return check.Run(ctx, web.Timing{})
}
