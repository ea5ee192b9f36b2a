// Package modeltest serves the System One and chat protocols on loopback, with
// replies that a test scripts. A figure from these servers measures the engine,
// never a model.
package modeltest

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Response is what a script has the server do with one request.
type Response func(http.ResponseWriter, *http.Request)

// Script decides the response to a request. It may be called concurrently.
type Script[Request any] func(Request) Response

// Always gives every request the same response.
func Always[Request any](response Response) Script[Request] {
	return func(Request) Response { return response }
}

// InTurn follows one script a request, and keeps to the last.
func InTurn[Request any](scripts ...Script[Request]) Script[Request] {
	var turn atomic.Int64
	return func(request Request) Response {
		return scripts[min(int(turn.Add(1)), len(scripts))-1](request)
	}
}

// Raw responds with exactly this status and body.
func Raw(status int, body string) Response {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // the client may have given up
	}
}

// JSON responds with a value. It panics on one that JSON cannot carry.
func JSON(status int, value any) Response {
	return Raw(status, mustJSON(value)).WithHeader("Content-Type", "application/json")
}

// WithHeader adds a header to the response.
func (r Response) WithHeader(name, value string) Response {
	return func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set(name, value)
		r(w, request)
	}
}

// Hang never responds. It ends when the client gives up or the server closes.
func Hang() Response {
	return func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }
}

// Malformed claims success with JSON that stops halfway.
func Malformed() Response { return Raw(http.StatusOK, `{"model":"scripted","answers":{"`) }

// RateLimited responds with 429 and a Retry-After.
func RateLimited(retryAfter time.Duration) Response {
	return JSON(http.StatusTooManyRequests, object{"error": object{"message": "Rate limit reached."}}).
		WithHeader("Retry-After", mustJSON(retryAfter.Seconds()))
}

type object = map[string]any

func mustJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Server is a scripted host. The test must Close it.
type Server[Request any] struct {
	// URL is the value for a model's url setting.
	URL string

	http        *httptest.Server
	connections atomic.Int64
	mu          sync.Mutex
	requests    []Request
}

// serve answers POST requests to base+route. It records each that parses, before any check.
func serve[Request any](base, route string, parse func(http.Header, []byte) (Request, error), script Script[Request]) *Server[Request] {
	s := &Server[Request]{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+base+route, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		request, err := parse(r.Header, body)
		if err != nil {
			JSON(http.StatusBadRequest, object{"error": object{"message": err.Error()}})(w, r)
			return
		}
		s.mu.Lock()
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		script(request)(w, r)
	})
	s.http = httptest.NewUnstartedServer(mux)
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.http.Start()
	s.URL = s.http.URL + base
	return s
}

// Requests gives the requests so far, refused ones too, in order of arrival.
func (s *Server[Request]) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Connections counts the connections that clients have opened.
func (s *Server[Request]) Connections() int { return int(s.connections.Load()) }

// Close stops the server and ends hanging requests.
func (s *Server[Request]) Close() {
	s.http.Listener.Close()
	s.http.CloseClientConnections()
	s.http.Close()
}

// Account is what a host demands of a client. An empty field accepts anything.
type Account struct{ APIKey, Model string }

func (a Account) wrongKey(header http.Header) bool {
	return a.APIKey != "" && header.Get("Authorization") != "Bearer "+a.APIKey
}

func (a Account) wrongModel(model string) bool { return a.Model != "" && model != a.Model }
