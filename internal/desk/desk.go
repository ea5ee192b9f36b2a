// Package desk holds what outlasts one run: a browser context, and notes that actions keep with it.
// A desk is in this process, or in a background process that keeps the browser open between commands.
package desk

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
)

// Desk runs the actions that [Actions] lists.
type Desk interface {
	Do(ctx context.Context, request Request) (json.RawMessage, error)
	Close()
}

// Request is one call of an action.
type Request struct {
	Action    string          `json:"action"`
	Args      json.RawMessage `json:"args"`
	Untrusted bool            `json:"untrusted"`
}

type (
	deskKey      struct{}
	untrustedKey struct{}
	localKey     struct{}
)

// With gives the context in which a run uses a desk.
func With(ctx context.Context, d Desk) context.Context { return context.WithValue(ctx, deskKey{}, d) }

// Untrusted marks calls that come from a plugin or a model; see [browser.Untrusted].
func Untrusted(ctx context.Context) context.Context {
	return context.WithValue(ctx, untrustedKey{}, true)
}

type note struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

type noteKey struct {
	Key string `json:"key"`
}

// own are the actions as a Local runs them.
var own = sync.OnceValue(func() map[string]action.Action {
	all := map[string]action.Action{}
	notes := func(ctx context.Context) *sync.Map { return &ctx.Value(localKey{}).(*Local).notes }
	for _, a := range append(browser.Actions(),
		action.Define("session.remember", "Keeps a value for as long as the browser context lasts.", action.Check, func(ctx context.Context, in note) (any, error) {
			notes(ctx).Store(in.Key, in.Value)
			return nil, nil
		}),
		action.Define("session.recall", "Gives a remembered value, or null.", action.ReadOnly, func(ctx context.Context, in noteKey) (any, error) {
			value, _ := notes(ctx).Load(in.Key)
			return value, nil
		}),
	) {
		all[a.Name] = a
	}
	return all
})

// Actions are the browser's and the notes'. Each goes to the desk of its context.
func Actions() []action.Action {
	var actions []action.Action
	for _, a := range own() {
		a.Run = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
			return ctx.Value(deskKey{}).(Desk).Do(ctx, Request{Action: a.Name, Args: args, Untrusted: ctx.Value(untrustedKey{}) != nil})
		}
		actions = append(actions, a)
	}
	return actions
}

// Local is a desk in this process.
type Local struct {
	*browser.Session
	notes sync.Map
}

// NewLocal takes a browser context over.
func NewLocal(session *browser.Session) *Local { return &Local{Session: session} }

// Do runs an action.
func (l *Local) Do(ctx context.Context, request Request) (json.RawMessage, error) {
	a, ok := own()[request.Action]
	if !ok {
		return nil, action.Invalid("a desk has no action %q", request.Action)
	}
	if ctx = context.WithValue(browser.WithSession(ctx, l.Session), localKey{}, l); request.Untrusted {
		ctx = browser.Untrusted(ctx)
	}
	return a.Run(ctx, request.Args)
}
