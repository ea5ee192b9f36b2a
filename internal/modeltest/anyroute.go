package modeltest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// AnyRoute starts a host that claims success on every route, with the body that was last set. One serves a whole fuzzing run.
func AnyRoute(t testing.TB) (url string, setBody func(string)) {
	var body atomic.Value
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { Raw(http.StatusOK, body.Load().(string))(w, r) }))
	t.Cleanup(host.Close)
	return host.URL, func(text string) { body.Store(text) }
}
