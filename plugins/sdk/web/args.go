package web

// NoArgs are the arguments of browser.tabs, browser.screenshot and browser.checkpoint.
type NoArgs struct{}

// OpenArgs are the arguments of browser.open, which gives a Page.
type OpenArgs struct {
	URL string `json:"url" jsonschema:"an http or https URL, or a path on the current site"`
}

// The scopes of a read.
const (
	ScopeViewport = "viewport"
	ScopePage     = "page"
)

// ReadArgs are the arguments of browser.read, which gives a Page.
type ReadArgs struct {
	Scope string `json:"scope,omitempty" jsonschema:"viewport (the default) or page"`
	Find  string `json:"find,omitempty" jsonschema:"search the whole page and keep the text and controls with these words"`
}

// SnapshotArgs are the arguments of browser.snapshot.
type SnapshotArgs struct {
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"size limit; 12000 by default"`
	Focus    string `json:"focus,omitempty" jsonschema:"words for what to keep first if the page does not fit"`
}

// Consent says how to answer the native dialogs that an input raises.
type Consent struct {
	AcceptDialog bool   `json:"accept_dialog,omitempty" jsonschema:"accept a native confirm or prompt; otherwise it is dismissed"`
	DialogText   string `json:"dialog_text,omitempty" jsonschema:"the answer to an accepted prompt"`
}

// ClickArgs are the arguments of browser.click.
type ClickArgs struct {
	Ref    string `json:"ref" jsonschema:"the control's ref"`
	Button string `json:"button,omitempty" jsonschema:"left (the default), right or middle"`
	Double bool   `json:"double,omitempty" jsonschema:"double-click"`
	Consent
}

// PointArgs are the arguments of browser.control_at, which gives Matches.
type PointArgs struct {
	X float64 `json:"x" jsonschema:"pixels from the left of the viewport"`
	Y float64 `json:"y" jsonschema:"pixels from the top of the viewport"`
}

// ClickAtArgs are the arguments of browser.click_at.
type ClickAtArgs struct {
	X float64 `json:"x" jsonschema:"pixels from the left of the viewport"`
	Y float64 `json:"y" jsonschema:"pixels from the top of the viewport"`
	Consent
}

// TypeArgs are the arguments of browser.type.
type TypeArgs struct {
	Ref    string `json:"ref" jsonschema:"the field's ref"`
	Text   string `json:"text" jsonschema:"replaces the field's content; dates as 2030-12-31, times as 23:59"`
	Submit bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
	Consent
}

// ChooseArgs are the arguments of browser.choose.
type ChooseArgs struct {
	Ref    string `json:"ref" jsonschema:"the ref of a select, combobox or listbox"`
	Option string `json:"option" jsonschema:"the option's label"`
	Consent
}

// PressArgs are the arguments of browser.press.
type PressArgs struct {
	Key string `json:"key" jsonschema:"a key such as Enter, Escape, ArrowDown, a or Control+a"`
	Ref string `json:"ref,omitempty" jsonschema:"a control to focus first"`
	Consent
}

// RefArgs are the arguments of browser.hover and browser.download.
type RefArgs struct {
	Ref string `json:"ref" jsonschema:"the control's ref"`
}

// ScrollArgs are the arguments of browser.scroll.
type ScrollArgs struct {
	Direction string `json:"direction,omitempty" jsonschema:"down, up, left, right, top or bottom; leave out to bring ref into view"`
	Ref       string `json:"ref,omitempty" jsonschema:"a scroll area or a control inside one; the page by default"`
	Pixels    int    `json:"pixels,omitempty" jsonschema:"how far; most of a screen by default"`
}

// DragArgs are the arguments of browser.drag.
type DragArgs struct {
	Ref string  `json:"ref" jsonschema:"the control to drag"`
	To  string  `json:"to,omitempty" jsonschema:"the ref to drop it on; browser.locate gives refs for plain elements"`
	DX  float64 `json:"dx,omitempty" jsonschema:"pixels to the right, from the target or else from the start"`
	DY  float64 `json:"dy,omitempty" jsonschema:"pixels down, from the target or else from the start"`
	Consent
}

// UploadArgs are the arguments of browser.upload.
type UploadArgs struct {
	Ref   string   `json:"ref" jsonschema:"a file field, or a button that asks for a file"`
	Files []string `json:"files" jsonschema:"paths in the upload folder"`
}

// HistoryArgs are the arguments of browser.back and browser.reload.
type HistoryArgs struct {
	Consent
}

// TabArgs are the arguments of browser.switch_tab and browser.close_tab.
type TabArgs struct {
	ID string `json:"id" jsonschema:"the tab's id"`
}
