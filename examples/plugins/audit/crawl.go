package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

type crawlArgs struct {
	MaxPages int `json:"max_pages" jsonschema:"how many addresses to load at most, the current one included"`
}

// A link is a text and a target. One that stands on many pages is audited on the first.
type link struct{ text, target string }

// A destination is what loading an address showed. At most one field is set.
type destination struct {
	about     string // the title and heading
	broken    string
	unchecked string
	elsewhere bool
}

type crawler struct {
	report
	origin       string
	loadsLeft    int
	queue        []link
	foundOn      map[link]string
	destinations map[string]destination
}

func crawl(ctx context.Context, in crawlArgs) (report, error) {
	if in.MaxPages < 1 {
		return report{}, sdk.Fail("bad_max_pages", "max_pages is %d; give 1 or more.", in.MaxPages)
	}
	start, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{})
	if err != nil {
		return report{}, err
	}
	c := crawler{origin: origin(start.URL), loadsLeft: in.MaxPages - 1, foundOn: map[link]string{}}
	if c.origin == "" {
		return report{}, sdk.Fail("no_page", "No page is open; open one first, or run the flow audit_site.")
	}
	first, err := c.arrive(ctx, start)
	if err != nil {
		return report{}, err
	}
	if first.broken != "" {
		c.found("broken_link", start.URL, first.broken)
	}
	c.destinations = map[string]destination{address(start.URL): first}
	for i := 0; i < len(c.queue); i++ {
		if err := c.auditLink(ctx, c.queue[i]); err != nil {
			return report{}, err
		}
	}
	return c.report, nil
}

func (c *crawler) auditLink(ctx context.Context, l link) error {
	to, err := c.load(ctx, l.target)
	switch {
	case err != nil:
		return err
	case to.elsewhere:
		c.didNotFollow(l.target)
	case to.broken != "":
		c.found("broken_link", c.foundOn[l], fmt.Sprintf("%q leads to %s: %s", l.text, l.target, to.broken))
	case to.unchecked != "":
		c.couldNotCheck("link", c.foundOn[l], l.target+": "+to.unchecked)
	case l.text != "": // a link without text is an unnamed control
		return c.auditLinkText(ctx, c.foundOn[l], linkText{Text: l.text, Destination: to.about})
	}
	return nil
}

// load opens each address once.
func (c *crawler) load(ctx context.Context, target string) (to destination, err error) {
	known, isKnown := c.destinations[target]
	switch {
	case isKnown:
		return known, nil
	case slices.Contains(c.NotFollowed, target): // another link to it was flagged
		return destination{elsewhere: true}, nil
	case c.loadsLeft == 0:
		return destination{unchecked: "max_pages was reached"}, nil
	}
	c.loadsLeft--
	sdk.Progress(ctx, "opening %s", target)
	page, err := sdk.Call[web.Page](ctx, "browser.open", web.OpenArgs{URL: target})
	switch code := sdk.Code(err); {
	case code == "origin_refused":
		to, err = destination{elsewhere: true}, nil
	case code == "unreachable":
		to, err = destination{broken: err.Error()}, nil
	case code == "navigation_timeout":
		to, err = destination{unchecked: err.Error()}, nil
	case err != nil:
	case page.Download != nil:
		to.about = "a file to download: " + target
	default:
		to, err = c.arrive(ctx, page)
	}
	c.destinations[target] = to
	return to, err
}

// arrive audits the page that has just loaded, unless a redirect led to it before.
func (c *crawler) arrive(ctx context.Context, loaded web.Page) (destination, error) {
	if origin(loaded.URL) != c.origin {
		return destination{elsewhere: true}, nil
	}
	if loaded.Status >= http.StatusBadRequest {
		return destination{broken: fmt.Sprintf("HTTP %d", loaded.Status)}, nil
	}
	to := destination{about: strings.TrimSpace(loaded.Title + "\n" + loaded.Heading)}
	if slices.Contains(c.Pages, address(loaded.URL)) {
		return to, nil
	}
	page, err := sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{Scope: web.ScopePage})
	if err != nil {
		return to, err
	}
	page.URL = address(page.URL)
	c.Pages = append(c.Pages, page.URL)
	if err := c.auditPage(ctx, page); err != nil {
		return to, err
	}
	return to, c.enqueueLinks(ctx, page)
}

func (c *crawler) enqueueLinks(ctx context.Context, page web.Page) error {
	safe, err := sdk.Call[[]web.Control](ctx, "flow.safe_links", map[string]any{"controls": page.Controls})
	if err != nil {
		return err
	}
	safeLinks := links(safe)
	for _, l := range links(page.Controls) {
		switch {
		case origin(l.target) != c.origin || !slices.Contains(safeLinks, l):
			c.didNotFollow(l.target)
		case l.target != page.URL && c.foundOn[l] == "":
			c.foundOn[l] = page.URL
			c.queue = append(c.queue, l)
		}
	}
	return nil
}

func links(controls []web.Control) (found []link) {
	for _, control := range controls {
		if control.Href != nil {
			found = append(found, link{control.Name, address(*control.Href)})
		}
	}
	return found
}

// address drops a URL's fragment.
func address(rawURL string) string {
	before, _, _ := strings.Cut(rawURL, "#")
	return before
}

// origin is empty for a URL without a host, such as about:blank.
func origin(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
