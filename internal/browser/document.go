package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
)

// document is the reader in one document. The fields from number on are guarded by Session.turn.
type document struct {
	tab    *tab
	target cdp.Session
	// context is unique in the browser; contextID, which some commands need, only in its process.
	context   string
	contextID proto.RuntimeExecutionContextID

	// number is given at the first read. It is never reused, so a ref dies with its document.
	number int
	// parent and owner are the document and element that frame this one.
	parent *document
	owner  int
	// frameIDs maps the frame elements that have been met to their frames.
	frameIDs map[int]string
}

// element is what a ref stands for.
type element struct {
	*document
	id int
}

func (e element) ref() string { return fmt.Sprintf("d%de%d", e.number, e.id) }

// isGone reports whether a command failed because its document went away.
func isGone(err error) bool {
	if refused, ok := errors.AsType[*cdp.Error](err); ok {
		for _, sign := range []string{"ontext", "navigated or closed", "Session with given id", "Not attached", "was collected"} {
			if strings.Contains(refused.Message, sign) {
				return true
			}
		}
	}
	return errors.Is(err, cdp.ErrDetached)
}

type remoteValue struct {
	Value    string
	ObjectID proto.RuntimeRemoteObjectID
}

func (d *document) evaluate(ctx context.Context, expression string) (remoteValue, error) {
	var reply struct {
		Result           remoteValue
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := d.target.Call(ctx, proto.RuntimeEvaluate{Expression: expression, UniqueContextID: d.context, AwaitPromise: true}, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = action.Break("reader_failed", "the page reader failed: %s", reply.ExceptionDetails.Exception.Description)
	}
	return reply.Result, err
}

// call runs a method of page/api.js and decodes its value into result, unless that is nil.
func (d *document) call(ctx context.Context, result any, method string, args ...any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	value, err := d.evaluate(ctx, fmt.Sprintf("reader.call(%q,%s,%d)", method, encoded, d.tab.session.vault.Longest()))
	if err != nil {
		return err
	}
	reply := struct {
		Value   any
		Refusal *struct{ Code, Message string }
	}{Value: result}
	switch err := json.Unmarshal([]byte(value.Value), &reply); {
	case err != nil || reply.Refusal == nil:
		return err
	case reply.Refusal.Code == action.CodeInvalid:
		return action.Invalid("%s", reply.Refusal.Message)
	default:
		return action.Fail(reply.Refusal.Code, "%s", d.tab.session.vault.Clip(reply.Refusal.Message, 220))
	}
}

// call runs a method whose first argument is the element, and names it in a refusal.
func (e element) call(ctx context.Context, result any, method string, args ...any) error {
	return e.blame(e.document.call(ctx, result, method, append([]any{e.id}, args...)...))
}

func (e element) blame(err error) error {
	if refusal, ok := errors.AsType[*action.Error](err); ok && refusal.Status == action.Failed {
		return action.Fail(refusal.Code, "%s %s", e.ref(), refusal.Message)
	}
	return err
}

// element finds the document of a ref on the current tab.
func (s *Session) element(ref string) (element, error) {
	var number, id int
	if _, err := fmt.Sscanf(ref, "d%de%d", &number, &id); err != nil || number < 1 || ref != fmt.Sprintf("d%de%d", number, id) {
		return element{}, action.Fail("unknown_ref", "%q is not a ref; take one, such as d1e4, from the controls of a page", ref)
	}
	t, err := s.liveTab()
	if err != nil {
		return element{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range t.frames {
		if f.doc != nil && f.doc.number == number {
			return element{f.doc, id}, nil
		}
	}
	return element{}, action.Fail("stale", "%s belongs to a page that is no longer shown; read the page again", ref)
}

// topDocument gives the current tab's document once no navigation is under way.
func (s *Session) topDocument(ctx context.Context) (*document, error) {
	if s.lost {
		return nil, errLost()
	}
	var t *tab
	var doc *document
	var crashed bool
	arrived, err := s.await(ctx, time.Now().Add(s.config.NavigationCap), func() bool {
		if t = s.current(); t == nil {
			return true
		}
		doc, crashed = t.main.doc, t.crashed
		return crashed || doc != nil && !t.main.navigating()
	})
	switch {
	case err != nil:
		return nil, err
	case t == nil: // the page closed its own tab
		if _, err := s.newTab(ctx); err != nil {
			return nil, err
		}
		return s.topDocument(ctx)
	case crashed:
		return nil, errCrashed()
	case !arrived:
		return nil, s.stopLoading(t)
	}
	return doc, nil
}

// stopLoading gives up on a navigation, which would hold up every later call.
func (s *Session) stopLoading(t *tab) error {
	t.target.Send(proto.PageStopLoading{})
	s.locked(t.main.rest)
	return action.Fail("navigation_timeout", "the page did not arrive within %v; if the site is that slow, raise browser { navigation_cap }", s.config.NavigationCap)
}

// child gives the document in one of this document's frame elements, or nil if it has none yet.
func (d *document) child(ctx context.Context, owner int) (*document, error) {
	s := d.tab.session
	var f *frame
	if s.locked(func() { f = d.tab.frames[d.frameIDs[owner]] }); f == nil {
		described, err := d.describe(ctx, owner)
		if err != nil {
			return nil, err
		}
		if d.frameIDs == nil || len(d.frameIDs) > 4*maxFrames {
			d.frameIDs = map[int]string{}
		}
		d.frameIDs[owner] = described.FrameID
	}
	var child *document
	s.locked(func() {
		if f = d.tab.frames[d.frameIDs[owner]]; f != nil && !f.loading {
			child = f.doc
		}
	})
	if child != nil {
		child.parent, child.owner = d, owner
	}
	return child, nil
}

// node holds what the protocol knows of an element, and scripts do not.
type node struct {
	FrameID     string
	ShadowRoots []struct {
		ShadowRootType string
		BackendNodeID  proto.DOMBackendNodeID
	}
}

func (d *document) describe(ctx context.Context, id int) (node, error) {
	var described struct{ Node node }
	handle, err := d.evaluate(ctx, fmt.Sprintf("reader.handOver(%d)", id))
	if err != nil {
		return node{}, err
	}
	defer d.target.Send(proto.RuntimeReleaseObject{ObjectID: handle.ObjectID})
	err = d.target.Call(ctx, proto.DOMDescribeNode{ObjectID: handle.ObjectID}, &described)
	return described.Node, err
}

// revealRoots hands the reader the closed shadow roots that came with the markup,
// and reads again if there were any. A host that has gone meanwhile is passed over.
func (d *document) revealRoots(ctx context.Context, v *view, request outlineRequest) {
	const maxNesting = 8
	for range maxNesting {
		revealed := false
		for _, host := range v.Hosts {
			revealed = d.revealRoot(ctx, host) || revealed
		}
		var again view
		if !revealed || d.call(ctx, &again, "outline", request) != nil {
			return
		}
		*v = again
	}
}

func (d *document) revealRoot(ctx context.Context, host int) bool {
	described, err := d.describe(ctx, host)
	if err != nil || len(described.ShadowRoots) == 0 || described.ShadowRoots[0].ShadowRootType != "closed" {
		return false
	}
	var root struct{ Object remoteValue }
	if d.target.Call(ctx, proto.DOMResolveNode{BackendNodeID: described.ShadowRoots[0].BackendNodeID, ExecutionContextID: d.contextID}, &root) != nil {
		return false
	}
	defer d.target.Send(proto.RuntimeReleaseObject{ObjectID: root.Object.ObjectID})
	adopt := proto.RuntimeCallFunctionOn{ObjectID: root.Object.ObjectID, FunctionDeclaration: "function() { reader.adoptShadowRoot(this) }"}
	return d.target.Call(ctx, adopt, nil) == nil
}
