// Package outside holds the actions for work outside the browser: HTTP, programs and files.
package outside

import (
	"context"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/internal/secret"
)

// MaxBytes is the most text that an action takes in, unless its step says otherwise.
const MaxBytes = 8 << 20

// Actions gives http.request, exec.run and file.read for the project in a folder.
func Actions(project string, vault *secret.Vault) []action.Action {
	request := action.Define("http.request", "Sends an HTTP request. It fails on a status other than 2xx.", action.Ordinary, requester{vault}.request)
	request.ReadsWith = &action.Reading{Argument: "method", Values: []string{"", "GET", "HEAD"}}
	return []action.Action{
		request,
		action.Define("exec.run", "Runs a program, with no shell. It fails on an exit code other than 0.", action.Ordinary, folder(project).run),
		action.Define("file.read", "Reads a text file in the project's folder.", action.ReadOnly, folder(project).read),
	}
}

// folder is a project's folder.
type folder string

// bounded gives a call a time limit, unless its step has set one.
func bounded(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if action.HasTimeout(ctx) {
		return context.WithCancel(ctx)
	}
	return patience.WithTimeout(ctx, limit)
}

// withoutBOM reads UTF-8, or UTF-16 that starts with a byte order mark.
func withoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
