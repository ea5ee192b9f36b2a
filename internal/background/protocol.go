// Package background keeps a browser open between commands, in a process of its own.
//
// The process holds only a desk. Each command runs its flows itself and sends
// just the browser's actions over a Unix socket, so edited files, flags and the
// environment need no passing on, and a command that ends takes no further action.
package background

import (
	"encoding/json"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/secret"
)

// Argument makes the engine's own binary the background process. A socket's path follows it.
const Argument = "__engine_session"

// DefaultIdle is how long the process waits for another command before it ends.
const DefaultIdle = 30 * time.Minute

// Settings are the caller's. They open each connection that does work.
type Settings struct {
	Browser browser.Config
	Secrets []secret.Secret // with their values
	Idle    time.Duration
}

// hello is a connection's first line. Each later one is a desk.Request.
type hello struct {
	Build    string    `json:"build"`
	Settings *Settings `json:"settings"` // nil: only the status is wanted
	Stop     bool      `json:"stop"`
}

// Status describes a running process. It answers a hello.
type Status struct {
	PID    int    `json:"pid"`
	Headed bool   `json:"headed"`
	Build  string `json:"build"`
}

type reply struct {
	Result json.RawMessage `json:"result"`
	Err    *action.Error   `json:"error"`
}

func newReply(result json.RawMessage, err error) reply {
	if err != nil {
		return reply{Err: action.Classify(err)}
	}
	return reply{Result: result}
}
