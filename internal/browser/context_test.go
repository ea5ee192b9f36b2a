package browser

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

func TestOriginsAreEnforced(t *testing.T) {
	u := visit(t, `<a href=OTHER/away>Link</a> <a href=/hop>Redirect</a> <a href=OTHER/away target=_blank>Tab</a>`, "/hop", "redirect OTHER/away")
	for _, name := range []string{"Link", "Redirect", "Tab"} {
		has(t, u.fails("origin_refused", "click", args{"ref": u.ref(name)}), "browser { allowed_origins = [", `"`+u.other+`"] }`)
	}
	page := filepath.Join(t.TempDir(), "page.html")
	u.fails("origin_refused", "open", args{"url": "file://" + page})
	u.fails("bad_url", "open", args{"url": "shop"})
	trusted := u.ctx
	u.ctx = Untrusted(trusted)
	u.fails("origin_refused", "open", args{"url": u.other + "/away"})
	same(t, u.got("GET", u.other+"/away"), "map[]")
	u.ctx = trusted
	u.open(u.other + "/away")
	same(t, u.page.Status, "404")
	gone := serve(t, nil)
	gone.Close()
	u.fails("unreachable", "open", args{"url": gone.URL})
	u.open(u.URL)
}

func TestReadOnlySessionBlocksWrites(t *testing.T) {
	u := visit(t, `<form method=post action=/save><button>Save</button></form>`)
	same(t, u.session.SetReadOnly(u.ctx, true), "<nil>")
	same(t, []any{u.click("Save").BlockedRequests, u.got("POST", u.URL+"/save")}, "[[POST "+u.URL+"/save] map[]]")
	same(t, u.session.SetReadOnly(u.ctx, false), "<nil>")
	u.click("Save")
	same(t, u.got("POST", u.URL+"/save") != nil, "true")
}

func TestSignInStateMovesBetweenIsolatedSessions(t *testing.T) {
	u := visit(t, `<body><script>document.write('['+document.cookie+localStorage.token+']');document.cookie='id=7';localStorage.token='T'</script>`)
	path := filepath.Join(t.TempDir(), "state.json")
	u.session.config.StateFile = path
	call[string](u, "save_state", args{})
	info, _ := os.Stat(path)
	same(t, info.Mode(), "-rw-------")
	for file, want := range map[string]string{"": "[undefined]", path: "[id=7T]"} {
		next := newUser(t, shared, u.site)
		next.session.config.StateFile = file
		next.open(u.URL)
		next.shows(want)
	}
}

func TestSecretsStayInTheEngine(t *testing.T) {
	const value = "Zq9 &/ünique-marker"
	s := serve(t, map[string]string{"/": `<input aria-label=Token style="position:fixed;left:0;top:200px;width:200px;height:40px"
oninput="b.textContent='x'.repeat(112)+value;o.textContent=encodeURIComponent(value);console.error(value)"><button id=b>b</button><p id=o></p>
<input type=password aria-label=Password oninput="value.length>11&&console.error(value)"><img src=OTHER/pixel>`})
	token := secret.Placeholder("token")
	b := New(Config{Sites: []Site{{Origin: s.URL, Username: "me", Password: token, Headers: map[string]string{"X-Stage": "on"}}}},
		secret.NewVault([]secret.Secret{{Name: "token", Value: value, Origins: []string{s.URL}}}))
	defer b.Close()
	u := newUser(t, b, s)
	u.open(s.URL)
	_, password, _ := (&http.Request{Header: s.got("GET", s.URL+"/")}).BasicAuth()
	same(t, password+s.got("GET", s.URL+"/").Get("X-Stage"), value+"on")
	lacks(t, s.got("GET", s.other+"/pixel"), "Authorization")

	outcome := u.do("type", args{"ref": u.ref("Token"), "text": token})
	same(t, []any{u.control("Token").Value, outcome.ConsoleErrors}, fmt.Sprintf("[%s [%[1]s]]", token))
	lacks(t, encode([]any{outcome, call[web.Snapshot](u, "snapshot", args{})}), "Zq9")
	lacks(t, encode(u.do("type", args{"ref": u.ref("Password"), "text": "plain-marker"})), "plain-marker")
	picture, _ := png.Decode(bytes.NewReader(call[web.Screenshot](u, "screenshot", args{}).PNG))
	same(t, []any{picture.At(190, 210), picture.At(600, 600)}, "[{0 0 0 255} {255 255 255 255}]")
	u.open(s.other)
	u.fails("secret_origin", "type", args{"ref": u.ref("Token"), "text": token})
}

func TestStagingCertificatesAndProxy(t *testing.T) {
	hello := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", r.RequestURI) })
	staging, proxy, plain := httptest.NewTLSServer(hello), httptest.NewServer(hello), serve(t, nil)
	defer staging.Close()
	defer proxy.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	same(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: staging.Certificate().Raw}), 0o600), "<nil>")
	elsewhere := newUser(t, shared, nil)
	elsewhere.session.config.CertificateExceptions = []string{strings.Replace(staging.URL, "127.0.0.1", "localhost", 1)}
	has(t, elsewhere.fails("unreachable", "open", args{"url": staging.URL}), "ca_file")
	for _, config := range []Config{{CAFile: authority}, {CertificateExceptions: []string{staging.URL}}, {Proxy: proxy.URL}} {
		b := New(config, nil)
		t.Cleanup(b.Close)
		u := newUser(t, b, nil)
		if config.Proxy == "" {
			u.open(staging.URL)
			u.shows("hello /")
		} else {
			u.open(plain.URL)
			u.shows("hello " + plain.URL)
		}
		b.Close()
		_, err := os.Stat(b.link.process.Profile)
		same(t, os.IsNotExist(err), "true")
	}
}

func TestConcurrentCallsTakeTurns(t *testing.T) {
	u := visit(t, orders(1))
	bump := args{"ref": u.ref("Bump")}
	var calls sync.WaitGroup
	calls.Go(func() { same(t, u.try("assert_text", args{"text": "Count 8", "wait_ms": 60000}, nil), "<nil>") })
	for range 8 {
		calls.Go(func() { same(t, u.try("click", bump, nil), "<nil>") })
	}
	calls.Wait()
	u.session.Close()
	u.fails("browser_closed", "read", args{})
}
