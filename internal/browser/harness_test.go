package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

// shared serves the tests that need no settings. Its caps leave room for a loaded machine.
var shared = New(Config{SettleCap: 20 * time.Second}, nil)

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

type args = map[string]any

// site serves pages by path. OTHER in a page is the same server as another site,
// and /slow?ms=N answers late.
type site struct {
	*httptest.Server
	other string
	hits  sync.Map
}

func serve(t testing.TB, pages map[string]string) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.hits.Store(r.Method+" "+r.Host+r.URL.Path, r.Header)
		if ms, err := strconv.Atoi(r.URL.Query().Get("ms")); err == nil {
			select {
			case <-time.After(time.Duration(ms) * time.Millisecond):
			case <-r.Context().Done():
			}
		}
		page, found := pages[r.URL.Path]
		page = strings.ReplaceAll(page, "OTHER", s.other)
		if to, redirects := strings.CutPrefix(page, "redirect "); redirects {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if strings.HasSuffix(r.URL.Path, ".bin") {
			w.Header().Set("Content-Disposition", "attachment")
		}
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusInternalServerError)
		} else if !found && r.URL.Path != "/slow" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, "<!doctype html>", page)
	}))
	s.other = "http://" + strings.Replace(s.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	s.Start()
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s
}

// got gives the headers of a request that arrived, or nil.
func (s *site) got(method, address string) http.Header {
	headers, _ := s.hits.Load(method + " " + strings.TrimPrefix(address, "http://"))
	known, _ := headers.(http.Header)
	return known
}

// user calls actions as a flow does, and remembers the last page.
type user struct {
	testing.TB
	*site
	ctx     context.Context
	session *Session
	page    web.Page
}

func newUser(t testing.TB, b *Browser, s *site) *user {
	session := b.NewSession(SessionOptions{})
	t.Cleanup(session.Close)
	return &user{TB: t, site: s, session: session, ctx: WithSession(t.Context(), session)}
}

// visit opens a page; more holds further paths and pages in turn.
func visit(t testing.TB, page string, more ...string) *user {
	pages := map[string]string{"/": page}
	for pair := range slices.Chunk(more, 2) {
		pages[pair[0]] = pair[1]
	}
	u := newUser(t, shared, serve(t, pages))
	u.open(u.URL)
	return u
}

var actions = sync.OnceValue(Actions)

// encode gives every field of a value, as a caller gets it.
func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func (u *user) try(name string, in, out any) error {
	result, err := actions()[slices.IndexFunc(actions(), func(a action.Action) bool { return a.Name == "browser."+name })].Run(u.ctx, []byte(encode(in)))
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(result, out)
}

func call[Out any](u *user, name string, in any) (out Out) {
	u.Helper()
	if err := u.try(name, in, &out); err != nil {
		u.Fatalf("%s %v: %v", name, in, err)
	}
	return out
}

func (u *user) open(address string) {
	u.Helper()
	u.page = call[web.Page](u, "open", args{"url": address})
}

func (u *user) do(name string, in args) web.Outcome {
	u.Helper()
	outcome := call[web.Outcome](u, name, in)
	u.page = outcome.Page
	return outcome
}

func (u *user) control(name string) web.Control {
	u.Helper()
	i := slices.IndexFunc(u.page.Controls, func(c web.Control) bool { return c.Name == name })
	if i < 0 {
		u.Fatalf("no control %q in %+v", name, u.page)
	}
	return u.page.Controls[i]
}

func (u *user) ref(name string) string { u.Helper(); return u.control(name).Ref }

func (u *user) click(name string) web.Outcome {
	u.Helper()
	return u.do("click", args{"ref": u.ref(name)})
}

func (u *user) fails(code, name string, in args) action.Error {
	u.Helper()
	err := u.try(name, in, nil)
	if err == nil || action.Classify(err).Code != code {
		u.Fatalf("%s %v: got %v, want a failure with code %s", name, in, err, code)
	}
	return *action.Classify(err)
}

func (u *user) shows(parts ...string) { u.Helper(); has(u, u.page.Text, parts...) }

func has(t testing.TB, value any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(value); !strings.Contains(text, part) {
			t.Errorf("%q is missing from %s", part, text)
		}
	}
}

func lacks(t testing.TB, value any, part string) {
	t.Helper()
	if text := fmt.Sprint(value); strings.Contains(text, part) {
		t.Errorf("%q is in %s", part, text)
	}
}

func same(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func names(controls []web.Control) string {
	var all []string
	for _, c := range controls {
		all = append(all, c.Name)
	}
	return strings.Join(all, "|")
}

func needs(t testing.TB, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skipf("%s is not set; make/browser.mk and docs/browser.md say what it names", variable)
	}
	return os.Getenv(variable)
}

func orders(rows int) string {
	var page strings.Builder
	page.WriteString(`<button onclick="o.textContent='Count '+ ++n">Bump</button><p id=o></p><script>n=0</script><table>`)
	for i := range rows {
		fmt.Fprintf(&page, `<tr><td><input type=checkbox aria-label="Select %d"><td><a href=#%[1]d>Order %[1]d</a><td>paid<td><button onclick="document.title='Edited %[1]d'">Edit</button>`, i)
	}
	return page.String() + `<tr><td><button style="position:fixed;top:0;right:0">Help</button></table>`
}
