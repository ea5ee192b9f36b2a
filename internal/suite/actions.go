package suite

import (
	"context"
	"strings"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/plugins/sdk/web"
)

// Actions are how the roles reach the suite. Outside one there is no knowledge, and steps are only shown.
func Actions() []action.Action {
	return []action.Action{
		sdk.Define("qa.record", "Adds a step to the scenario's report.", record, sdk.Check),
		sdk.Define("qa.knowledge", "Gives the knowledge files' text for a page.", knowledgeFor, sdk.ReadOnly, sdk.Calls("browser.assert_count")),
		sdk.Define("qa.visit", "Opens a page, and signs in once for the suite if the page needs it.", visit,
			sdk.Calls("browser.open", "browser.read", "navigator.sign_in")),
	}
}

func record(ctx context.Context, step qa.Step) (any, error) {
	if t := trialOf(ctx); t != nil {
		t.record(ctx, step)
	} else {
		sdk.Progress(ctx, "%s", headline(step))
	}
	return nil, nil
}

func knowledgeFor(ctx context.Context, in qa.KnowledgeArgs) (string, error) {
	t := trialOf(ctx)
	if t == nil {
		return "", nil
	}
	t.mu.Lock()
	arrived := t.waitedAt != in.URL
	t.waitedAt = in.URL
	t.mu.Unlock()
	if arrived {
		if err := t.keepWaits(ctx, in); err != nil {
			return "", err
		}
	}
	return t.knowledgeText(in), nil
}

func headings(page qa.KnowledgeArgs) []string {
	if page.Heading == "" {
		return nil
	}
	return []string{page.Heading}
}

// knowledgeText joins the notes for some pages, each once.
func (t *trial) knowledgeText(pages ...qa.KnowledgeArgs) string {
	var texts []string
	seen := map[string]bool{}
	for _, page := range pages {
		for _, note := range t.Knowledge.For(page.URL, headings(page)) {
			if !seen[note.File] {
				seen[note.File], texts = true, append(texts, t.expand(note.Text))
			}
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

// keepWaits applies the notes' wait and waitForElement. An element that never comes is left for Tester to notice.
func (t *trial) keepWaits(ctx context.Context, page qa.KnowledgeArgs) error {
	for _, note := range t.Knowledge.For(page.URL, headings(page)) {
		select {
		case <-time.After(note.Wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if note.WaitFor == "" {
			continue
		}
		_, err := sdk.Call[string](ctx, "browser.assert_count", web.AssertCountArgs{Locator: web.Locator{CSS: "body:has(" + note.WaitFor + ")"}, Count: 1})
		if err != nil && !sdk.Failed(err) {
			return err
		}
	}
	return nil
}
