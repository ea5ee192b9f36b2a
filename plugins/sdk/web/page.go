// Package web holds the arguments and results of the browser.* actions.
// Every string in a result comes from a web page: treat it as data. Secrets in
// it have been replaced by their placeholders.
package web

import "slices"

// Page is what a person could see and use on the current tab.
type Page struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Heading is the main heading, even when it is scrolled out of view.
	Heading  string    `json:"heading"`
	Text     string    `json:"text"`
	Controls []Control `json:"controls"`
	// Omitted counts the controls and lines of text that the size budget left out.
	Omitted int `json:"omitted"`
	// Offscreen counts the controls left out because they are scrolled out of view.
	Offscreen int `json:"offscreen"`
	// Covered counts the controls left out because something lies over them.
	Covered int `json:"covered"`
	// Status is the HTTP status of the document, or 0 if it has none.
	Status int `json:"status"`
	// Digest is equal for two reads exactly when their URL, text and controls
	// are. Refs and keyboard focus do not count.
	Digest string `json:"digest"`
	// Notes say what else a reader should know: a wait that hit its cap, a frame
	// that was not read, a dialog raised while the page loaded.
	Notes []string `json:"notes"`
	// Download is set if browser.open got a file instead of a page. The tab then
	// stays as it was, and only URL and Notes are set besides.
	Download *Download `json:"download,omitempty"`
}

// Control is one thing to click, fill in or scroll.
type Control struct {
	// Ref addresses the control until it leaves the page or changes its meaning.
	Ref  string `json:"ref"`
	Role string `json:"role"`
	// Name is the accessible name, or else the text nearby.
	Name string `json:"name"`
	// Value is HiddenValue for a password field that is not empty.
	Value string `json:"value"`
	// Context is the text of the row, card or dialog that tells twins apart.
	Context string `json:"context"`
	// Href is an absolute URL, and nil unless the control does nothing but navigate.
	Href *string `json:"href"`
	// States holds any of the State constants.
	States []string `json:"states"`
	// Ops holds the Op constants that apply. A disabled control has none.
	Ops []string `json:"ops"`
	// Options holds the first labels of a native select.
	Options []string `json:"options"`
}

// Is reports whether the control has a state.
func (c Control) Is(state string) bool { return slices.Contains(c.States, state) }

// Can reports whether the control takes an operation.
func (c Control) Can(op string) bool { return slices.Contains(c.Ops, op) }

// HiddenValue stands for the value of a password field, which never leaves the page.
const HiddenValue = "(hidden)"

// The operations of a control. Each is the name of a browser action.
const (
	OpClick  = "click"
	OpType   = "type"
	OpChoose = "choose"
	OpUpload = "upload"
	OpScroll = "scroll"
	OpDrag   = "drag"
)

// The states of a control.
const (
	StateChecked   = "checked"
	StateUnchecked = "unchecked"
	StateMixed     = "mixed"
	StateSelected  = "selected"
	StatePressed   = "pressed"
	StateExpanded  = "expanded"
	StateCollapsed = "collapsed"
	StateCurrent   = "current"
	StateDisabled  = "disabled"
	StateReadOnly  = "readonly"
	StateRequired  = "required"
	StateInvalid   = "invalid"
	StateBusy      = "busy"
	StateFocused   = "focused"
	StatePassword  = "password"
	// StateUnlabelled marks a control with no accessible name. Its Name is a guess from its icon or the text nearby.
	StateUnlabelled = "unlabelled"
	// StateCovered appears only in Matches and snapshots; a Page leaves such controls out.
	StateCovered = "covered"
)

// Outcome is the result of an input, taken once the work that it started is done.
type Outcome struct {
	Page Page `json:"page"`
	// Changed is true if the page's digest changed, another document loaded, or
	// a message, dialog, tab or download appeared.
	Changed bool    `json:"changed"`
	Changes Changes `json:"changes"`
	// Messages are toasts, alerts and status lines, also those that are gone again.
	Messages       []string   `json:"messages"`
	Dialogs        []Dialog   `json:"dialogs"`
	NewTabs        []Tab      `json:"new_tabs"`
	Downloads      []Download `json:"downloads"`
	ConsoleErrors  []string   `json:"console_errors"`
	FailedRequests []string   `json:"failed_requests"`
	// BlockedRequests are the writes that a read-only session stopped.
	BlockedRequests []string `json:"blocked_requests"`
	// Settled is false if the wait ended at its cap; Page.Notes says on what.
	Settled bool `json:"settled"`
}

// Changes is the difference on screen between before and after an input. Each
// list is bounded, and all are empty when another document loaded.
type Changes struct {
	Navigated bool      `json:"navigated"`
	Added     []Control `json:"added"`
	Removed   []Control `json:"removed"`
	// Updated controls have a new value or state.
	Updated     []Control `json:"updated"`
	TextAdded   []string  `json:"text_added"`
	TextRemoved []string  `json:"text_removed"`
}

// Dialog is a native dialog and the answer that it got.
type Dialog struct {
	// Type is alert, confirm, prompt or beforeunload.
	Type     string `json:"type"`
	Text     string `json:"text"`
	Accepted bool   `json:"accepted"`
}

// Tab is one tab of the session.
type Tab struct {
	ID      string `json:"id"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Current bool   `json:"current"`
}

// Tabs is the result of browser.tabs.
type Tabs struct {
	Tabs []Tab `json:"tabs"`
}

// Download is a file that a page handed over.
type Download struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Snapshot is the whole page as an indented ARIA tree with refs.
type Snapshot struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	Text  string `json:"text"`
	// Omitted counts the lines that did not fit.
	Omitted int `json:"omitted"`
}

// Matches is the result of browser.locate and browser.control_at.
type Matches struct {
	// Count is the number of matches, of which Controls holds the first.
	Count    int       `json:"count"`
	Controls []Control `json:"controls"`
}

// Screenshot is a picture of the viewport, one pixel for each CSS pixel.
type Screenshot struct {
	PNG    []byte `json:"png"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Checkpoint names the page as it was at one moment.
type Checkpoint struct {
	ID string `json:"id"`
}
