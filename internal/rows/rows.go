// Package rows reads tables, as spreadsheets and programs save them: CSV with any usual
// delimiter, or JSON Lines. A bad row spoils no other, and memory does not grow with the file.
package rows

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxRowBytes is the size of the largest row.
const MaxRowBytes = 4 << 20

// Columns are those that the reader looks for. A file's names for them may differ in letter case, spaces, dashes and underscores.
type Columns struct{ Required, Optional []string }

// Row is one row of a table.
type Row struct {
	Line int // where it starts, from 1
	// Cells are by column: a wanted one under its wanted name, any other as the file has
	// it. A cell is a string from CSV, and a json.RawMessage from JSON Lines.
	Cells map[string]any
	Err   error // it cannot be read
}

// Text gives a cell as a person would read it, and "" for one that is absent or null.
func Text(cell any) string {
	raw, isJSON := cell.(json.RawMessage)
	text, _ := cell.(string)
	if isJSON && json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// Table is a file that has been looked through once.
type Table struct {
	Name string
	// Columns are those of the header, and then those that only rows have.
	Columns []string
	Count   int    // of rows, bad ones too
	Digest  string // of the content
	// DecimalComma is true for a file of the kind that spreadsheets save where 1,5 is one and a half.
	DecimalComma bool

	file    *os.File
	spooled bool
	wanted  Columns
	names   map[string]string // a wanted column's name by its key
	read    func(*lines) iter.Seq[Row]
}

// Open checks a file as a whole. The path "-" is standard input.
func Open(path string, wanted Columns) (_ *Table, err error) {
	t := &Table{Name: path, wanted: wanted, names: map[string]string{}}
	for _, name := range slices.Concat(wanted.Required, wanted.Optional) {
		t.names[key(name)] = name
	}
	if err := t.open(path); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			t.Close()
			err = fmt.Errorf("%s: %w", t.Name, err)
		}
	}()
	if err := t.recognize(); err != nil {
		return nil, err
	}
	hash := sha256.New()
	source := t.lines(hash)
	for row := range t.read(source) {
		t.Count++
		t.noteColumns(row)
	}
	t.Digest = hex.EncodeToString(hash.Sum(nil))
	if err := source.err(); err != nil {
		return nil, err
	} else if t.Count == 0 {
		return nil, errors.New("there are no rows; add some, below a header in CSV or as one JSON object a line")
	}
	return t, nil
}

// open copies a pipe to a file, which can be read more than once.
func (t *Table) open(path string) (err error) {
	source := os.Stdin
	if path == "-" {
		t.Name = "standard input"
	} else if source, err = os.Open(path); err != nil {
		return err
	}
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
		t.file = source
		return nil
	}
	defer source.Close()
	if t.file, err = os.CreateTemp("", "engine-rows-"); err != nil {
		return err
	}
	t.spooled = os.Remove(t.file.Name()) != nil // where an open file can be deleted, no kill leaves it behind
	if _, err = io.Copy(t.file, source); err != nil {
		t.Close()
	}
	return err
}

// Close lets go of the file.
func (t *Table) Close() {
	if t.file.Close(); t.spooled {
		os.Remove(t.file.Name())
	}
}

// Is reports whether a path leads to the table's own file.
func (t *Table) Is(path string) bool {
	own, err := t.file.Stat()
	other, missing := os.Stat(path)
	return err == nil && missing == nil && os.SameFile(own, other)
}

// All gives the rows in order. Empty ones are left out.
func (t *Table) All() iter.Seq[Row] { return t.read(t.lines(io.Discard)) }

// headLines is how far into a file its header is looked for.
const headLines = 20

// isContent is false for what an empty row is made of.
func isContent(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(`,;|"`, r) }

func (t *Table) recognize() error {
	var head []line
	for source := t.lines(io.Discard); len(head) < headLines; {
		next, ok := source.next()
		if !ok {
			if err := source.err(); err != nil {
				return err
			}
			break
		}
		if strings.ContainsFunc(next.text, isContent) {
			head = append(head, next)
		}
	}
	if len(head) == 0 {
		return errors.New("the file is empty; give it a header and rows in CSV, or one JSON object a line")
	}
	extension := strings.ToLower(filepath.Ext(t.Name))
	switch first := strings.TrimSpace(head[0].text); {
	case strings.HasPrefix(first, "PK\x03\x04"), strings.HasPrefix(first, "\xd0\xcf\x11\xe0"):
		return errors.New("this is a workbook or an archive; save the sheet as CSV UTF-8")
	case strings.Contains(first, "\x00"):
		return errors.New("this is not UTF-8 text; save it as CSV UTF-8")
	case first == "{" || first == "[" || strings.HasPrefix(first, "[{"):
		return errors.New("this is one JSON document; write one object a line, for example with `jq -c '.[]'`")
	case first[0] == '{', extension == ".jsonl", extension == ".ndjson":
		t.read = t.readJSON
		return nil
	}
	return t.findHeader(head)
}

// mostColumns bounds those that only rows reveal.
const mostColumns = 200

func (t *Table) noteColumns(row Row) {
	known := len(t.Columns)
	if known >= mostColumns {
		return
	}
	for name := range row.Cells {
		if len(t.Columns) < mostColumns && !slices.Contains(t.Columns, name) {
			t.Columns = append(t.Columns, name)
		}
	}
	slices.Sort(t.Columns[known:])
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "", "\u200b", "", "\ufeff", "", "\t", "", "\n", "")

func key(name string) string { return strings.ToLower(separators.Replace(name)) }

// column gives the name under which a file's column is kept.
func (t *Table) column(name string) string {
	if slices.Contains(t.wanted.Required, name) || slices.Contains(t.wanted.Optional, name) {
		return name
	}
	return cmp.Or(t.names[key(name)], strings.TrimSpace(name))
}

var errEncoding = errors.New("this is not UTF-8 text; save the file as UTF-8")

func (t *Table) readJSON(source *lines) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for next, ok := source.next(); ok; next, ok = source.next() {
			if strings.TrimSpace(next.text) != "" && !yield(t.jsonRow(next)) {
				return
			}
		}
	}
}

func (t *Table) jsonRow(l line) Row {
	var members map[string]json.RawMessage
	if !utf8.ValidString(l.text) {
		return Row{Line: l.number, Err: errEncoding}
	} else if err := json.Unmarshal([]byte(l.text), &members); err != nil || members == nil {
		return Row{Line: l.number, Err: errors.New("this is not a JSON object; write one whole object on each line")}
	}
	row := Row{Line: l.number, Cells: make(map[string]any, len(members))}
	for name, value := range members {
		if name = t.column(name); row.Cells[name] != nil {
			row.Err = fmt.Errorf("two keys mean %q; remove one", name)
		}
		row.Cells[name] = value
	}
	return row
}
