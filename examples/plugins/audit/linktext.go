package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/engine/engine/plugins/sdk"
)

var (
	//go:embed rules/judge_link.md
	judgeInstructions string
	//go:embed rules/vague.txt
	vagueTexts string
)

type linkText struct {
	Text        string `json:"text" jsonschema:"the link's text"`
	Destination string `json:"destination" jsonschema:"the title and heading of the page that it leads to"`
}

type judgement struct {
	Reason string `json:"reason" jsonschema:"one short sentence"`
	Clear  bool   `json:"clear" jsonschema:"whether the text tells where the link leads"`
}

func judgeLink(ctx context.Context, in linkText) (judgement, error) {
	return sdk.Ask[judgement](ctx, sdk.Prompt("", judgeInstructions, sdk.Section("Text", in.Text), sdk.Section("Destination", in.Destination)))
}

// auditLinkText applies the list of vague texts before any model, so that no answer can clear one of them.
func (r *report) auditLinkText(ctx context.Context, page string, in linkText) error {
	words := strings.TrimFunc(strings.ToLower(in.Text), func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.Contains(strings.FieldsFunc(vagueTexts, unicode.IsControl), words) {
		r.found("vague_link", page, fmt.Sprintf("%q could lead anywhere", in.Text))
		return nil
	}
	// Through the engine, so that decisions can stand before it.
	judged, err := sdk.Call[judgement](ctx, "audit.judge_link", in)
	switch code := sdk.Code(err); {
	case slices.Contains([]string{"no_chat_model", "chat_failed", "chat_timeout", "bad_reply"}, code):
		r.couldNotCheck("link_text", page, fmt.Sprintf("%q: %s", in.Text, code))
	case err != nil:
		return err
	case !judged.Clear:
		r.found("vague_link", page, fmt.Sprintf("%q, in the chat model's opinion: %s", in.Text, judged.Reason))
	}
	return nil
}
