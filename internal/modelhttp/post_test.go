package modelhttp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/internal/patience"
)

// inMemory responds in turn, and keeps to the last. With no socket, synctest's clock can run.
type inMemory struct {
	responses []modeltest.Response
	requests  int
}

func (m *inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m.responses[min(m.requests, len(m.responses)-1)](recorder, request)
	m.requests++
	return recorder.Result(), request.Context().Err()
}

func serve(t *testing.T, responses ...modeltest.Response) (Host, *inMemory) {
	server, before := &inMemory{responses: responses}, client
	client = &http.Client{Transport: server}
	t.Cleanup(func() { client = before })
	return Host{URL: "http://user:private@model.invalid/v1?token=private", APIKey: "private"}, server
}

func TestRateLimits(t *testing.T) {
	type turns = []modeltest.Response
	ok, down, overloaded := modeltest.Raw(200, "{}"), modeltest.Raw(503, ""), modeltest.Raw(529, "")
	limited := modeltest.RateLimited
	minute := limited(time.Minute)
	patient := func(t *testing.T) context.Context { return patience.With(t.Context()) }
	hurried := func(t *testing.T) context.Context {
		ctx, cancel := context.WithTimeout(patient(t), 30*time.Second)
		t.Cleanup(cancel)
		return ctx
	}
	for name, c := range map[string]struct {
		context     func(*testing.T) context.Context
		responses   turns
		says        string
		most        int           // requests
		least, upTo time.Duration // on synctest's clock
	}{
		"are not waited out by default":       {(*testing.T).Context, turns{minute, ok}, "rate limit", 1, 0, 0},
		"do not count toward the timeout":     {patient, turns{minute, minute, minute, minute, ok}, "<nil>", 5, 4 * time.Minute, 5 * time.Minute},
		"include overload":                    {patient, turns{overloaded, overloaded, overloaded, ok}, "<nil>", 4, time.Second, 3 * time.Second},
		"do not lengthen other retries":       {patient, turns{limited(0), limited(0), limited(0), limited(0), limited(0), limited(0), down, ok}, "<nil>", 8, 0, time.Second},
		"leave other failures their limit":    {patient, turns{limited(0), down}, "503", 4, 0, time.Second},
		"leave a hanging host its timeout":    {patient, turns{minute, modeltest.Hang()}, "deadline exceeded", 2, 75 * time.Second, 90 * time.Second},
		"end within the hour, with no flood":  {patient, turns{limited(0)}, "rate limit", 3600, 59 * time.Minute, time.Hour},
		"end at once if they would outlast":   {patient, turns{limited(2 * time.Hour)}, "rate limit", 1, 0, 0},
		"respect the caller's own deadline":   {hurried, turns{minute}, "rate limit", 1, 0, 0},
		"do not cover a host that is down":    {patient, turns{down.WithHeader("Retry-After", "30")}, "503", 1, 0, 0},
		"do not cover an account out of cash": {patient, turns{modeltest.Raw(429, `{"error":{"code":"insufficient_quota"}}`)}, "credit", 1, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			host, server := serve(t, c.responses...)
			ctx, cancel := patience.WithTimeout(c.context(t), 15*time.Second)
			defer cancel()
			start := time.Now()
			_, attempts, err := host.Post(ctx, []byte("{}"))
			if took := time.Since(start); !strings.Contains(fmt.Sprint(err), c.says) || attempts != server.requests || attempts > c.most || took < c.least || took > c.upTo {
				t.Errorf("%s: %v after %v and %d of %d requests", name, err, took, attempts, server.requests)
			}
		})
	}
}

func TestAWithheldRequestIsShownAndNotSent(t *testing.T) {
	host, server := serve(t, modeltest.Raw(200, "{}"))
	var shown string
	ctx := Withhold(t.Context(), func(address string, body []byte) { shown += address + " " + string(body) })
	_, attempts, err := host.Post(ctx, []byte("[1]"))
	if shown != "http://model.invalid/v1 [1]" || err == nil || attempts != 0 || server.requests != 0 || !Withheld(ctx) || Withheld(t.Context()) {
		t.Errorf("showed %q, sent %d, and gave %v", shown, server.requests, err)
	}
}
