package batch

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/textfile"
)

const ledgerVersion = 1

// ledger is a batch's progress on disk: a cover, and then an entry as each row starts and as it
// ends. Its name is the digest of the flow, the rows and the fixed inputs, wherever the results go.
type ledger struct {
	path string // without an ending
	lock *flock.Flock
	file *os.File
}

// The endings of a batch's files.
const (
	entriesFile  = ".jsonl"
	finishedFile = ".finished" // empty
	lockFile     = ".lock"
	latestFile   = ".latest" // is named for a flow and a table's path, and holds the name of their latest ledger
)

// keptLedgers is how many finished batches can still give their results again.
const keptLedgers = 5

type cover struct {
	Version int    `json:"version"`
	Result  string `json:"result_type"`
}

type entry struct {
	Place   int     `json:"place"`
	Started int     `json:"started,omitempty"` // the row's line
	Result  *Result `json:"result,omitempty"`
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // the inputs have been checked
	return fmt.Sprintf("%.8x", sha256.Sum256(encoded))
}

func openLedger(b *Batch) (_ *ledger, err error) {
	name := digest(b.Target.Name, b.Table.Digest, b.Fixed)
	l := &ledger{}
	if l.path, err = b.Ledgers.File(name); err != nil {
		return nil, err
	}
	l.lock = flock.New(l.path + lockFile)
	if free, err := l.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, errors.New("this batch is running in another process; wait for it, or stop it")
	}
	table, _ := filepath.Abs(b.Table.Name)
	latest := filepath.Join(b.Ledgers.Path, digest(b.Target.Name, table)+latestFile)
	if err = l.begin(b, latest); err == nil {
		err = textfile.Replace(latest, []byte(name))
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// begin keeps the entries if the batch resumes. It refuses whatever would run a finished row again unasked, or lose its result.
func (l *ledger) begin(b *Batch, latest string) (err error) {
	if l.file, err = os.OpenFile(l.path+entriesFile, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600); err != nil {
		return err
	}
	own, entries := cover{Version: ledgerVersion, Result: dsl.TypeName(b.Target.Result)}, json.NewDecoder(l.file)
	var earlier cover
	found := entries.Decode(&earlier) == nil && entries.More() && !b.Restart
	_, unfinished := os.Stat(l.path + finishedFile)
	switch previous, _ := os.ReadFile(latest); {
	case found && earlier.Version > ledgerVersion:
		return fmt.Errorf("the progress in %s has version %d, and this engine reads version %d; upgrade it, or pass --restart", l.file.Name(), earlier.Version, ledgerVersion)
	case found && b.Resume && earlier.Result != own.Result:
		return fmt.Errorf("the flow gave a %s when the batch began, and now gives another type; undo that, or pass --restart to run every row", earlier.Result)
	case found && b.Resume:
		return nil
	case b.Resume && len(previous) > 0 && string(previous) != filepath.Base(l.path):
		return errors.New("the rows or an --input have changed since the last batch of this file; restore them, or pass --restart to run every row")
	case b.Resume && unfinished == nil:
		return errors.New("this batch finished long ago, and its results are no longer kept; pass --restart to run every row again")
	case b.Resume:
		b.Warn("there is nothing to resume, so every row runs")
	case found && unfinished != nil && b.Output != "":
		return errors.New("this batch stopped before its end; pass --resume to go on, or --restart to run every row again")
	case found && unfinished != nil:
		b.Warn("this batch stopped early before, and now starts over, since --resume was not given")
	}
	_ = os.Remove(l.path + finishedFile) // it may be absent
	return cmp.Or(os.Truncate(l.file.Name(), 0), l.note(own))
}

// note appends a line. The line break comes first, so a line that a kill cut short spoils no other.
func (l *ledger) note(line any) error {
	encoded, err := json.Marshal(line)
	if err == nil {
		_, err = l.file.Write(append([]byte{'\n'}, encoded...))
	}
	return err
}

// replay emits the results that are known, up to the first gap. It returns those
// beyond it by place, and the lines of the rows that started and did not end.
func (l *ledger) replay(emit func(*Result) error) (ahead map[int]*Result, inFlight []int, err error) {
	ahead = map[int]*Result{}
	started, next := map[int]int{}, 0
	lines := bufio.NewScanner(io.NewSectionReader(l.file, 0, math.MaxInt64))
	for lines.Buffer(nil, math.MaxInt32); lines.Scan(); {
		var e entry
		switch {
		case json.Unmarshal(lines.Bytes(), &e) != nil:
		case e.Started > 0:
			started[e.Place] = e.Started
		case e.Result != nil:
			delete(started, e.Place)
			for ahead[e.Place] = e.Result; ahead[next] != nil; next++ {
				if err := emit(ahead[next]); err != nil {
					return nil, nil, err
				}
				delete(ahead, next)
			}
		}
	}
	return ahead, slices.Sorted(maps.Values(started)), lines.Err()
}

// finish marks the batch as finished, and drops the entries of all but the latest that are.
func (l *ledger) finish() error {
	if err := os.WriteFile(l.path+finishedFile, nil, 0o600); err != nil {
		return err
	}
	files, err := os.ReadDir(filepath.Dir(l.path))
	var marks []fs.FileInfo
	for _, file := range files {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), finishedFile) {
			marks = append(marks, info)
		}
	}
	slices.SortFunc(marks, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, mark := range marks[min(len(marks), keptLedgers):] {
		_ = os.Remove(filepath.Join(filepath.Dir(l.path), strings.TrimSuffix(mark.Name(), finishedFile)+entriesFile)) // it may be gone
	}
	return err
}

func (l *ledger) close() {
	l.file.Close()
	_ = l.lock.Close()
}
