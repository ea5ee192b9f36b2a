package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

const (
	// startGrace is how long a navigation or tab that a page announced may take to begin.
	startGrace = 2 * time.Second
	// maxEvents bounds each list of things that happened, and eventLimit each of their texts.
	maxEvents  = 20
	eventLimit = 300
)

// happenings is what pages did since the last action's result.
type happenings struct {
	dialogs                                []web.Dialog
	newTabs                                []*tab
	downloads                              []web.Download
	consoleErrors, failedRequests, blocked []string
	// failure is a navigation of the current action that was refused or could not be made.
	failure *action.Error
}

// record adds to a bounded list, where the latest entries matter most.
func record[T comparable](list *[]T, entry T) {
	if len(*list) > 0 && (*list)[len(*list)-1] == entry {
		return
	}
	*list = append((*list)[max(0, len(*list)-maxEvents+1):], entry)
}

// quote readies a page's side output, where even a password typed as plain text must not appear. It needs mu.
func (s *Session) quote(text string) string {
	return s.passwords.Clip(s.vault.Mask(text), eventLimit)
}

// handleBrowserEvent gets the browser's own events, those about other sessions too.
func (s *Session) handleBrowserEvent(method string, params json.RawMessage) {
	s.mu.Lock()
	defer s.unlockAndWake()
	event := decode[struct{ TargetID, FrameID, GUID, SuggestedFilename, State string }](params)
	switch method {
	case "Target.detachedFromTarget":
		if t := s.tabOfFrame(event.TargetID); t != nil && t.main.id == event.TargetID {
			s.forget(t)
		}
	case "Browser.downloadWillBegin":
		if t := s.tabOfFrame(event.FrameID); t != nil {
			s.downloads[event.GUID] = event.SuggestedFilename
			t.frame(event.FrameID).rest()
		}
	case "Browser.downloadProgress":
		if _, ours := s.downloads[event.GUID]; ours && event.State != "inProgress" {
			s.finishDownload(event.GUID, event.State == "completed")
		}
	}
}

// handle takes an event of one of the tab's targets. It needs mu.
func (t *tab) handle(target cdp.Session, method string, params json.RawMessage) {
	switch domain, name, _ := strings.Cut(method, "."); domain {
	case "Page":
		t.handlePage(target, name, params)
	case "Runtime":
		t.handleRuntime(target, name, params)
	case "Network":
		t.handleNetwork(name, params)
	case "Fetch", "Security":
		t.intercept(target, name, params)
	case "Target":
		t.handleTarget(target, name, decode[attachment](params))
	case "Inspector":
		if name == "targetCrashed" && target == t.target {
			t.crash()
		}
	}
}

func (t *tab) handleTarget(parent cdp.Session, name string, event attachment) {
	l := t.session.link
	child := l.conn.Session(event.SessionID)
	switch {
	case name == "attachedToTarget" && event.TargetInfo.Type == "iframe":
		t.frame(event.TargetInfo.TargetID).movingTo = child.ID
		t.drive(child)
	case name == "attachedToTarget":
		l.release(parent, event.SessionID)
	case name == "detachedFromTarget":
		child.Drop()
		delete(t.targets, child.ID)
		t.dropDocuments(func(d *document) bool { return d.target == child })
	}
}

func (t *tab) handlePage(target cdp.Session, name string, params json.RawMessage) {
	s := t.session
	event := decode[struct {
		FrameID, Disposition, NavigationType, Reason, URL string
		Type, Message, DefaultPrompt, Mode                string
		BackendNodeID                                     int
		Frame                                             struct{ ID, URL, UnreachableURL string }
	}](params)
	switch name {
	case "frameRequestedNavigation":
		if event.Disposition == "newTab" || event.Disposition == "newWindow" {
			s.tabsDue = time.Now().Add(startGrace)
		} else if secret.Origin(event.URL) != "" {
			t.frame(event.FrameID).due = time.Now().Add(startGrace)
		}
	case "windowOpen":
		s.tabsDue = time.Now().Add(startGrace)
	case "frameStartedNavigating":
		t.frame(event.FrameID).loading = !strings.HasSuffix(event.NavigationType, "ameDocument")
	case "frameStartedLoading":
		t.main.loading = t.main.loading || event.FrameID == t.main.id
	case "frameStoppedLoading", "navigatedWithinDocument":
		if f := t.frames[event.FrameID]; f != nil {
			f.rest()
		}
	case "frameNavigated":
		t.frame(event.Frame.ID).rest()
		if event.Frame.ID == t.main.id {
			t.arrived(event.Frame.URL, event.Frame.UnreachableURL)
		}
	case "frameDetached":
		if event.Reason != "swap" {
			delete(t.frames, event.FrameID)
		}
	case "javascriptDialogOpening":
		// An open dialog blocks the page, so each is answered at once.
		accept := event.Type == "alert" || s.consent.AcceptDialog || event.Type == "beforeunload" && s.leaving
		target.Send(proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: cmp.Or(s.consent.DialogText, event.DefaultPrompt)})
		record(&s.happened.dialogs, web.Dialog{Type: event.Type, Text: s.quote(event.Message), Accepted: accept})
		record(&s.messages, s.quote(event.Message))
		if event.Type == "beforeunload" && !accept {
			t.main.rest()
		}
	case "fileChooserOpened":
		s.chooser = &fileChooser{target: target, node: event.BackendNodeID, multiple: event.Mode == "selectMultiple"}
	}
}

// arrived notes a new document in the main frame.
func (t *tab) arrived(address, failed string) {
	s := t.session
	clear(t.requests)
	t.url, t.fresh = cmp.Or(failed, address), false
	switch {
	case t.scratch:
	case failed != "":
		s.fail(unreachable(failed, "the browser shows its error page"))
	case address == "about:blank":
	case !s.allows(strings.TrimPrefix(address, "blob:")):
		// A service worker can answer a navigation before it is intercepted.
		s.fail(s.refusal(address))
		t.target.Send(proto.PageNavigate{URL: "about:blank"})
		t.main.loading = true
	case secret.Origin(address) != "":
		s.visited[secret.Origin(address)] = true
	}
}

// fail keeps the first failure of an action. It needs mu.
func (s *Session) fail(failure *action.Error) {
	s.happened.failure = cmp.Or(s.happened.failure, failure)
}

func (t *tab) handleRuntime(target cdp.Session, name string, params json.RawMessage) {
	s := t.session
	type remoteObject struct {
		Value       any
		Description string
	}
	event := decode[struct {
		Context struct {
			ID             proto.RuntimeExecutionContextID
			Name, UniqueID string
			AuxData        struct{ FrameID string }
		}
		ExecutionContextUniqueID, Payload, Type string
		Args                                    []remoteObject
		ExceptionDetails                        struct {
			Text      string
			Exception remoteObject
		}
	}](params)
	switch name {
	case "executionContextCreated":
		if event.Context.Name == world {
			f := t.frame(event.Context.AuxData.FrameID)
			f.doc = &document{tab: t, target: target, context: event.Context.UniqueID, contextID: event.Context.ID}
			if f.movingTo == target.ID {
				f.movingTo = ""
				f.rest()
			}
		}
	case "executionContextDestroyed":
		t.dropDocuments(func(d *document) bool { return d.context == event.ExecutionContextUniqueID })
	case "executionContextsCleared":
		t.dropDocuments(func(d *document) bool { return d.target == target })
	case "bindingCalled":
		record(&s.messages, s.quote(s.vault.Clip(event.Payload, eventLimit)))
	case "consoleAPICalled":
		if event.Type == "error" || event.Type == "assert" {
			var parts []string
			for _, arg := range event.Args {
				parts = append(parts, cmp.Or(arg.Description, fmt.Sprint(arg.Value)))
			}
			record(&s.happened.consoleErrors, s.quote(strings.Join(parts, " ")))
		}
	case "exceptionThrown":
		thrown := event.ExceptionDetails.Exception
		record(&s.happened.consoleErrors, s.quote(event.ExceptionDetails.Text+" "+cmp.Or(thrown.Description, fmt.Sprint(thrown.Value))))
	}
}

func (t *tab) dropDocuments(gone func(*document) bool) {
	for _, f := range t.frames {
		if f.doc != nil && gone(f.doc) {
			f.doc = nil
		}
	}
}

// request is one in flight.
type request struct {
	label string
	// awaited is true for code and styles that the current action asked for.
	awaited bool
}

const maxRequests = 1000

func (t *tab) handleNetwork(name string, params json.RawMessage) {
	if !slices.Contains([]string{"requestWillBeSent", "responseReceived", "loadingFinished", "loadingFailed"}, name) {
		return
	}
	s := t.session
	event := decode[struct {
		RequestID, LoaderID, FrameID, Type, ErrorText string
		Canceled                                      bool
		Request                                       struct{ Method, URL string }
		Response                                      struct{ Status int }
	}](params)
	known, tracked := t.requests[event.RequestID]
	switch {
	case name == "requestWillBeSent":
		if len(t.requests) < maxRequests && strings.HasPrefix(event.Request.URL, "http") && !strings.HasSuffix(event.Request.URL, "/favicon.ico") {
			isCode := event.Type == "Script" || event.Type == "Stylesheet"
			// A worker's script has no loader, and its end is reported to the worker.
			t.requests[event.RequestID] = request{event.Request.Method + " " + event.Request.URL, isCode && event.LoaderID != "" && event.FrameID == t.main.id}
		}
	case !tracked:
	case name == "responseReceived":
		if event.Response.Status >= 400 {
			record(&s.happened.failedRequests, s.quote(fmt.Sprintf("%d %s", event.Response.Status, known.label)))
		}
	default:
		delete(t.requests, event.RequestID)
		if name == "loadingFailed" && !event.Canceled && !strings.Contains(event.ErrorText, "BLOCKED_BY_CLIENT") {
			record(&s.happened.failedRequests, s.quote(event.ErrorText+" "+known.label))
		}
	}
}
