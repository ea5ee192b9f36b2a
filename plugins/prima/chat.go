package prima

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"slices"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/llm"
	"github.com/engine/engine/plugins/sdk/web"
)

//go:embed prompts/*.md
var prompts embed.FS

func prompt(slot, name string, parts ...string) llm.Request {
	text, err := prompts.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err) // the files are embedded
	}
	return sdk.Prompt(slot, string(text), parts...)
}

type situation struct {
	Goal    string   `json:"goal"`
	Page    web.Page `json:"page"`
	History []string `json:"history"`
}

func (s situation) parts(more ...string) []string {
	return append([]string{sdk.Section("Goal", s.Goal), sdk.Section("Steps so far", s.History...), sdk.Section("Page", s.Page.String())}, more...)
}

func propose(ctx context.Context, now situation) (move, error) {
	proposed, err := sdk.Ask[struct {
		Operation string `json:"operation" jsonschema:"click, type, choose, enter, scroll, done or blocked"`
		Ref       string `json:"ref,omitempty"`
		Text      string `json:"text,omitempty"`
	}](ctx, prompt("", "propose", now.parts()...))
	return move{Operation: proposed.Operation, Ref: proposed.Ref, Text: proposed.Text, ByChat: true}, err
}

type fieldToFill struct {
	situation
	Field  web.Control       `json:"field"`
	Values map[string]string `json:"values" jsonschema:"given with the goal, and not yet used"`
}

func writeText(ctx context.Context, in fieldToFill) (string, error) {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(in.Values)) {
		values = append(values, fmt.Sprintf("%s: %q", name, in.Values[name]))
	}
	written, err := sdk.Ask[struct {
		Text string `json:"text"`
	}](ctx, prompt("", "write", in.parts(sdk.Section("Given values", values...), sdk.Section("Field", in.Field.String()))...))
	return written.Text, err
}

type moveOnPage struct {
	Move string   `json:"move"`
	Page web.Page `json:"page"`
}

// isHarmless takes a reply that cannot be read as "ask the user".
func isHarmless(ctx context.Context, in moveOnPage) (bool, error) {
	ruling, err := sdk.Ask[struct {
		Harmless bool `json:"harmless"`
	}](ctx, prompt("", "harmless", sdk.Section("Page", in.Page.String()), sdk.Section("Move", in.Move)))
	if sdk.Code(err) == llm.CodeBadReply {
		return false, nil
	}
	return ruling.Harmless, err
}

type goalCheck struct {
	Answer string `json:"answer" jsonschema:"what the goal asks for, or what is still missing"`
	Met    bool   `json:"met"`
}

func checkGoal(ctx context.Context, now situation) (goalCheck, error) {
	return sdk.Ask[goalCheck](ctx, prompt("", "check", now.parts()...))
}

// aboutPage makes a request with the page's snapshot and, for the vision model, its screenshot.
func aboutPage(ctx context.Context, slot, name, question string, more ...string) (llm.Request, error) {
	page, err := sdk.Call[web.Snapshot](ctx, "browser.snapshot", web.SnapshotArgs{Focus: question})
	request := prompt(slot, name, append(more, sdk.Section("Page", page.String()), question)...)
	if err != nil || slot != "vision" {
		return request, err
	}
	shot, err := sdk.Call[web.Screenshot](ctx, "browser.screenshot", web.NoArgs{})
	request.Messages[1].Images = [][]byte{shot.PNG}
	return request, err
}

type question struct {
	Question string `json:"question"`
}

func answer(ctx context.Context, in question) (string, error) {
	slots, err := sdk.Call[llm.Slots](ctx, "chat.slots", struct{}{})
	if err != nil {
		return "", err
	}
	slot := ""
	if slots.Vision {
		slot = "vision"
	}
	request, err := aboutPage(ctx, slot, "answer", sdk.Section("Question", in.Question))
	if err != nil {
		return "", err
	}
	reply, err := sdk.Call[llm.Reply](ctx, "chat.complete", request)
	return reply.Text, err
}

type settleArgs struct {
	Outcomes   []string `json:"outcomes"`
	Log        []string `json:"log"`
	Screenshot bool     `json:"screenshot" jsonschema:"ask the vision model, with a screenshot"`
}

type settlement struct {
	Text      string `json:"text"`
	Status    string `json:"status" jsonschema:"passed, failed or unverified"`
	SettledBy string `json:"settled_by"`
}

func settle(ctx context.Context, in settleArgs) ([]settlement, error) {
	slot := "agentic"
	if in.Screenshot {
		slot = "vision"
	}
	var numbered []string
	for i, outcome := range in.Outcomes {
		numbered = append(numbered, fmt.Sprintf("%d. %s", i+1, outcome))
	}
	request, err := aboutPage(ctx, slot, "settle", sdk.Section("Outcomes", numbered...), sdk.Section("Log", in.Log...))
	if err != nil {
		return nil, err
	}
	reply, err := sdk.Ask[struct {
		Statuses []string `json:"statuses" jsonschema:"passed, failed or unverified, for each outcome in order"`
	}](ctx, request)
	settled := make([]settlement, len(in.Outcomes))
	for i, outcome := range in.Outcomes {
		settled[i] = settlement{Text: outcome, Status: "unverified", SettledBy: "the " + slot + " model"}
		if len(reply.Statuses) == len(in.Outcomes) && (reply.Statuses[i] == "passed" || reply.Statuses[i] == "failed") {
			settled[i].Status = reply.Statuses[i]
		}
	}
	return settled, err
}
