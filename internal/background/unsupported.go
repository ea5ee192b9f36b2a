//go:build !linux && !darwin

package background

import (
	"errors"

	"github.com/engine/engine/internal/desk"
)

var errUnsupported = errors.New("sessions that keep the browser open between commands need Linux or macOS")

// SocketPath fails here.
func SocketPath(_, _ string) (string, error) { return "", errUnsupported }

// Serve fails here.
func Serve(string) error { return errUnsupported }

// Connect fails here.
func Connect(string, Settings) (desk.Desk, error) { return nil, errUnsupported }

// Ask fails here.
func Ask(string, bool) (*Status, error) { return nil, errUnsupported }
