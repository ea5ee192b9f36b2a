package web

// Locator finds controls anywhere on the page. All the parts given must hold.
// Names and text ignore case and spacing; if any name matches in full, names
// that match only in part are dropped. It is the argument of browser.locate.
type Locator struct {
	Role   string `json:"role,omitempty" jsonschema:"ARIA role, such as button, textbox, row or heading"`
	Name   string `json:"name,omitempty" jsonschema:"accessible name"`
	Text   string `json:"text,omitempty" jsonschema:"text that it shows"`
	CSS    string `json:"css,omitempty" jsonschema:"CSS selector; also finds elements that are not controls"`
	Within string `json:"within,omitempty" jsonschema:"name or text of the row, card, dialog or section that holds it"`
}

// Timing is common to all assertions. One that holds gives a line that describes
// it; one that does not fails with the code "assertion".
type Timing struct {
	WaitMS *int   `json:"wait_ms,omitempty" jsonschema:"how long to keep trying, in milliseconds; 0 tries once"`
	At     string `json:"at,omitempty" jsonschema:"judge once against this checkpoint, not the live page"`
}

// AssertTextArgs are the arguments of browser.assert_text.
type AssertTextArgs struct {
	Text   string `json:"text" jsonschema:"the text; case and spacing are ignored"`
	Absent bool   `json:"absent,omitempty" jsonschema:"assert that the text is not shown"`
	Within string `json:"within,omitempty" jsonschema:"name or text of the row, card, dialog or section to look in"`
	CSS    string `json:"css,omitempty" jsonschema:"CSS selector of the container to look in"`
	Timing
}

// AssertControlArgs are the arguments of browser.assert_control. With neither
// State nor Value it asserts that exactly one such control exists.
type AssertControlArgs struct {
	Ref string `json:"ref,omitempty" jsonschema:"the control's ref, in place of a locator"`
	Locator
	State string  `json:"state,omitempty" jsonschema:"such as checked, unchecked, enabled, disabled or expanded; 'not selected' negates"`
	Value *string `json:"value,omitempty" jsonschema:"the exact value"`
	Timing
}

// AssertCountArgs are the arguments of browser.assert_count.
type AssertCountArgs struct {
	Locator
	Count int `json:"count" jsonschema:"how many must match"`
	Timing
}

// AssertMatchArgs are the arguments of browser.assert_url and browser.assert_title.
type AssertMatchArgs struct {
	Equals   string `json:"equals,omitempty" jsonschema:"the whole value; for a URL, a path is enough"`
	Contains string `json:"contains,omitempty" jsonschema:"a part of the value"`
	Timing
}

// AssertMessageArgs are the arguments of browser.assert_message.
type AssertMessageArgs struct {
	Text string `json:"text" jsonschema:"part of a toast, alert or dialog shown since the last action began"`
	Timing
}
