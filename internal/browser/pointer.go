package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/plugins/sdk/web"
)

// aiming holds the options of aim in page/pointer.js.
type aiming struct {
	Guard   bool `json:"guard"`
	Passive bool `json:"passive"`
	Reveal  bool `json:"reveal"`
}

// aim makes a control the step's target, checks that input would reach it, and gives the point for it.
func (st *step) aim(ctx context.Context, ref string, how aiming) (at point, err error) {
	if st.target, err = st.element(ref); err != nil {
		return at, err
	}
	var aimed struct {
		point
		Version int
	}
	if err := st.target.call(ctx, &aimed, "aim", how); err != nil {
		return at, err
	}
	if at, err = st.target.toTop(ctx, aimed.point); err == nil {
		err = st.baseline(ctx, st.target.document, aimed.Version)
	} else if _, refused := errors.AsType[*action.Error](err); refused && !how.Reveal {
		how.Reveal = true // the frame itself may be out of view
		return st.aim(ctx, ref, how)
	}
	if err != nil && how.Guard {
		_ = st.target.document.call(ctx, nil, "releaseGuard")
	}
	return at, err
}

// toTop carries a point in the element's document out to the viewport.
func (e element) toTop(ctx context.Context, at point) (point, error) {
	for doc := e.document; doc.parent != nil; doc = doc.parent {
		if doc.target != doc.parent.target {
			// The browser routes input between processes by what was last drawn.
			if err := doc.call(ctx, nil, "drawn"); err != nil {
				return at, err
			}
		}
		if err := doc.parent.call(ctx, &at, "throughFrame", doc.owner, at); err != nil {
			return at, e.blame(err)
		}
	}
	return at, nil
}

func mouse(kind proto.InputDispatchMouseEventType, at point, button proto.InputMouseButton, clicks int) proto.InputDispatchMouseEvent {
	return proto.InputDispatchMouseEvent{Type: kind, X: at.X, Y: at.Y, Button: button, ClickCount: clicks}
}

const (
	mouseMoved    = proto.InputDispatchMouseEventTypeMouseMoved
	mousePressed  = proto.InputDispatchMouseEventTypeMousePressed
	mouseReleased = proto.InputDispatchMouseEventTypeMouseReleased
	leftButton    = proto.InputMouseButtonLeft
	noButton      = proto.InputMouseButtonNone
)

// clicks gives the events of a click. Sent together, the press flushes the move,
// which alone would wait for the next frame.
func clicks(at point, button proto.InputMouseButton, count, modifiers int) []cdp.Command {
	events := []cdp.Command{mouse(mouseMoved, at, noButton, 0)}
	for n := 1; n <= count; n++ {
		press, release := mouse(mousePressed, at, button, n), mouse(mouseReleased, at, button, n)
		press.Modifiers, release.Modifiers = modifiers, modifiers
		events = append(events, press, release)
	}
	return events
}

// clickOn aims at a control and clicks it.
func (st *step) clickOn(ctx context.Context, ref string, button proto.InputMouseButton, count, modifiers int) error {
	at, err := st.aim(ctx, ref, aiming{Guard: true})
	if err != nil {
		return err
	}
	return st.send(ctx, clicks(at, button, count, modifiers)...)
}

func (s *Session) click(ctx context.Context, args web.ClickArgs) (web.Outcome, error) {
	button := cmp.Or(proto.InputMouseButton(args.Button), leftButton)
	if button != leftButton && button != proto.InputMouseButtonRight && button != proto.InputMouseButtonMiddle {
		return web.Outcome{}, action.Invalid("button is %q; it must be left, right or middle", args.Button)
	}
	count := 1
	if args.Double {
		count = 2
	}
	return s.perform(ctx, args.Consent, func(st *step) error { return st.clickOn(ctx, args.Ref, button, count, 0) })
}

func (s *Session) checkPoint(at point) error {
	if width, height := s.config.ViewportWidth, s.config.ViewportHeight; at.X < 0 || at.Y < 0 || at.X >= float64(width) || at.Y >= float64(height) {
		return action.Fail("outside_viewport", "(%g, %g) is outside the viewport of %d by %d pixels", at.X, at.Y, width, height)
	}
	return nil
}

func (s *Session) clickAt(ctx context.Context, args web.ClickAtArgs) (web.Outcome, error) {
	return s.perform(ctx, args.Consent, func(st *step) error {
		at := point{args.X, args.Y}
		if err := s.checkPoint(at); err != nil {
			return err
		}
		if err := st.begin(ctx); err != nil {
			return err
		}
		return st.send(ctx, clicks(at, leftButton, 1, 0)...)
	})
}

func (s *Session) controlAt(ctx context.Context, args web.PointArgs) (web.Matches, error) {
	at := point{args.X, args.Y}
	if err := s.checkPoint(at); err != nil {
		return web.Matches{}, err
	}
	doc, err := s.topDocument(ctx)
	for depth := 0; err == nil && doc != nil && depth <= maxFrameDepth; depth++ {
		var found []item
		if err = doc.call(ctx, &found, "controlAt", at); err != nil || len(found) == 0 {
			break
		}
		s.own(doc, found)
		it := found[0]
		if it.Origin == nil {
			return web.Matches{Count: 1, Controls: []web.Control{it.control()}}, nil
		}
		at = point{at.X - it.Origin.X, at.Y - it.Origin.Y}
		doc, err = doc.child(ctx, it.ID)
	}
	return web.Matches{}, err
}

// sendAndDraw sends input whose effect shows only with the next frame.
func (st *step) sendAndDraw(ctx context.Context, commands ...cdp.Command) error {
	if err := st.send(ctx, commands...); err != nil {
		return err
	}
	if err := cmp.Or(st.target.document, st.before.doc).call(ctx, nil, "drawn"); !isGone(err) {
		return err
	}
	return nil
}

func (s *Session) hover(ctx context.Context, args web.RefArgs) (web.Outcome, error) {
	return s.perform(ctx, web.Consent{}, func(st *step) error {
		at, err := st.aim(ctx, args.Ref, aiming{Passive: true})
		if err != nil {
			return err
		}
		return st.sendAndDraw(ctx, mouse(mouseMoved, at, noButton, 0))
	})
}

var directions = map[string]point{"down": {0, 1}, "up": {0, -1}, "right": {1, 0}, "left": {-1, 0}, "bottom": {0, 1}, "top": {0, -1}}

func (s *Session) scroll(ctx context.Context, args web.ScrollArgs) (web.Outcome, error) {
	way, known := directions[args.Direction]
	if !known && (args.Direction != "" || args.Ref == "") || args.Pixels < 0 {
		return web.Outcome{}, action.Invalid("scroll needs a direction (down, up, left, right, top or bottom) or a ref, and pixels cannot be negative")
	}
	return s.perform(ctx, web.Consent{}, func(st *step) error {
		if err := st.begin(ctx); err != nil {
			return err
		}
		st.target = element{document: st.before.doc}
		if args.Ref != "" {
			if _, err := st.aim(ctx, args.Ref, aiming{Passive: true, Reveal: !known}); err != nil || !known {
				return err
			}
		}
		var area struct {
			point
			Width, Height, Extent float64
		}
		if err := st.target.call(ctx, &area, "scrollPlan"); err != nil {
			return err
		}
		at, err := st.target.toTop(ctx, area.point)
		if err != nil {
			return err
		}
		across, down := cmp.Or(float64(args.Pixels), 0.8*area.Width), cmp.Or(float64(args.Pixels), 0.8*area.Height)
		if args.Direction == "top" || args.Direction == "bottom" {
			down = area.Extent
		}
		wheel := mouse(proto.InputDispatchMouseEventTypeMouseWheel, at, noButton, 0)
		wheel.DeltaX, wheel.DeltaY = way.X*across, way.Y*down
		// The wheel, too, is routed by what was last drawn.
		if err := st.target.document.call(ctx, nil, "drawn"); err != nil {
			return err
		}
		return st.sendAndDraw(ctx, wheel)
	})
}

const dragMoves = 8

func (s *Session) drag(ctx context.Context, args web.DragArgs) (web.Outcome, error) {
	if args.To == "" && args.DX == 0 && args.DY == 0 {
		return web.Outcome{}, action.Invalid("drag needs a ref in to, or a distance in dx or dy")
	}
	return s.perform(ctx, args.Consent, func(st *step) error {
		from, to, err := st.dragEnds(ctx, args)
		if err != nil {
			return err
		}
		to = point{to.X + args.DX, to.Y + args.DY}
		if err := s.checkPoint(to); err != nil {
			return err
		}
		path := []cdp.Command{mouse(mouseMoved, from, noButton, 0), mouse(mousePressed, from, leftButton, 1)}
		for n := 1.0; n <= dragMoves+1; n++ { // the last move repeats, since a drop needs a dragover
			share := min(1, n/dragMoves)
			path = append(path, mouse(mouseMoved, point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}, leftButton, 0))
		}
		for _, event := range path { // one at a time, or the browser merges the moves
			if err := st.send(ctx, event); err != nil {
				return err
			}
		}
		return st.sendAndDraw(ctx, mouse(mouseReleased, to, leftButton, 1))
	})
}

// dragEnds gives the points of a drag's source and target, which must be in view together.
func (st *step) dragEnds(ctx context.Context, args web.DragArgs) (from, to point, err error) {
	var first point
	if first, err = st.aim(ctx, args.Ref, aiming{}); err != nil || args.To == "" {
		return first, first, err
	}
	if to, err = st.aim(ctx, args.To, aiming{Passive: true}); err != nil {
		return from, to, err
	}
	if from, err = st.aim(ctx, args.Ref, aiming{}); err != nil || from == first {
		return from, to, err
	}
	again, err := st.aim(ctx, args.To, aiming{Passive: true})
	if err == nil && again != to {
		err = action.Fail("too_far", "%s and %s do not fit on screen together; use a larger viewport", args.Ref, args.To)
	}
	return from, to, err
}
