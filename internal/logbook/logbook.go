// Package logbook keeps a named session's evidence on disk: its commands' results, screenshots and report.
package logbook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/envelope"
	"github.com/engine/engine/internal/statedir"
	"github.com/engine/engine/internal/textfile"
)

const (
	version = 1
	// maxSize is where the log is set aside as log.old.jsonl, in place of the one before.
	maxSize = 16 << 20
)

// Book is one session's folder below a project's .engine folder.
type Book struct{ dir statedir.Dir }

// New creates nothing yet.
func New(project, session string) Book { return Book{statedir.Of(project, "sessions", session)} }

// Entry is one command.
type Entry struct {
	Version int             `json:"version"`
	Time    time.Time       `json:"time"`
	Command string          `json:"command"`
	Inputs  json.RawMessage `json:"inputs"`
	Status  action.Status   `json:"status"`
	Message string          `json:"message,omitempty"`
	Result  json.RawMessage `json:"result"`
}

// typedText finds the text of an instruction such as `type "x" into Password`, also inside a JSON string.
var typedText = regexp.MustCompile(`(?i)\b(type|enter) (?:[^"\\]|\\.)+ (in|into) `)

// Append adds a command to the log. It leaves out what instructions say to type, which may be a password.
func (b Book) Append(entry Entry) error {
	entry.Version, entry.Time = version, time.Now()
	const without = "$1 … $2 "
	entry.Inputs, entry.Message = typedText.ReplaceAll(entry.Inputs, []byte(without)), typedText.ReplaceAllString(entry.Message, without)
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	path, err := b.dir.File("log.jsonl")
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		_ = os.Rename(path, filepath.Join(b.dir.Path, "log.old.jsonl")) // another command may just have done so
	}
	log, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The line break comes first, so a line that a kill cut short spoils no other.
	_, err = log.Write(append([]byte("\n"), line...))
	return errors.Join(err, log.Close())
}

func (b Book) write(name string, content []byte) (string, error) {
	path, err := b.dir.File(name)
	if err != nil {
		return "", err
	}
	return path, textfile.WriteWhole(path, content, 0o600)
}

func (b Book) report() (string, error) {
	log, err := os.ReadFile(filepath.Join(b.dir.Path, "log.jsonl"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	report := fmt.Sprintf("# Session %s\n", filepath.Base(b.dir.Path))
	var text strings.Builder
	for line := range bytes.Lines(log) {
		var entry Entry
		if json.Unmarshal(line, &entry) != nil || entry.Version != version {
			continue
		}
		// Indented, so that page text stays text.
		body := strings.TrimSpace(fmt.Sprintf("%s\n%s", entry.Inputs, envelope.Text(entry.Status, entry.Message, entry.Result)))
		fmt.Fprintf(&text, "\n## %s `%s`: %s\n\n    %s\n", entry.Time.Format(time.DateTime), entry.Command, entry.Status, strings.ReplaceAll(body, "\n", "\n    "))
	}
	return b.write("report.md", []byte(report+text.String()))
}

type bookKey struct{}

// With gives the context in which a run's evidence goes to a book.
func With(ctx context.Context, book Book) context.Context {
	return context.WithValue(ctx, bookKey{}, book)
}

// Actions write to the book of their context.
func Actions() []action.Action {
	type image struct {
		PNG []byte `json:"png"`
	}
	return []action.Action{
		action.Define("session.save_image", "Writes a screenshot to the session's folder, and gives its path.", action.Ordinary,
			func(ctx context.Context, in image) (string, error) {
				return ctx.Value(bookKey{}).(Book).write(time.Now().Format("20060102-150405.000000")+".png", in.PNG)
			}),
		action.Define("session.report", "Writes the session's commands to a Markdown file, and gives its path.", action.Ordinary,
			func(ctx context.Context, _ struct{}) (string, error) { return ctx.Value(bookKey{}).(Book).report() }),
	}
}
