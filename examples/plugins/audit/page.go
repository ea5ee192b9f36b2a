package main

import (
	"context"
	"fmt"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// plainFile selects what the browser wraps around a text, an image or a PDF.
const plainFile = "head:not(:has(link, script, style)) + body > :is(pre, img, embed, video):first-child"

func (r *report) auditPage(ctx context.Context, page web.Page) error {
	file, err := sdk.Call[web.Matches](ctx, "browser.locate", web.Locator{CSS: plainFile})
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
	r.auditNames(page)
	return nil
}

func (r *report) auditNames(page web.Page) {
	for _, control := range page.Controls {
		switch {
		case !control.Is(web.StateUnlabelled):
		case control.Name == "":
			r.found("unnamed_control", page.URL, "a "+control.Role+" has no name")
		default: // the browser's guess, which a screen reader does not make
			r.found("unnamed_control", page.URL, fmt.Sprintf("the %s that looks like %q has no name", control.Role, control.Name))
		}
	}
}
