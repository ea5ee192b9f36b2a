package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/encoding/json" // several times faster than the standard one
)

// Files lists the journal files in and below the given files and folders, each once, the oldest of a folder first.
func Files(paths ...string) (files []string, err error) {
	for _, root := range paths {
		if root, err = filepath.Abs(root); err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err != nil {
			return nil, fmt.Errorf("there is no journal to read (%w); name a copy of .engine/journal, or a file from it", err)
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.HasSuffix(path, ".jsonl")) && !slices.Contains(files, path) {
				files = append(files, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Query selects records. A zero field selects all.
type Query struct {
	Files    []string
	Decision string
	ID       string
	Since    time.Time
	seen     *seenIDs
}

// Distinct gives a query that counts a record once, though copies of a journal overlap. It takes memory for each record.
func (q Query) Distinct() Query {
	q.seen = &seenIDs{ids: map[uint64]struct{}{}, seed: maphash.MakeSeed()}
	return q
}

type seenIDs struct {
	mu   sync.Mutex
	seed maphash.Seed
	ids  map[uint64]struct{}
}

// again is always false for nil.
func (s *seenIDs) again(r *Head) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.ids)
	s.ids[maphash.String(s.seed, r.ID)^uint64(r.Time.UnixNano())] = struct{}{}
	return len(s.ids) == before
}

// Each visits the selected records in order. It counts the lines that are not whole records.
func (q Query) Each(ctx context.Context, visit func(*Record) error) (damaged int, err error) {
	for _, file := range q.Files {
		n, err := q.scan(ctx, file, true, visit)
		if damaged += n; err != nil {
			return damaged, err
		}
	}
	return damaged, nil
}

var (
	recordStart = []byte(`{"v":`)
	askedStart  = []byte(`,"asked":`) // inside a JSON string the quotes would be escaped
)

// scan reads one file. Unless whole, it leaves Asked out, which is most of the work.
func (q Query) scan(ctx context.Context, path string, whole bool, visit func(*Record) error) (damaged int, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) { // a writer has just deleted it
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<20), math.MaxInt32)
	needle := []byte(cmp.Or(q.ID, q.Decision))
	for lines.Scan() && ctx.Err() == nil {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 || !bytes.Contains(line, needle) {
			continue
		}
		if end := bytes.Index(line, askedStart); end >= 0 && !whole {
			line = append(line[:end], '}')
		}
		var record Record
		err := json.Unmarshal(line, &record)
		switch {
		case record.Version > Version:
			return damaged, fmt.Errorf("%s has records of version %d, and this engine reads version %d; upgrade it", path, record.Version, Version)
		case err != nil || !bytes.HasPrefix(line, recordStart):
			damaged++
		case q.ID != "" && q.ID != record.ID, q.Decision != "" && q.Decision != record.Decision, record.Time.Before(q.Since), q.seen.again(&record.Head):
		default:
			if err := visit(&record); err != nil {
				return damaged, err
			}
		}
	}
	return damaged, cmp.Or(lines.Err(), ctx.Err())
}
