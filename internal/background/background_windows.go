package background

import (
	"errors"

	"github.com/engine/engine/internal/desk"
)

var errUnsupported = errors.New("sessions that keep the browser open between commands need Linux or macOS")

// SocketPath fails on Windows.
func SocketPath(_, _ string) (string, error) { return "", errUnsupported }

// Serve fails on Windows.
func Serve(string) error { return errUnsupported }

// Connect fails on Windows.
func Connect(string, Settings) (desk.Desk, error) { return nil, errUnsupported }

// Ask fails on Windows.
func Ask(string, bool) (*Status, error) { return nil, errUnsupported }
