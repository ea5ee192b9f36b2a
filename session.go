package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/background"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/desk"
	"github.com/engine/engine/internal/logbook"
	"github.com/engine/engine/internal/values"
)

// Session is a browser context that lasts from one run to the next. Its runs
// take turns, and are logged in .engine/sessions/NAME of the project.
type Session struct {
	project *Project
	desk    desk.Desk
	book    logbook.Book
	turn    chan struct{}
	shared  bool
}

func checkSessionName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	if name == "" || name[0] == '.' || len(name) > 64 || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q cannot name a session; use up to 64 letters, digits, dots, dashes and underscores", name)
	}
	return nil
}

// NewSession returns a session whose browser context ends when it is closed.
func (p *Project) NewSession(name string) (*Session, error) {
	return p.newSession(name), checkSessionName(name)
}

func (p *Project) newSession(name string) *Session {
	return p.session(name, desk.NewLocal(p.browser.NewSession(browser.SessionOptions{})))
}

// SharedSession returns the project's session of that name, whose browser stays
// open in a background process until it is stopped or idle. The program must call [ServeRole].
func (p *Project) SharedSession(name string) (*Session, error) {
	socket, err := sessionSocket(p.dir, name)
	if err != nil {
		return nil, err
	}
	if err := checkServesRoles(); err != nil {
		return nil, err
	}
	idle, err := time.ParseDuration(cmp.Or(getenv("ENGINE_SESSION_IDLE"), background.DefaultIdle.String()))
	if err != nil || idle <= 0 {
		return nil, fmt.Errorf("ENGINE_SESSION_IDLE is %q; set it to a time such as 10m", getenv("ENGINE_SESSION_IDLE"))
	}
	config := p.browserConfig
	config.Path = cmp.Or(config.Path, getenv("ENGINE_BROWSER"))
	remote, err := background.Connect(socket, background.Settings{Browser: config, Secrets: p.secrets, Idle: idle})
	if err != nil {
		return nil, err
	}
	session := p.session(name, remote)
	session.shared = true
	return session, nil
}

func (p *Project) session(name string, d desk.Desk) *Session {
	return &Session{project: p, desk: d, book: logbook.New(p.dir, name), turn: make(chan struct{}, 1)}
}

func sessionSocket(dir, name string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err := cmp.Or(checkSessionName(name), err); err != nil {
		return "", err
	}
	return background.SocketPath(dir, name)
}

// SessionStatus describes a shared session's background process.
type SessionStatus struct {
	Running bool `json:"running"`
	PID     int  `json:"pid,omitempty"`
	Headed  bool `json:"headed"`
}

// StatusOfSession tells of the shared session of the project in a folder. It reads none of the project's files.
func StatusOfSession(dir, name string) (SessionStatus, error) { return askSession(dir, name, false) }

// StopSession ends a shared session and its browser, and tells how it was.
func StopSession(dir, name string) (SessionStatus, error) { return askSession(dir, name, true) }

func askSession(dir, name string, stop bool) (SessionStatus, error) {
	socket, err := sessionSocket(dir, name)
	if err != nil {
		return SessionStatus{}, err
	}
	status, err := background.Ask(socket, stop)
	if status == nil {
		return SessionStatus{}, err
	}
	return SessionStatus{Running: true, PID: status.PID, Headed: status.Headed}, nil
}

// Run is [Project.Run] in the session's browser context.
func (s *Session) Run(ctx context.Context, flow string, inputs Inputs, options ...RunOption) (*Result, error) {
	target, args, err := s.project.prepare(flow, inputs)
	if err != nil {
		return nil, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return s.run(ctx, target, args, nil), nil // it ends at once
	}
	if s.shared {
		defer s.desk.Close() // gives other commands their turn; the next run connects again
	}
	result := s.run(ctx, target, args, options)

	entry := logbook.Entry{Command: target.Name, Status: result.Status, Message: result.Message, Result: result.Result}
	logged := args.AsValueMap()
	if delete(logged, "values"); target.Name == "browser.type" || target.Name == "flow.prima_type" {
		delete(logged, "text") // it may be a password; the result shows what any other field holds
	}
	if entry.Inputs, err = values.ToJSON(cty.ObjectVal(logged)); target.Name == "browser.screenshot" {
		entry.Result = json.RawMessage("null")
	}
	if err = cmp.Or(err, s.book.Append(entry)); err != nil {
		s.project.options.warn("the command was not logged: " + err.Error())
	}
	return result, nil
}

// Close ends a session from [Project.NewSession], and lets go of a shared one.
func (s *Session) Close() { s.desk.Close() }
