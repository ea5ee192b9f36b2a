// Package modelhttp posts JSON to a model's host. It retries what may pass,
// bounds the reply, and explains failures without showing the key.
package modelhttp

import (
	"cmp"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"

	"github.com/engine/engine/internal/patience"
)

// MaxReplyBytes is the size of the largest reply that is read.
const MaxReplyBytes = 8 << 20

// LongestRateLimit is how long one patient request waits for a host that keeps refusing it.
const LongestRateLimit = time.Hour

const (
	retries     = 2
	firstWait   = 250 * time.Millisecond
	longestWait = time.Minute
	// idleConnections is enough that parallel steps do not dial anew for each request.
	idleConnections = 128
)

var client = newClient()

func newClient() *http.Client {
	transport := cleanhttp.DefaultPooledTransport()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	return &http.Client{
		Transport: transport,
		// A redirect would send the page's text to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Host is where a model is served.
type Host struct {
	URL, Model, APIKey string
	KeyEnv             string // the variable that holds the key, for messages
}

type withheldKey struct{}

// Withhold makes every request under the context fail unsent, after it has been shown.
func Withhold(ctx context.Context, show func(address string, body []byte)) context.Context {
	return context.WithValue(ctx, withheldKey{}, show)
}

// Post sends a JSON body and returns that of a successful reply. It counts the
// attempts even when it fails. Its error is that of ctx or an *Error.
func (h Host) Post(ctx context.Context, body []byte) (reply []byte, attempts int, err error) {
	request, failure := h.request(ctx, body)
	if failure != nil {
		return nil, 0, failure
	}
	if show, ok := ctx.Value(withheldKey{}).(func(string, []byte)); ok {
		show(h.address(), body)
		return nil, 0, h.errorf(Content, "the request was withheld")
	}
	var wait time.Duration
	var limitedSince time.Time
	failures := 0
	retrying := retryablehttp.Client{
		HTTPClient:   client,
		RetryMax:     math.MaxInt,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff:      func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return wait },
		CheckRetry: func(ctx context.Context, response *http.Response, err error) (bool, error) {
			wait = waitAfter(response, attempts)
			attempts++
			reply, failure = h.read(response, err)
			if failure != nil && failure.rateLimited && patience.Has(ctx) {
				limitedSince = cmp.Or(limitedSince, time.Now())
				patience.Wait(ctx, min(wait+rand.N(wait/4+1), LongestRateLimit)) // spread out, so that the waiting do not all return at once
				wait = 0
				return time.Since(limitedSince) < LongestRateLimit, nil
			}
			failures++
			return failure != nil && failure.Cause == Unavailable && failures <= retries && worthWaiting(ctx, wait), nil
		},
	}
	// CheckRetry has seen every outcome but the end of ctx.
	if response, _ := retrying.Do(request); response != nil {
		response.Body.Close()
	}
	switch {
	case ctx.Err() != nil:
		return nil, attempts, context.Cause(ctx)
	case failure != nil:
		return nil, attempts, failure
	}
	return reply, attempts, nil
}

func (h Host) request(ctx context.Context, body []byte) (*retryablehttp.Request, *Error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, h.URL, body)
	if err != nil || request.URL.Host == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, h.errorf(Setup, "the model's url is not a web address; write it in full, starting with https:// or http://")
	}
	if !printable(h.APIKey) {
		return nil, h.errorf(Setup, "the key holds a line break or another character that no key has; %s", h.keyRemedy())
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if h.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+h.APIKey)
	}
	return request, nil
}

func printable(key string) bool {
	for _, r := range key {
		if r < ' ' || r > '~' {
			return false
		}
	}
	return true
}

func (h Host) read(response *http.Response, err error) ([]byte, *Error) {
	if err != nil {
		return nil, h.unreachable(err)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	switch {
	case response.StatusCode/100 != 2:
		return nil, h.refusal(response.StatusCode, body)
	case err != nil:
		return nil, h.errorf(Unavailable, "the reply from %s was cut off (%v); try again", h.address(), err)
	}
	return body, h.checkJSON(body)
}

// waitAfter is the host's own hint if it gave one, and otherwise doubles with each retry.
func waitAfter(response *http.Response, retry int) time.Duration {
	if response != nil {
		for _, hint := range [...]struct{ header, unit string }{{"Retry-After-Ms", "ms"}, {"Retry-After", "s"}} {
			value := response.Header.Get(hint.header)
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				continue
			}
			if wait, err := time.ParseDuration(value + hint.unit); err == nil && wait >= 0 {
				return wait
			}
		}
		if date, err := http.ParseTime(response.Header.Get("Retry-After")); err == nil {
			return max(0, time.Until(date))
		}
	}
	return firstWait << min(retry, 6)
}

// worthWaiting is false when the wait would outlast the caller, who is better served by the cause at once.
func worthWaiting(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return ctx.Err() == nil && wait <= longestWait && (!bounded || wait < time.Until(deadline))
}
