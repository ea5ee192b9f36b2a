package knowledge

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/engine/engine/internal/textfile"
)

// load reads a folder of files, given as names and contents in turn.
func load(t *testing.T, files ...string) (*Base, []string, error) {
	t.Helper()
	folder := fstest.MapFS{}
	for file := range slices.Chunk(files, 2) {
		folder[file[0]] = &fstest.MapFile{Data: []byte(file[1])}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", folder); err != nil {
		t.Fatal(err)
	}
	return Load(".")
}

func mustLoad(t *testing.T, files ...string) *Base {
	t.Helper()
	base, warnings, err := load(t, files...)
	if err != nil || len(warnings) > 0 {
		t.Fatalf("%q: %v %v", files, err, warnings)
	}
	return base
}

func TestURLPatterns(t *testing.T) {
	for _, test := range []struct{ setting, matches, misses string }{
		{"title: Sign in: how", "/ /a", ""},
		{"url: *", "/ /a/b?c#d", ""},
		{"url: /", "/ ?a=1", "/a /#/admin"},
		{"path: /Login/ # the form", "/login /LOGIN/ /login?next=/a", "/login/2 /logins /a/login"},
		{"URL:login", "/login", "/"},
		{"url: /a/*", "/a /a/ /a/b/c", "/ab /b/a"},
		{`url: ^/users/\d+`, "/users/1 /admin/users/22/edit", "/users/new"},
		{"url: '~(?i)edit$~'", "/a/Edit", "/edit/a"},
		{"url: /users/*/edit", "/users/1/edit", "/users/1/2/edit"},
		{"url: **/{edit,new}", "/users/1/edit /a/new", "/a/old"},
		{"url: /find?q=*", "/find?q=mug", "/find /find?page=2"},
		{"url: #/cart", "/#/cart /#/cart?a=1", "/cart"},
		{"url: /café", "/caf%C3%A9 /café", "/cafe"},
		{"url: https://shop.test/a/*", "/a/b", "/b"},
		{"url: [/a, /b]", "/a /b", "/c"},
		{"url:\n  - /a\n  - /b/*", "/a /b/c", "/c"},
	} {
		base := mustLoad(t, "a.md", "---\n"+test.setting+"\n---\nText")
		for want, paths := range []string{test.misses, test.matches} {
			for path := range strings.FieldsSeq(paths) {
				if got := len(base.For("https://shop.test"+path, nil)); got != want {
					t.Errorf("%q gives %d notes for %s, want %d", test.setting, got, path, want)
				}
			}
		}
	}
}

func TestHeadings(t *testing.T) {
	base := mustLoad(t, "a.md", "---\nh1: Order *\nh2: ~^Items~\n---\nText")
	for headings, want := range map[string]int{"": 1, "order  12": 1, "Cart": 0, "Order 12,Items (2)": 1, "Order 12,Address": 0} {
		if got := len(base.For("/", strings.Split(headings, ","))); got != want {
			t.Errorf("got %d notes for %q, want %d", got, headings, want)
		}
	}
}

func TestFolder(t *testing.T) {
	base := mustLoad(t,
		"a.md", "\ufeff\r\n---\r\nurl:\u00a0/a\r\nwait: 1.5\r\nwaitForElement: #list [data-id='1']\r\n--- \r\nUse ${env.PASSWORD}.\r\n---\r\nMore.\r\n",
		"deep/b.MD", "Everywhere.", "c.txt", "Not a note.", "._a.md", "\x00",
	)
	want := []Note{
		{File: "a.md", Text: "Use ${env.PASSWORD}.\n---\nMore.", Wait: 1500 * time.Millisecond, WaitFor: "#list [data-id='1']"},
		{File: filepath.Join("deep", "b.MD"), Text: "Everywhere."},
	}
	if got := base.For("http://shop.test/a", nil); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := base.Texts(); !slices.Equal(got, []string{want[0].Text, want[1].Text}) {
		t.Errorf("got the texts %q", got)
	}
	absent, _, err := Load("absent")
	for _, empty := range []*Base{absent, nil} {
		if err != nil || empty.For("/", nil) != nil || empty.Texts() != nil {
			t.Errorf("got %+v and %v, want an empty base", empty, err)
		}
	}
}

func TestWarnings(t *testing.T) {
	_, warnings, err := load(t, "a.md", "---\ncode: |\n  I.wait(1)\nstatePush: true\nurls: /a\nnoExperienceReading: true\n---\n${config.a.b}")
	want := []string{"a.md:2: code holds JavaScript", "a.md:4: statePush", `a.md:5: "urls" is not a setting and is ignored. Did you mean "url"?`, "a.md:8: ${config."}
	if err != nil || !slices.EqualFunc(warnings, want, strings.HasPrefix) {
		t.Errorf("got %q and %v, want %q", warnings, err, want)
	}
}

func TestEveryMistakeIsReportedWithItsLine(t *testing.T) {
	var files, wants []string
	for content, want := range map[string]string{
		"---\n\nurl: ~a(~\n---":                       "3: error parsing regexp",
		"---\nurl: /a[\n---":                          "2: the pattern has an unmatched bracket",
		"---\nurl: /a\nText":                          "1: the front matter is not closed",
		"# Title\n---\nurl: /a\n---":                  "3: this setting is outside the front matter",
		"url: /a\n---":                                "1: this setting is outside the front matter",
		"---\nurl: /a\nwait: a: b\n---":               "3: the front matter is not valid YAML",
		"---\nJust text\n---":                         "2: the front matter holds no settings",
		"---\nurl: /a\nurl: /b\n---":                  `3: "url" is set twice`,
		"---\nurl:\n---":                              `2: "url" needs one value`,
		"---\nwait: 2000\n---":                        "2: wait must be from 0 to 300 seconds",
		"---\n" + strings.Repeat("#\n", 9000) + "---": "1: the front matter is larger",
	} {
		name := fmt.Sprintf("note%d.md", len(wants))
		files, wants = append(files, name, content), append(wants, name+":"+want)
	}
	_, _, err := load(t, files...)
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is missing from:\n%v", want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nurl: /a/{b,c}/*\nh1: ~x~\nwait: 1\nwaitForElement: #a\n---\nText", "/a/b?c#d")
	f.Fuzz(func(t *testing.T, content, address string) {
		report := &textfile.Report{File: "a.md"}
		base := Base{entries: []entry{parse([]byte(content), report)}}
		if report.Err() != nil {
			return
		}
		for _, note := range base.For(address, []string{address}) {
			if note.Wait < 0 || note.Wait > maxWait {
				t.Fatalf("the wait is %v", note.Wait)
			}
		}
	})
}
