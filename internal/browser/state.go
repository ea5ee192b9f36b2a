package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

const stateVersion = 1

// State is what keeps a session signed in. It is as sensitive as a password.
type State struct {
	Version int      `json:"version"`
	Cookies []Cookie `json:"cookies"`
	// LocalStorage holds the items of each origin.
	LocalStorage map[string]map[string]string `json:"local_storage"`
}

// Cookie has the fields of the DevTools protocol.
type Cookie struct {
	Name         string          `json:"name"`
	Value        string          `json:"value"`
	Domain       string          `json:"domain"`
	Path         string          `json:"path"`
	Expires      float64         `json:"expires,omitempty"`
	HTTPOnly     bool            `json:"httpOnly"`
	Secure       bool            `json:"secure"`
	SameSite     string          `json:"sameSite,omitempty"`
	PartitionKey json.RawMessage `json:"partitionKey,omitempty"`
}

// ReadState reads a file that State.Write wrote.
func ReadState(path string) (State, error) {
	var state State
	data, err := os.ReadFile(path)
	if err != nil {
		return state, err
	}
	if json.Unmarshal(data, &state) != nil || state.Version != stateVersion {
		return state, action.Invalid("%s is not a sign-in state of version %d; delete it and sign in again", path, stateVersion)
	}
	return state, nil
}

// Write replaces a file in one step. Only its owner can read it.
func (state State) Write(path string) error {
	data, err := json.MarshalIndent(state, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".state-") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// ExportState gives the session's cookies, and the local storage of the origins that its tabs have shown.
func (s *Session) ExportState(ctx context.Context) (State, error) {
	return inTurn(ctx, s, s.exportState)
}

// ImportState adds cookies and local storage to the session. It sends no request.
func (s *Session) ImportState(ctx context.Context, state State) error {
	_, err := inTurn(ctx, s, func(ctx context.Context) (any, error) { return nil, s.importState(ctx, state) })
	return err
}

func (s *Session) exportState(ctx context.Context) (State, error) {
	state := State{Version: stateVersion, LocalStorage: map[string]map[string]string{}}
	if err := s.callBrowser(ctx, proto.StorageGetCookies{BrowserContextID: s.contextID}, &state); err != nil {
		return state, err
	}
	for i := range state.Cookies {
		state.Cookies[i].Expires = max(0, state.Cookies[i].Expires) // a session cookie has -1
	}
	var origins []string
	s.locked(func() { origins = slices.Sorted(maps.Keys(s.visited)) })
	read := func(origin string, doc *document) error {
		var items map[string]string
		err := doc.call(ctx, &items, "storage")
		if len(items) > 0 {
			state.LocalStorage[origin] = items
		}
		return err
	}
	// The page on show can tell its own origin's storage, which saves a tab.
	shown := ""
	if doc, err := s.topDocument(ctx); err == nil {
		s.locked(func() { shown = secret.Origin(doc.tab.url) })
		if !slices.Contains(origins, shown) || read(shown, doc) != nil {
			shown = ""
		}
	}
	err := s.onOrigins(ctx, slices.DeleteFunc(origins, func(origin string) bool { return origin == shown }), read)
	return state, err
}

func (s *Session) importState(ctx context.Context, state State) error {
	if len(state.Cookies) > 0 {
		set := cdp.Raw{Method: "Storage.setCookies", Params: map[string]any{"cookies": state.Cookies, "browserContextId": s.contextID}}
		if err := s.callBrowser(ctx, set, nil); err != nil {
			return err
		}
	}
	return s.onOrigins(ctx, slices.Sorted(maps.Keys(state.LocalStorage)), func(origin string, doc *document) error {
		s.locked(func() { s.visited[origin] = true })
		return doc.call(ctx, nil, "store", state.LocalStorage[origin])
	})
}

// onOrigins runs fn in an empty document of each origin, in a tab of its own.
func (s *Session) onOrigins(ctx context.Context, origins []string, fn func(origin string, doc *document) error) error {
	if len(origins) == 0 {
		return nil
	}
	t, err := s.newTab(ctx)
	if err != nil {
		return err
	}
	s.locked(func() { t.scratch = true })
	defer s.locked(func() { s.closeTab(t) })
	t.target.Send(proto.NetworkSetBypassServiceWorker{Bypass: true})
	for _, origin := range origins {
		if secret.Origin(origin) != origin {
			return action.Invalid("the sign-in state holds storage for %q, which is not an origin", origin)
		}
		if err := s.navigate(ctx, t, origin); err != nil {
			return err
		}
		doc, err := s.topDocument(ctx)
		if err == nil {
			err = fn(origin, doc)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) loadStateFile(ctx context.Context) error {
	if s.config.StateFile == "" {
		return nil
	}
	state, err := ReadState(s.config.StateFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return s.importState(ctx, state)
}

func (s *Session) saveState(ctx context.Context, _ web.NoArgs) (string, error) {
	switch {
	case !isTrusted(ctx):
		return "", action.Fail("not_allowed", "only a flow file can save the sign-in state")
	case s.config.StateFile == "":
		return "", action.Invalid(`there is no file for the sign-in state; write in engine.hcl: browser { state_file = ".engine/state.json" }`)
	}
	state, err := s.exportState(ctx)
	if err != nil {
		return "", err
	}
	return s.config.StateFile, state.Write(s.config.StateFile)
}
