package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type line struct {
	number int
	text   string
}

// lines reads a file by lines, and can take some back.
type lines struct {
	scanner  *bufio.Scanner
	number   int
	returned []line
}

// lines starts at the top. What it reads is copied to tee.
func (t *Table) lines(tee io.Writer) *lines {
	content := io.TeeReader(io.NewSectionReader(t.file, 0, math.MaxInt64), tee)
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
	scanner.Split(scanLine)
	return &lines{scanner: scanner}
}

// scanLine is bufio.ScanLines, but a lone CR ends a line too, as in Excel's "CSV (Macintosh)".
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (l *lines) next() (line, bool) {
	if len(l.returned) > 0 {
		first := l.returned[0]
		l.returned = l.returned[1:]
		return first, true
	}
	if !l.scanner.Scan() {
		return line{}, false
	}
	l.number++
	return line{l.number, l.scanner.Text()}, true
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d MiB; shorten or remove it", l.number+1, MaxRowBytes>>20)
	}
	return l.scanner.Err()
}
