package browser

import (
	"context"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

var namedKeys = map[string]input.Key{
	"enter": input.Enter, "tab": input.Tab, "space": input.Space, "escape": input.Escape, "esc": input.Escape,
	"backspace": input.Backspace, "delete": input.Delete, "insert": input.Insert, "contextmenu": input.ContextMenu,
	"arrowup": input.ArrowUp, "arrowdown": input.ArrowDown, "arrowleft": input.ArrowLeft, "arrowright": input.ArrowRight,
	"home": input.Home, "end": input.End, "pageup": input.PageUp, "pagedown": input.PageDown,
	"f1": input.F1, "f2": input.F2, "f3": input.F3, "f4": input.F4, "f5": input.F5, "f6": input.F6,
	"f7": input.F7, "f8": input.F8, "f9": input.F9, "f10": input.F10, "f11": input.F11, "f12": input.F12,
}

var modifierKeys = map[string]int{
	"alt": input.ModifierAlt, "shift": input.ModifierShift, "control": input.ModifierControl, "ctrl": input.ModifierControl,
	"meta": input.ModifierMeta, "cmd": input.ModifierMeta,
}

// toggleModifier adds to a selection when held during a click.
func toggleModifier() int {
	if runtime.GOOS == "darwin" {
		return input.ModifierMeta
	}
	return input.ModifierControl
}

// stroke gives the press and release of a named key or a single character, or nil for anything else.
func stroke(name string, modifiers int) []cdp.Command {
	key, known := namedKeys[strings.ToLower(name)]
	if len(name) == 1 && name[0] >= ' ' && name[0] <= '~' {
		key, known = input.Key(name[0]), true
	}
	down := proto.InputDispatchKeyEvent{Type: proto.InputDispatchKeyEventTypeKeyDown, Key: name, Text: name, Modifiers: modifiers}
	switch {
	case known:
		down = *key.Encode(down.Type, modifiers)
	case utf8.RuneCountInString(name) != 1:
		return nil
	}
	if key == input.Enter || key == input.Tab {
		down.Key = down.Code
	}
	if key == input.Tab || modifiers&^input.ModifierShift != 0 {
		down.Type, down.Text, down.UnmodifiedText = proto.InputDispatchKeyEventTypeRawKeyDown, "", ""
	}
	up := down
	up.Type, up.Text, up.Commands = proto.InputDispatchKeyEventTypeKeyUp, "", nil
	return []cdp.Command{down, up}
}

func strokes(names []string) []cdp.Command {
	var events []cdp.Command
	for _, name := range names {
		events = append(events, stroke(name, 0)...)
	}
	return events
}

// chord reads a key with modifiers, such as "Control+Shift+k".
func chord(text string) ([]cdp.Command, error) {
	name, modifiers := text, 0
	for {
		modifier, rest, _ := strings.Cut(name, "+")
		bit := modifierKeys[strings.ToLower(modifier)]
		if bit == 0 || rest == "" {
			break
		}
		name, modifiers = rest, modifiers|bit
	}
	events := stroke(name, modifiers)
	if events == nil {
		return nil, action.Invalid("%q is not a key; write one such as Enter, Escape, Tab, ArrowDown, a or Control+a, and use browser.type for text", text)
	}
	return events, nil
}

func (s *Session) press(ctx context.Context, args web.PressArgs) (web.Outcome, error) {
	events, err := chord(args.Key)
	if err != nil {
		return web.Outcome{}, err
	}
	return s.perform(ctx, args.Consent, func(st *step) (err error) {
		if args.Ref == "" {
			err = st.begin(ctx)
		} else if _, err = st.aim(ctx, args.Ref, aiming{}); err == nil {
			err = st.target.call(ctx, nil, "focus")
		}
		if err != nil {
			return err
		}
		return st.sendAndDraw(ctx, events...)
	})
}

// maxKeyedText is the longest text that is typed key by key. Longer text arrives as if pasted.
const maxKeyedText = 200

func (s *Session) typeText(ctx context.Context, args web.TypeArgs) (web.Outcome, error) {
	return s.perform(ctx, args.Consent, func(st *step) error {
		if _, err := st.aim(ctx, args.Ref, aiming{}); err != nil {
			return err
		}
		field := st.target
		var kind struct {
			Origin            string
			Password, Stepped bool
		}
		if err := field.call(ctx, &kind, "inspectField"); err != nil {
			return err
		}
		text, err := s.vault.Fill(args.Text, kind.Origin)
		if err != nil {
			return err
		}
		if kind.Password && text == args.Text {
			s.rememberPassword(text)
		}
		var events []cdp.Command
		if kind.Stepped {
			var keys []string
			err = field.call(ctx, &keys, "keysForValue", text)
			events = strokes(keys)
		} else {
			var filled bool
			err = field.call(ctx, &filled, "selectContent")
			events = textEvents(text, filled, secret.HasPlaceholder(args.Text))
		}
		if err != nil {
			return err
		}
		if err := st.send(ctx, events...); err != nil {
			return err
		}
		if !args.Submit {
			st.verify = func() error { return s.checkText(ctx, field, text) }
			return nil
		}
		if err := s.checkText(ctx, field, text); err != nil {
			return err
		}
		return st.send(ctx, stroke("Enter", 0)...)
	})
}

// textEvents replaces a field's selected content. A secret goes in one piece, so
// that a page that moves the focus cannot spread it over other fields.
func textEvents(text string, filled, isSecret bool) []cdp.Command {
	switch {
	case text == "" && filled:
		return stroke("Backspace", 0)
	case isSecret || len(text) > maxKeyedText || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > 0xffff }):
		// Some pages look at a field only when a key comes up.
		return []cdp.Command{proto.InputInsertText{Text: text}, stroke("End", 0)[1]}
	}
	return strokes(strings.Split(text, ""))
}

// checkText fails if a field that is still there does not hold the text.
func (s *Session) checkText(ctx context.Context, field element, text string) error {
	var held struct {
		Same  bool
		Value string
	}
	err := field.call(ctx, &held, "holdsText", text)
	switch {
	case isReplaced(err):
		return nil
	case err == nil && !held.Same:
		value := s.vault.Clip(held.Value, 200)
		if s.vault.Mask(text) != text {
			value = web.HiddenValue // it may be part of a secret
		}
		return action.Fail("value_not_kept", "the value did not stay: %s holds %q", field.ref(), value)
	}
	return err
}

// isReplaced reports whether a check failed because the input made its control leave the page.
func isReplaced(err error) bool {
	return err != nil && (isGone(err) || action.Classify(err).Code == "stale")
}

// rememberPassword keeps a password that was typed as plain text out of logs and messages.
func (s *Session) rememberPassword(text string) {
	const shortest, kept = 4, 8
	if len(text) >= shortest {
		s.locked(func() {
			s.typed = append(s.typed[max(0, len(s.typed)-kept):], secret.Secret{Name: "typed", Value: text})
			s.passwords = secret.NewVault(s.typed)
		})
	}
}
