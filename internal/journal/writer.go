package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/engine/engine/internal/statedir"
)

const (
	currentFile = "current.jsonl"
	// segments is the number of files over which a full journal is spread. The oldest goes as a whole.
	segments = 8
)

// Writer appends to a journal. Any number of them, in any processes, may share one.
type Writer struct {
	Dir       statedir.Dir
	MaxBytes  int64
	KeepState bool
	// Warn is told once if a record cannot be written. The run goes on.
	Warn func(message string)

	mu     sync.Mutex
	file   *os.File
	warned bool
}

// Append writes a record.
func (w *Writer) Append(record Record) {
	if record.Version = Version; record.Asked != nil && !w.KeepState {
		record.Asked = record.Asked.withoutText()
	}
	line, err := encode(record)
	if err == nil && int64(len(line)) > w.MaxBytes/segments && record.Asked != nil {
		record.Asked = record.Asked.withoutText() // it would push out all the others
		line, err = encode(record)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		err = w.write(line)
	}
	if err != nil && !w.warned {
		w.warned = true
		w.Warn(fmt.Sprintf("decisions are not being written to the journal: %v", err))
	}
}

// encode gives one write, with the line break first: a line that a kill or a full disk cut short spoils no other.
func encode(record Record) ([]byte, error) {
	line := bytes.NewBufferString("\n")
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return bytes.TrimSuffix(line.Bytes(), []byte("\n")), err
}

func (w *Writer) write(line []byte) error {
	if w.file == nil {
		path, err := w.Dir.File(currentFile)
		if err != nil {
			return err
		}
		if w.file, err = os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	if _, err := w.file.Write(line); err != nil {
		return err
	}
	open, err := w.file.Stat()
	if err != nil {
		return err
	}
	// Another writer may have set the file aside, or the user deleted it.
	named, err := os.Stat(w.file.Name())
	if current := err == nil && os.SameFile(open, named); !current || open.Size() > w.MaxBytes/segments {
		if w.close(); current {
			w.rotate()
		}
	}
	return nil
}

// rotate sets the current file aside and deletes the oldest ones. It ignores errors: another writer may be doing the same.
func (w *Writer) rotate() {
	name := fmt.Sprintf("%s-%d.jsonl", time.Now().UTC().Format("20060102-150405.000000000"), os.Getpid())
	_ = os.Rename(filepath.Join(w.Dir.Path, currentFile), filepath.Join(w.Dir.Path, name))
	files, _ := Files(w.Dir.Path)
	room := w.MaxBytes - w.MaxBytes/segments
	for _, file := range slices.Backward(files) {
		if info, err := os.Stat(file); err == nil && filepath.Base(file) != currentFile {
			if room -= info.Size(); room < 0 {
				_ = os.Remove(file)
			}
		}
	}
}

// Close lets go of the file. A later Append opens it again.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.close()
}

func (w *Writer) close() {
	if w.file != nil {
		w.file.Close()
		w.file = nil
	}
}
