package rows_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/engine/engine/internal/rows"
)

func read(t *testing.T, content string) (string, error) {
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	table, err := rows.Open(path, rows.Columns{Required: []string{"ticket_text"}, Optional: []string{"id"}})
	if err != nil {
		return "", err
	}
	defer table.Close()
	var all []string
	for row := range table.All() {
		all = append(all, fmt.Sprintf("%s=%s %v", rows.Text(row.Cells["id"]), rows.Text(row.Cells["ticket_text"]), row.Err))
	}
	if len(all) != table.Count {
		t.Errorf("%d rows were counted, and %d read", table.Count, len(all))
	}
	return strings.Join(all, "|"), nil
}

const clean = "id,ticket_text\n1,\"café, twice\"\n2,down\n"

func TestFilesAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tticket_text\r\n1\tcafé, twice\r\n2\tdown\r\n")
	for name, content := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last line end": strings.TrimSpace(clean),
		"semicolons":       "id;ticket_text\n1;café, twice\n2;down\n",
		"sep line":         "sep=;\nid;ticket_text\n1;café, twice\n2;down\n",
		"Unicode text":     utf16,
		"header spelling":  " ID , Ticket Text \n1, \"café, twice\"\n2, down \n",
		"title rows":       "Tickets, March,\n,,\n\n" + clean,
		"empty rows":       "\nid,ticket_text\n\n1,\"café, twice\"\n,\n \n2,down\n,\n",
		"other spaces":     "\u00a0\n\v\n" + clean + "\u00a0\n",
		"empty columns":    ",id,ticket_text,,\n,1,\"café, twice\",,\n,2,down,,\n",
		"header again":     "id,ticket_text\n1,\"café, twice\"\nid,ticket_text\n2,down\n",
		"JSON Lines":       "\ufeff{\"id\": 1, \"ticket_text\": \"café, twice\"}\r\n\r\n{\"ID\": \"2\", \"Ticket text\": \"down\"}",
	} {
		if got, err := read(t, content); err != nil || got != "1=café, twice <nil>|2=down <nil>" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                                  "empty",
		"id,ticket_text\n":                  "no rows",
		"id,tickets\n1,a\n":                 `no column is named "ticket_text"`,
		"ticket_text,Ticket text\na,b\n":    "two columns",
		"Ticket text\nn,ticket_text\n1,a\n": "could both be the header",
		"Report,Ticket text,2026\nn,ticket_text,who\n1,a,b\n": "could both be the header",
		"id,ticket_text\n1,\"a\n2,b\n3,a nail 5\"\n":          `""|2=b <nil>|3=a nail 5" <nil>`,
		"id,ticket_text\n1,\"Hello,\nthanks, me\"\n":          "1=Hello,\nthanks, me <nil>",
		"PK\x03\x04":                          "workbook",
		"[\n{\"ticket_text\": \"a\"}\n]":      "one JSON document",
		"id,ticket_text\n1,caf\xe9\n2,b\n":    "not UTF-8 text; save the file as UTF-8|2=b <nil>",
		clean + strings.Repeat("x", 5<<20):    "line 4 is longer than 4 MiB",
		"id,ticket_text\n1,\"a\n2,b\n3,\"c\"": `""|2=b <nil>|3=c <nil>`,
	} {
		if got, err := read(t, content); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%.40q: got %q, %v; want %q", content, got, err, want)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add(clean)
	f.Add("\v")
	f.Add("T\nid;ticket_text\n\"a\n\"\"b;\"\r1;2;3")
	f.Add("{\"ticket_text\": 1}\n[")
	f.Fuzz(func(t *testing.T, content string) { _, _ = read(t, content) })
}
