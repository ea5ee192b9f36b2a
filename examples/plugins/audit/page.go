package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// unlabelled selects controls that nothing but their own text could name. The browser guesses a name for such
// a control from its icon or the text nearby, which a screen reader does not, so an empty name is not the only sign.
//
//go:embed rules/unlabelled.selector
var unlabelled string

// plainFile selects what the browser wraps around a text, an image or a PDF.
const plainFile = "head:not(:has(link, script, style)) + body > :is(pre, img, embed, video):first-child"

func (r *report) auditPage(ctx context.Context, page web.Page) error {
	file, err := locate(ctx, web.Locator{CSS: plainFile})
	if err != nil || file.Count > 0 && len(links(page.Controls)) == 0 {
		return err
	}
	if page.Title == "" {
		r.found("no_title", page.URL, "the page has no title")
	}
	if page.Heading == "" {
		r.found("no_heading", page.URL, "the page has no heading")
	}
	if page.Omitted+page.Covered > 0 {
		r.couldNotCheck("controls", page.URL, fmt.Sprintf("%d controls or lines did not fit, and %d controls are covered", page.Omitted, page.Covered))
	}
	return r.auditNames(ctx, page)
}

func (r *report) auditNames(ctx context.Context, page web.Page) error {
	suspects, err := locate(ctx, web.Locator{CSS: unlabelled})
	if err != nil {
		return err
	}
	if rest := suspects.Count - len(suspects.Controls); rest > 0 {
		r.couldNotCheck("controls", page.URL, fmt.Sprintf("the names of %d controls were not examined", rest))
	}
	for _, control := range page.Controls {
		if control.Can(web.OpScroll) && len(control.Ops) == 1 {
			continue // a scrolling area needs no name
		}
		if control.Name == "" {
			r.found("unnamed_control", page.URL, "a "+control.Role+" has no name")
			continue
		}
		if !slices.ContainsFunc(suspects.Controls, func(suspect web.Control) bool { return suspect.Ref == control.Ref }) {
			continue
		}
		nameIsOwnText := web.AssertTextArgs{CSS: unlabelled, Text: control.Name, Timing: web.Timing{WaitMS: new(0)}}
		if _, err := sdk.Call[string](ctx, "browser.assert_text", nameIsOwnText); sdk.Code(err) == "assertion" {
			r.found("unnamed_control", page.URL, fmt.Sprintf("the %s that looks like %q has no name", control.Role, control.Name))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func locate(ctx context.Context, locator web.Locator) (web.Matches, error) {
	return sdk.Call[web.Matches](ctx, "browser.locate", locator)
}
