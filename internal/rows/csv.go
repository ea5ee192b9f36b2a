package rows

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// noDelimiter reads a file of one column, where any delimiter in a row is part of the text.
const noDelimiter = '\x1f'

// header is a line read as the names of columns.
type header struct {
	line      int
	delimiter rune
	names     []string
	known     int
	unnamed   []int
}

func newParser(source io.Reader, delimiter rune) *csv.Reader {
	parser := csv.NewReader(source)
	parser.Comma, parser.FieldsPerRecord, parser.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return parser
}

// split reads one line by itself, taking stray quotes as text.
func split(text string, delimiter rune) []string {
	parser := newParser(strings.NewReader(text), delimiter)
	parser.LazyQuotes = true
	cells, _ := parser.Read() // with LazyQuotes only an empty line fails
	return cells
}

// asHeader reads a line with the delimiter that finds the most wanted columns, and then the most columns.
func (t *Table) asHeader(l line) (best header) {
	for _, delimiter := range []rune{noDelimiter, ',', ';', '\t', '|'} {
		h := header{line: l.number, delimiter: delimiter}
		for _, cell := range split(l.text, delimiter) {
			if h.names = append(h.names, t.column(cell)); t.names[key(cell)] != "" {
				h.known++
			}
		}
		if cmp.Or(h.known-best.known, len(h.names)-len(best.names)) > 0 {
			best = h
		}
	}
	return best
}

// findHeader takes the first line that names the most wanted columns. Lines above it are titles.
func (t *Table) findHeader(head []line) error {
	var best header
	for i, l := range head {
		h := t.asHeader(l)
		switch {
		case h.known > best.known, best.known == 0 && len(h.names) > len(best.names):
			best = h
		case h.known == best.known && h.known > 0 && head[i-1].number == best.line && filled(h.names) > 1 && !slices.Equal(h.names, best.names):
			return fmt.Errorf("line %d and line %d could both be the header; remove the title, or move the row further down", best.line, h.line)
		}
	}
	for i, name := range best.names {
		if name == "" { // it counts as a column once a cell is under it
			best.names[i], best.unnamed = fmt.Sprint("column ", i+1), append(best.unnamed, i)
			continue
		}
		if slices.Contains(best.names[:i], name) && t.names[key(name)] != "" {
			return fmt.Errorf("line %d: two columns mean %q; remove or rename one", best.line, name)
		} else if slices.Contains(best.names[:i], name) {
			best.names[i] = fmt.Sprintf("%s (column %d)", name, i+1)
		}
		t.Columns = append(t.Columns, best.names[i])
	}
	for _, name := range t.wanted.Required {
		if !slices.Contains(t.Columns, name) {
			return fmt.Errorf("no column is named %q. Line %d, taken as the header, has %.60q; rename one, or add a header", name, best.line, t.Columns)
		}
	}
	if best.known == 0 {
		return fmt.Errorf("no line near the top names a column that is read, which are %q; add a header", t.wanted.Optional)
	}
	t.DecimalComma = best.delimiter == ';'
	t.read = func(source *lines) iter.Seq[Row] { return t.readCSV(source, best) }
	return nil
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		n += min(1, len(cell))
	}
	return n
}

// feed gives the CSV parser one line at a time, so that the lines of a record are known.
type feed struct {
	*lines
	record []line
	size   int
	rest   string
}

func (f *feed) Read(p []byte) (int, error) {
	if f.rest == "" {
		if f.size > MaxRowBytes {
			return 0, io.EOF // the parser then reports the open quote
		}
		next, ok := f.next()
		for ok && len(f.record) == 0 && next.text == "" {
			next, ok = f.next()
		}
		if !ok {
			return 0, io.EOF
		}
		f.record, f.size, f.rest = append(f.record, next), f.size+len(next.text), next.text+"\n"
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

func (t *Table) readCSV(source *lines, h header) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for source.number < h.line {
			if _, ok := source.next(); !ok {
				return
			}
		}
		input := &feed{lines: source}
		parser := newParser(bufio.NewReader(input), h.delimiter)
		for {
			input.record, input.size = input.record[:0], 0
			cells, err := parser.Read()
			if len(input.record) == 0 {
				return
			}
			first := input.record[0]
			row := Row{Line: first.number}
			switch {
			case errors.Is(err, csv.ErrBareQuote) && len(input.record) == 1: // as in: a 27" screen
				cells = split(first.text, h.delimiter)
			case err != nil || swallowsRows(input.record, h):
				// An open quote has swallowed the next lines, which are rows of their own.
				source.returned = slices.Concat(input.record[1:], source.returned)
				row.Err = errors.New(`a cell starts with a double quote and does not end with one; close it, and write a quote inside it as ""`)
			}
			if row.Err == nil && !t.fill(&row, h, cells) {
				continue
			}
			if !yield(row) {
				return
			}
		}
	}
}

// swallowsRows is true if two stray quotes have made one cell of lines that are each a numbered row.
func swallowsRows(record []line, h header) bool {
	return len(record) > 1 && !slices.ContainsFunc(record, func(l line) bool {
		first, _, _ := strings.Cut(l.text, string(h.delimiter))
		_, err := strconv.Atoi(first)
		return err != nil || strings.Count(l.text, string(h.delimiter)) != len(h.names)-1
	})
}

// fill reports false for a row that is empty, or is the header again.
func (t *Table) fill(row *Row, h header, cells []string) bool {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	if filled(cells) == 0 || len(h.names) > 1 && slices.EqualFunc(cells, h.names, func(cell, name string) bool { return cell != "" && len(cell) <= 2*len(name) && t.column(cell) == name }) {
		return false
	}
	row.Cells = make(map[string]any, len(cells))
	for i, cell := range cells {
		switch {
		case !utf8.ValidString(cell):
			row.Err = errEncoding
		case cell == "" && (i >= len(h.names) || slices.Contains(h.unnamed, i)):
		case i < len(h.names):
			row.Cells[h.names[i]] = cell
		default:
			row.Err = fmt.Errorf("cell %d has no column in the header; put a text that holds %q in double quotes", i+1, h.delimiter)
		}
	}
	return true
}
