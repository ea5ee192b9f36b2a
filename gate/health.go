package gate

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	failuresBeforePause = 3
	firstPause          = 30 * time.Second
	longestPause        = 10 * time.Minute
)

// health pauses a model that keeps failing, so that later decisions do not wait for it.
type health struct {
	name string
	warn func(string)

	mu       sync.Mutex
	failures int           // in a row
	cause    error         // non-nil while paused
	pause    time.Duration // the current wait between probes
	probeAt  time.Time
}

// admit returns an error while the model is paused. After each wait it lets one decision through as a probe.
func (h *health) admit() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.cause == nil {
		return nil
	}
	if time.Now().Before(h.probeAt) {
		return fmt.Errorf("the model is paused: %w", h.cause)
	}
	h.pause = min(2*h.pause, longestPause)
	h.probeAt = time.Now().Add(h.pause)
	return nil
}

// note records how an admitted decision went.
func (h *health) note(err error) {
	if h.record(err) {
		h.warn(fmt.Sprintf("Decision model %q is paused, and decisions go on without it until it answers again: %v", h.name, err))
	}
}

// record reports whether the error began a pause.
func (h *health) record(err error) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.failures, h.cause = 0, nil
		return false
	}
	fault := FaultOfHost
	if failure, ok := errors.AsType[*Failure](err); ok {
		fault = failure.Fault
	}
	if fault == FaultOfRequest {
		return false
	}
	h.failures++
	if h.cause != nil {
		h.cause = err
		return false
	}
	if fault != FaultOfSetup && h.failures < failuresBeforePause {
		return false
	}
	h.cause, h.pause, h.probeAt = err, firstPause, time.Now().Add(firstPause)
	return true
}
