package modelhttp

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/engine/engine/internal/patience"
)

// LongestRateLimit is how long one patient request waits for a host that keeps refusing it.
const LongestRateLimit = time.Hour

const (
	retries     = 2
	firstWait   = 250 * time.Millisecond
	longestWait = time.Minute
)

// schedule decides when one request is sent again.
type schedule struct {
	backoff      time.Duration // what is left to wait before the next attempt
	failures     int
	limited      int // how many rate limits were waited out
	limitedSince time.Time
}

// again reports whether to retry. It is false when the wait would outlast the caller, who is better served by the cause at once.
func (s *schedule) again(ctx context.Context, failure *Error, response *http.Response) bool {
	if failure.Cause != Unavailable || ctx.Err() != nil {
		return false
	}
	if failure.rateLimited && patience.Has(ctx) {
		s.backoff = 0
		return s.waitOut(ctx, response)
	}
	s.backoff = waitAfter(response, s.failures)
	s.failures++
	deadline, bounded := patience.Deadline(ctx)
	return s.failures <= retries && s.backoff <= longestWait && (!bounded || s.backoff < time.Until(deadline))
}

func (s *schedule) waitOut(ctx context.Context, response *http.Response) bool {
	s.limitedSince = cmp.Or(s.limitedSince, time.Now())
	end := s.limitedSince.Add(LongestRateLimit)
	if deadline, bounded := ctx.Deadline(); bounded && deadline.Before(end) {
		end = deadline
	}
	// The least wait grows, so that a host that keeps saying "now" is not flooded.
	wait := max(waitAfter(response, s.limited), time.Millisecond<<min(s.limited, 10))
	s.limited++
	left := time.Until(end)
	if wait >= left {
		return false
	}
	patience.Wait(ctx, wait+rand.N(min(wait, left-wait)/4+1)) // spread out, so that the waiting do not all return at once
	return true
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
