package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/plugins/sdk/web"
)

const (
	maxFrameDepth = 5
	maxFrames     = 30
	// frameCap keeps one hung frame from holding up the whole read.
	frameCap = 10 * time.Second
)

// outlineRequest says what the reader lists.
type outlineRequest struct {
	// Whole asks for the whole page with its structure, not the viewport.
	Whole bool `json:"whole,omitempty"`
	// CSS marks the elements that match as Selected.
	CSS string `json:"css,omitempty"`
	// Markup lists every element with its tag and attributes, so that selectors can be run later.
	Markup bool `json:"markup,omitempty"`
	Boxes  bool `json:"boxes,omitempty"`
	// Clip is the part of a frame that its parent shows.
	Clip *box `json:"clip,omitempty"`
}

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type box struct {
	Left   float64 `json:"left"`
	Top    float64 `json:"top"`
	Right  float64 `json:"right"`
	Bottom float64 `json:"bottom"`
}

func (b box) moved(x, y float64) *box { return &box{b.Left + x, b.Top + y, b.Right + x, b.Bottom + y} }

// item is a text, a control or a part of the page. The items that follow it at a
// greater depth are inside it.
type item struct {
	Depth int
	// Text is set for text alone. Gap is the space or line break before it.
	Text, Gap string

	Role, Name, Value, Context string
	Href                       *string
	States, Ops, Options       []string
	Control                    bool
	// ID is the element's number in its document, and Former the one before its meaning last changed.
	ID, Former int

	Offscreen, Covered, Selected bool
	Tag                          string
	Attributes                   [][2]string
	Box                          *box
	// Origin is where a frame's document begins.
	Origin *point

	doc *document
	// unread marks a frame whose content is missing.
	unread bool
}

func (it *item) element() element { return element{it.doc, it.ID} }

// view is one read of a tab with its frames, with secrets masked.
type view struct {
	URL, Title, Heading string
	Status              int
	Items               []item
	// Unvisited counts the controls in the parts that were skipped.
	Unvisited int
	Truncated bool
	// Hosts are elements that may have a closed shadow root which the reader has not seen.
	Hosts []int
	// Version is the top document's count of changes.
	Version int
	// Roles are those that a read of the whole page lists.
	Roles []string

	doc      *document
	frames   int
	capped   bool
	notes    []string
	messages []string
}

// end gives the index after the last item inside item i.
func (v *view) end(i int) int {
	end := i + 1
	for end < len(v.Items) && v.Items[end].Depth > v.Items[i].Depth {
		end++
	}
	return end
}

const noPage = "no page is open; the session is new, or its browser was restarted. Open a full URL first"

func (v *view) isBlank() bool { return v.URL == "about:blank" && len(v.Items) == 0 }

func (v *view) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(v.notes, note) {
		v.notes = append(v.notes, note)
	}
}

// look reads the current tab as it is, again if a navigation gets in the way.
func (s *Session) look(ctx context.Context, request outlineRequest) (*view, error) {
	for attempt := 0; ; attempt++ {
		doc, err := s.topDocument(ctx)
		if err != nil {
			return nil, err
		}
		v := &view{}
		if err = doc.call(ctx, v, "outline", request); err == nil {
			s.complete(ctx, v, doc, request, time.Time{})
			return v, nil
		}
		if !isGone(err) || attempt == 20 {
			return nil, err
		}
		s.awaitSuccessor(ctx, doc)
	}
}

// awaitSuccessor gives the events about a document's end a moment to arrive.
func (s *Session) awaitSuccessor(ctx context.Context, doc *document) {
	_, _ = s.await(ctx, time.Now().Add(100*time.Millisecond), func() bool { return doc.tab.crashed || doc.tab.main.doc != doc })
}

// complete adds the frames to the outline of a top document. They may settle until settleBy.
func (s *Session) complete(ctx context.Context, v *view, doc *document, request outlineRequest, settleBy time.Time) {
	doc.revealRoots(ctx, v, request)
	v.doc = doc
	v.URL, v.Title, v.Heading = s.vault.Clip(v.URL, 2000), s.vault.Clip(v.Title, 200), s.vault.Clip(v.Heading, 200)
	v.Items = s.expand(ctx, v, doc, v.Items, request, settleBy, 0)
	if v.isBlank() {
		v.note(noPage)
	}
	if v.Truncated {
		v.note("the page is too large to read in full")
	}
	s.locked(func() { v.messages = slices.Clone(s.messages) })
	if !request.Whole {
		s.lastView = v
	}
}

// expand masks a document's items and puts those of its frames in place.
func (s *Session) expand(ctx context.Context, v *view, doc *document, items []item, request outlineRequest, settleBy time.Time, depth int) []item {
	s.own(doc, items)
	if !slices.ContainsFunc(items, func(it item) bool { return it.Origin != nil }) {
		return items
	}
	var all []item
	for _, it := range items {
		it.unread = it.Origin != nil
		all = append(all, it)
		if it.Origin == nil {
			continue
		}
		if v.frames++; depth >= maxFrameDepth || v.frames > maxFrames {
			v.note("frames beyond a depth of %d or a count of %d were not read", maxFrameDepth, maxFrames)
			continue
		}
		child, inner := readFrame(ctx, v, &it, request, settleBy)
		if inner == nil {
			v.note("the frame %q could not be read", cmp.Or(it.Name, it.element().ref()))
			continue
		}
		all[len(all)-1].unread = false
		v.Unvisited += inner.Unvisited
		v.Truncated = v.Truncated || inner.Truncated
		for _, framed := range s.expand(ctx, v, child, inner.Items, request, settleBy, depth+1) {
			framed.Depth += it.Depth + 1
			framed.Covered, framed.Offscreen = framed.Covered || it.Covered, framed.Offscreen || it.Offscreen
			if framed.Box != nil {
				framed.Box = framed.Box.moved(it.Origin.X, it.Origin.Y)
			}
			all = append(all, framed)
		}
	}
	return all
}

// readFrame gives nil if the frame is loading, gone or hung.
func readFrame(ctx context.Context, v *view, owner *item, request outlineRequest, settleBy time.Time) (*document, *view) {
	ctx, cancel := context.WithTimeout(ctx, max(0, time.Until(settleBy))+frameCap)
	defer cancel()
	child, err := owner.doc.child(ctx, owner.ID)
	if err != nil || child == nil {
		return nil, nil
	}
	if !owner.Offscreen {
		request.Clip = owner.Box.moved(-owner.Origin.X, -owner.Origin.Y)
	}
	result := settled{Outline: &view{}}
	if settleBy.IsZero() {
		err = child.call(ctx, result.Outline, "outline", request)
	} else {
		result, err = child.settle(ctx, settleBy, &request)
	}
	if err != nil {
		return nil, nil
	}
	child.revealRoots(ctx, result.Outline, request)
	child.tab.session.noteCap(v, result.WaitingFor)
	return child, result.Outline
}

// own ties items to their document, masks them and makes the final cut of each text.
func (s *Session) own(doc *document, items []item) {
	if doc.number == 0 {
		s.locked(func() { s.docCount++; doc.number = s.docCount })
	}
	for i := range items {
		it := &items[i]
		it.doc = doc
		it.Text, it.Value = s.vault.Clip(it.Text, 200000), s.vault.Clip(it.Value, 10000)
		it.Name, it.Context = s.vault.Clip(it.Name, 120), s.vault.Clip(it.Context, 120)
		if it.Href != nil {
			*it.Href = s.vault.Mask(*it.Href)
		}
		for j, option := range it.Options {
			it.Options[j] = s.vault.Clip(option, 100)
		}
		for j, attribute := range it.Attributes {
			it.Attributes[j][1] = s.vault.Clip(attribute[1], 200)
		}
	}
}

// control gives an item as callers see it.
func (it *item) control() web.Control {
	control := web.Control{
		Ref: it.element().ref(), Role: it.Role, Name: it.Name, Value: shorten(it.Value, 1000), Context: it.Context,
		Href: it.Href, States: it.States, Ops: it.Ops, Options: it.Options,
	}
	if it.Covered {
		control.States = append(slices.Clone(it.States), web.StateCovered)
	}
	return control
}

// textOf joins the texts among some items.
func textOf(items []item) string {
	var text strings.Builder
	for i := range items {
		if it := &items[i]; it.Text != "" {
			if text.Len() > 0 {
				text.WriteString(it.Gap)
			}
			text.WriteString(it.Text)
		}
	}
	return text.String()
}
