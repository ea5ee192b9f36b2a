// Package modelhttp posts JSON to a model's host. It retries what may pass,
// bounds the reply, and explains failures without showing the key.
package modelhttp

import (
	"context"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
)

// MaxReplyBytes is the size of the largest reply that is read.
const MaxReplyBytes = 8 << 20

// idleConnections is enough that parallel steps do not dial anew for each request.
const idleConnections = 128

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

type withheldKey struct{}

// Withhold makes every request under the context fail unsent, after it has been shown.
// The address holds no credential. Work that needs several requests ends at its first.
func Withhold(ctx context.Context, show func(address string, body []byte)) context.Context {
	return context.WithValue(ctx, withheldKey{}, show)
}

// Withheld reports whether requests under the context stay unsent.
func Withheld(ctx context.Context) bool { return ctx.Value(withheldKey{}) != nil }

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
	var schedule schedule
	retrying := retryablehttp.Client{
		HTTPClient:   client,
		RetryMax:     math.MaxInt,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff:      func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return schedule.backoff },
		CheckRetry: func(ctx context.Context, response *http.Response, err error) (bool, error) {
			attempts++
			reply, failure = h.read(response, err)
			return failure != nil && schedule.again(ctx, failure, response), nil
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
