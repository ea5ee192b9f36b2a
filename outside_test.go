package engine_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/engine/engine"
)

func TestHTTPRequests(t *testing.T) {
	var elsewhere, writes atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch w.Header().Set("Set-Cookie", "session=private"); r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/here", http.StatusMovedPermanently)
		case "/latin":
			w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
			fmt.Fprint(w, "caf\xe9")
		case "/hang":
			<-r.Context().Done()
		case "/broken":
			writes.Add(1)
			http.Error(w, "it broke", http.StatusInternalServerError)
		case "/json":
			fmt.Fprint(w, `{"n": 1}`)
		default:
			fmt.Fprintln(w, r.Method, r.RequestURI, r.Header.Get("Authorization") == "Bearer t0ps3cret", r.Header.Get("Authorization"), string(body))
		}
	}))
	defer server.Close()
	t.Setenv("API_TOKEN", "t0ps3cret")
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"engine.hcl": fmt.Sprintf("secret \"token\" {\nenv = \"API_TOKEN\"\norigins = [%q]\n}", server.URL),
		"flows/f.hcl": `
flow "insist" {
  input "url" { type = string }
  input "method" { type = string }
  step "http.request" "send" {
    url     = input.url
    method  = input.method
    timeout = "1s"
    retry { attempts = 3 }
  }
}`,
	})
	project, token := open(t, dir), fields{"Authorization": "Bearer {{secret:token}}"}

	for _, c := range []struct {
		path   string
		inputs fields
		want   string
	}{
		{"/a?x=1", fields{"path": []string{"b/../c d", "%2e"}, "query": fields{"q": "a&b=c"}}, `GET /a/b%2F..%2Fc%20d/%252e?x=1\u0026q=a%26b%3Dc`},
		{"/a", fields{"path": []string{".."}}, "would name another resource"},
		{"/", fields{"headers": token}, "GET / true Bearer {{secret:token}}"},
		{"/", fields{"headers": fields{"X": "a\r\nEvil: 1"}}, "holds a line break"},
		{"/", fields{"method": "post", "form": fields{"a": "{{secret:token}} &"}}, "a=%7B%7Bsecret%3Atoken%7D%7D+%26"},
		{"/", fields{"method": "PUT", "json": fields{"a": `"`}}, `PUT / false  {\"a\":\"\\\"\"}`},
		{"/", fields{"json": 1}, `add method = "POST"`},
		{"/json", nil, `"json":{"n":1}`},
		{"/latin", nil, `"text":"café"`},
		{"/latin", fields{"max_bytes": 3}, "larger than 3 bytes"},
		{"/moved", fields{"accept": []int{301}}, `"location":"/here"`},
		{"/", fields{"user": "me", "password": "{{secret:token}}"}, "Basic bWU6{{secret:token}}"},
		{"/moved", nil, "GET /here"},
		{"/moved", fields{"method": "POST"}, "a redirect that is not followed"},
		{"/away", fields{"headers": token}, "a redirect that is not followed"},
		{"/", fields{"url": other.URL, "headers": token}, `secret "token" is not for`},
		{"/", fields{"url": "file:///etc/passwd"}, "is not a web address"},
		{"/broken", fields{"accept": []int{500}}, `"status":500`},
		{"/broken", nil, "HTTP 500: it broke"},
	} {
		inputs := engine.Inputs{"url": server.URL + c.path}
		maps.Copy(inputs, c.inputs)
		result, err := project.Run(t.Context(), "http.request", inputs)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(result.Result) + result.Message; !strings.Contains(got, c.want) || strings.Contains(got, "private") || strings.Contains(got, "t0ps3cret") {
			t.Errorf("%s %v: got %s", c.path, c.inputs, got)
		}
	}
	if elsewhere.Load() > 0 {
		t.Error("another origin got a request")
	}

	for method, want := range map[string]int32{"GET": 3, "POST": 1} {
		writes.Store(0)
		if _, _ = project.Run(t.Context(), "insist", engine.Inputs{"url": server.URL + "/broken", "method": method}); writes.Load() != want {
			t.Errorf("%s was sent %d times", method, writes.Load())
		}
	}
	if result, _ := project.Run(t.Context(), "insist", engine.Inputs{"url": server.URL + "/hang", "method": "POST"}); result.Reason != "timeout" {
		t.Errorf("%+v", result)
	}
}
