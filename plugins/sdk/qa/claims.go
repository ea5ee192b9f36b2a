package qa

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// VerifyArgs are the arguments of navigator.verify.
type VerifyArgs struct {
	Claim      string          `json:"claim"`
	Context    string          `json:"context,omitempty" jsonschema:"what led to the page"`
	PageDigest string          `json:"page_digest,omitempty"`
	Verified   []VerifiedClaim `json:"verified,omitempty" jsonschema:"earlier claims whose assertions ran and passed"`
}

// VerifiedClaim is a claim whose assertions passed on a page.
type VerifiedClaim struct {
	Claim      string `json:"claim"`
	PageDigest string `json:"page_digest"`
}

// Verification is the result of navigator.verify.
type Verification struct {
	Verified   bool          `json:"verified"`
	Assertions []CheckResult `json:"assertions"`
	// RestsOn names the earlier claim that was reused. Nothing ran then.
	RestsOn string `json:"rests_on,omitempty"`
	// Judgement is a decision model's opinion of a claim that no assertion could express.
	Judgement string `json:"judgement,omitempty"`
	Advice    string `json:"advice,omitempty"`
}

// CheckResult is a check that ran.
type CheckResult struct {
	Check  Check  `json:"check"`
	Text   string `json:"text"`
	Passed bool   `json:"passed"`
}

// The kinds of check.
const (
	CheckText    = "text"
	CheckNoText  = "no_text"
	CheckControl = "control"
	CheckCount   = "count"
	CheckURL     = "url"
	CheckTitle   = "title"
	CheckMessage = "message"
)

// Check is an assertion in the one compact form that models write.
type Check struct {
	Kind   string  `json:"kind" yaml:"kind" jsonschema:"text, no_text, control, count, url, title or message"`
	Text   string  `json:"text,omitempty" yaml:"text,omitempty"`
	Role   string  `json:"role,omitempty" yaml:"role,omitempty"`
	Name   string  `json:"name,omitempty" yaml:"name,omitempty"`
	Within string  `json:"within,omitempty" yaml:"within,omitempty" jsonschema:"text of the row, card or dialog to look in"`
	State  string  `json:"state,omitempty" yaml:"state,omitempty"`
	Value  *string `json:"value,omitempty" yaml:"value,omitempty"`
	Count  int     `json:"count,omitempty" yaml:"count,omitempty"`
}

// IsAbsence reports whether the check would hold on an empty page.
func (c Check) IsAbsence() bool { return c.Kind == CheckNoText || c.Kind == CheckCount && c.Count == 0 }

// Run runs the check. The error is for a check that could not run, not for one that did not hold.
// The action must declare Calls("browser.assert_*").
func (c Check) Run(ctx context.Context, timing web.Timing) (CheckResult, error) {
	var name string
	var args any
	switch locator := (web.Locator{Role: c.Role, Name: c.Name, Text: c.Text, Within: c.Within}); c.Kind {
	case CheckText, CheckNoText:
		name, args = "text", web.AssertTextArgs{Text: c.Text, Absent: c.Kind == CheckNoText, Within: c.Within, Timing: timing}
	case CheckControl:
		name, args = c.Kind, web.AssertControlArgs{Locator: locator, State: c.State, Value: c.Value, Timing: timing}
	case CheckCount:
		name, args = c.Kind, web.AssertCountArgs{Locator: locator, Count: c.Count, Timing: timing}
	case CheckURL, CheckTitle:
		name, args = c.Kind, web.AssertMatchArgs{Contains: c.Text, Timing: timing}
	case CheckMessage:
		name, args = c.Kind, web.AssertMessageArgs{Text: c.Text, Timing: timing}
	default:
		return CheckResult{}, sdk.Fail(sdk.CodeBadToolCall, "there is no assertion of the kind %q", c.Kind)
	}
	held, err := sdk.Call[string](ctx, "browser.assert_"+name, args)
	if sdk.Code(err) == "assertion" {
		return CheckResult{Check: c, Text: err.Error()}, nil
	}
	return CheckResult{Check: c, Text: held, Passed: err == nil}, err
}

// RunChecks verifies a claim by its checks. Those after a failure are tried only once.
func RunChecks(ctx context.Context, checks []Check) (Verification, error) {
	verification := Verification{Verified: true}
	var timing web.Timing
	for _, check := range checks {
		result, err := check.Run(ctx, timing)
		switch {
		case sdk.Failed(err):
			verification.Advice += fmt.Sprintf("An assertion could not run: %v. Verify again. ", err)
		case err != nil:
			return Verification{}, err
		default:
			verification.Assertions = append(verification.Assertions, result)
		}
		if verification.Verified = verification.Verified && result.Passed; !verification.Verified {
			timing.WaitMS = new(0) // the page has had its time
		}
	}
	return verification, nil
}
