package browser

import (
	"context"
	"slices"
	"strconv"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

// The oldest checkpoints are dropped beyond these totals.
const (
	maxCheckpoints     = 64
	maxCheckpointItems = 200000
)

// checkpoints holds the latest views by number.
type checkpoints struct {
	dropped int
	views   []*view
	items   int
}

func (s *Session) checkpoint(ctx context.Context, _ web.NoArgs) (web.Checkpoint, error) {
	v, err := s.look(ctx, outlineRequest{Whole: true, Markup: true})
	if err != nil {
		return web.Checkpoint{}, err
	}
	c := &s.checkpoints
	c.views, c.items = append(c.views, v), c.items+len(v.Items)
	for len(c.views) > 1 && (len(c.views) > maxCheckpoints || c.items > maxCheckpointItems) {
		c.items -= len(c.views[0].Items)
		c.views, c.dropped = slices.Delete(c.views, 0, 1), c.dropped+1
	}
	return web.Checkpoint{ID: "c" + strconv.Itoa(c.dropped+len(c.views))}, nil
}

// recall gives a checkpoint's view, with the elements that match css marked.
func (s *Session) recall(ctx context.Context, id, css string) (*view, error) {
	c := &s.checkpoints
	for i, v := range c.views {
		if id != "c"+strconv.Itoa(c.dropped+i+1) {
			continue
		}
		if css == "" {
			return v, nil
		}
		return s.selectIn(ctx, v, css)
	}
	return nil, action.Fail("no_such_checkpoint", "there is no checkpoint %q; only the latest are kept", id)
}

// selectIn has the browser run a selector over a view's markup.
func (s *Session) selectIn(ctx context.Context, v *view, css string) (*view, error) {
	doc, err := s.topDocument(ctx)
	if err != nil {
		return nil, err
	}
	markup := make([]map[string]any, len(v.Items))
	for i, it := range v.Items {
		markup[i] = map[string]any{"depth": it.Depth, "tag": it.Tag, "attributes": it.Attributes}
	}
	var selected []int
	if err := doc.call(ctx, &selected, "selectIn", markup, css); err != nil {
		return nil, err
	}
	marked := *v
	marked.Items = slices.Clone(v.Items)
	for _, i := range selected {
		marked.Items[i].Selected = true
	}
	return &marked, nil
}
