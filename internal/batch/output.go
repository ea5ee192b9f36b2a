package batch

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/engine/engine/internal/rows"
)

// output writes results in one format.
type output struct {
	write func(*Result) error
	flush func() error
	close func() error
}

func (b *Batch) openOutput() (*output, error) {
	destination, finish := b.Stdout, func() error { return nil }
	if b.Output != "" {
		if err := os.MkdirAll(filepath.Dir(b.Output), 0o777); err != nil {
			return nil, err
		}
		file, err := os.Create(b.Output)
		if err != nil {
			return nil, err
		}
		destination, finish = file, file.Close
	}
	buffer := bufio.NewWriterSize(destination, 64<<10)
	out := &output{flush: buffer.Flush, close: sync.OnceValue(func() error { return cmp.Or(buffer.Flush(), finish()) })}
	if delimiter, ok := map[string]rune{".csv": ',', ".tsv": '\t'}[strings.ToLower(filepath.Ext(b.Output))]; ok {
		sheet := csv.NewWriter(buffer) // which it takes as its own buffer
		sheet.Comma = delimiter
		return out, b.asSheet(out, sheet)
	}
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	out.write = func(result *Result) error { return encoder.Encode(result) }
	return out, nil
}

// asSheet writes a header: the line, the table's columns, and the result, with a column for each attribute if it is an object.
func (b *Batch) asSheet(out *output, sheet *csv.Writer) error {
	var attributes []string
	if b.Target.Result.IsObjectType() {
		attributes = slices.Sorted(maps.Keys(b.Target.Result.AttributeTypes()))
	}
	own := []string{"status", "result", "message", "decisions"}
	for i, name := range attributes {
		own = slices.Insert(own, 2+i, "result."+name)
	}
	if attributes != nil {
		own = slices.Delete(own, 1, 2)
	}
	header := []string{"line"}
	for _, name := range b.Table.Columns {
		if name == "line" || slices.Contains(own, name) {
			name = "row." + name
		}
		header = append(header, name)
	}
	write := func(cells []string) error {
		for i := range cells {
			cells[i] = defuse(cells[i])
		}
		return sheet.Write(cells)
	}
	out.write = func(r *Result) error {
		cells := append([]string{strconv.Itoa(r.Line)}, members(r.Row, b.Table.Columns)...)
		if cells = append(cells, string(r.Status)); attributes == nil {
			cells = append(cells, rows.Text(r.Result.Result))
		}
		cells = append(cells, members(r.Result.Result, attributes)...)
		var decisions []string
		for _, d := range r.Decisions {
			decisions = append(decisions, fmt.Sprintf("%s:%s", d.Name, d.Ending()))
		}
		return write(append(cells, r.Message, strings.Join(decisions, " ")))
	}
	return write(append(header, own...))
}

// members gives an object's members as text, and empty cells for anything else.
func members(object json.RawMessage, names []string) (cells []string) {
	var decoded map[string]json.RawMessage
	if len(names) > 0 {
		_ = json.Unmarshal(object, &decoded)
	}
	for _, name := range names {
		cells = append(cells, rows.Text(decoded[name]))
	}
	return cells
}

var (
	// A spreadsheet that splits at semicolons or tabs starts a cell after one, too.
	formula = regexp.MustCompile(`(^|[;\t\n\r])([\s"\x{feff}]*[=+\-@＝＋－＠])`)
	number  = regexp.MustCompile(`^[-+]?\d+(\.\d+)?([eE][-+]?\d+)?$`)
)

// defuse puts an apostrophe before whatever a spreadsheet would take as a formula.
func defuse(cell string) string {
	if !strings.ContainsAny(cell, "=+-@＝＋－＠") || number.MatchString(cell) {
		return cell
	}
	return formula.ReplaceAllString(cell, "$1'$2")
}
