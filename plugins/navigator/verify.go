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
	return qa.RunChecks(ctx, written.Assertions)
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
