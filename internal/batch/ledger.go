package batch

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/engine/engine/internal/textfile"
)

const ledgerVersion = 1

// ledger is a batch's progress on disk: a cover, and then an entry as each row starts and as it ends.
type ledger struct {
	cover
	path string
	lock *flock.Flock
	file *os.File
	// finished is set when the batch to resume has nothing left.
	finished *Summary
}

type cover struct {
	Version int    `json:"version"`
	Digest  string `json:"digest"` // of the table and the fixed inputs
	// Summary is all that is kept of a finished batch.
	Summary *Summary `json:"summary,omitempty"`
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

// openLedger finds a batch's ledger by its output file or, if it has none, by its table.
func openLedger(b *Batch) (_ *ledger, err error) {
	name, err := filepath.Abs(cmp.Or(b.Output, b.Table.Name))
	if err != nil {
		return nil, err
	}
	l := &ledger{cover: cover{Version: ledgerVersion, Digest: digest(b.Target.Name, b.Table.Digest, b.Fixed)}}
	if name = digest(name); b.Output == "" {
		name = l.Digest
	}
	if l.path, err = b.Ledgers.File(name + ".jsonl"); err != nil {
		return nil, err
	}
	l.lock = flock.New(l.path + ".lock")
	if free, err := l.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, errors.New("this batch is running in another process; wait for it, or give another --output")
	}
	if err = l.begin(b); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *ledger) begin(b *Batch) (err error) {
	if l.file, err = os.OpenFile(l.path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600); err != nil {
		return err
	}
	var earlier cover
	found := json.NewDecoder(l.file).Decode(&earlier) == nil && !b.Restart
	_, missing := os.Stat(cmp.Or(b.Output, "."))
	switch {
	case found && earlier.Version > ledgerVersion:
		return fmt.Errorf("the progress in %s has version %d, and this engine reads version %d; upgrade it, or pass --restart", l.path, earlier.Version, ledgerVersion)
	case found && earlier.Summary != nil:
		if b.Resume && earlier.Digest == l.Digest && missing == nil {
			l.finished = earlier.Summary
			return nil
		}
	case found && b.Resume && earlier.Digest == l.Digest:
		return nil
	case found && b.Resume:
		return errors.New("the flow, the rows or an --input are not those of the batch that stopped; restore them, or pass --restart to run every row")
	case found && b.Output != "":
		return errors.New("this batch stopped before its end; pass --resume to go on, or --restart to run every row again")
	}
	if err := os.Truncate(l.path, 0); err != nil {
		return err
	}
	return l.note(l.cover)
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

func (l *ledger) finish(summary *Summary) error {
	l.Summary = summary
	encoded, err := json.Marshal(l.cover)
	return cmp.Or(err, l.file.Close(), textfile.Replace(l.path, encoded))
}

func (l *ledger) close() {
	l.file.Close()
	_ = l.lock.Close()
}
