package modelhttp

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

const statusOverloaded = 529

// Codes in error bodies that tell more than the status does.
const (
	cloudflareAllowanceSpent = "4006"
	cloudflareNoRoute        = "7000"
	googleRateLimit          = "RESOURCE_EXHAUSTED" // worded like OpenAI's lack of credit
)

// Cause sorts failures by what would mend them.
type Cause int

// The causes.
const (
	Unavailable Cause = iota // the host is down or busy, which may pass
	Setup                    // the key, the model's name or the address is wrong
	Content                  // the host refuses this one request
	BadReply                 // the host claims success, but its reply is unusable
)

// Error is a failed exchange. Its message names the cause and the remedy.
type Error struct {
	Cause   Cause
	Message string

	rateLimited bool
}

func (e *Error) Error() string { return e.Message }

func (h Host) errorf(cause Cause, format string, args ...any) *Error {
	return &Error{Cause: cause, Message: h.mask(fmt.Sprintf(format, args...))}
}

func (h Host) mask(text string) string {
	if h.APIKey == "" {
		return text
	}
	return strings.ReplaceAll(text, h.APIKey, "[key]")
}

// Excerpt makes text from the host fit for a message: short, on one line and without the key.
func (h Host) Excerpt(text string) string {
	const longest = 300
	words := strings.FieldsFunc(h.mask(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longest {
		return string(line[:longest]) + "…"
	}
	return string(line)
}

// address is the URL without the parts that may hold a credential.
func (h Host) address() string {
	parsed, err := url.Parse(h.URL)
	if err != nil {
		return "the host"
	}
	return parsed.Scheme + "://" + parsed.Host + parsed.Path
}

func (h Host) keyRemedy() string {
	switch {
	case h.KeyEnv == "":
		return "set api_key_env to the name of a variable that holds the key"
	case h.APIKey == "":
		return h.KeyEnv + " is not set; put the key in it"
	}
	return "check the key in " + h.KeyEnv
}

func (h Host) unreachable(err error) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper repeats the whole URL
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return h.errorf(Setup, "no secure connection to %s (%v); check the url and the host's certificate", h.address(), err)
	}
	return h.errorf(Unavailable, "cannot reach %s (%v); check the url and that the server is running", h.address(), err)
}

func (h Host) checkJSON(body []byte) *Error {
	switch {
	case len(body) > MaxReplyBytes:
		return h.errorf(BadReply, "the reply from %s is larger than %d MiB; check that the url is a model's API", h.address(), MaxReplyBytes>>20)
	case len(bytes.TrimSpace(body)) == 0:
		return h.errorf(BadReply, "the reply from %s is empty; check the url and the server's log", h.address())
	case isHTML(body):
		return h.errorf(BadReply, "%s replied with an HTML page; check that the url is a model's API and that no proxy asks for a login", h.address())
	case !json.Valid(body):
		return h.errorf(BadReply, "the reply from %s is cut off or is not JSON; check the url and the server's log", h.address())
	}
	return nil
}

func isHTML(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

// refusal explains a status other than success. Hosts disagree on statuses, so it also reads their words.
func (h Host) refusal(status int, body []byte) *Error {
	said := h.Excerpt(Complaint(body))
	lower := strings.ToLower(said)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
	}
	codes := codesIn(body)
	coded := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(code string) bool { return slices.Contains(codes, code) })
	}
	cause, remedy := Content, "check what the request holds"
	switch {
	case status == http.StatusForbidden && isHTML(body):
		remedy = "a firewall refused what the request holds"
	case coded("customer_verification_required"):
		cause, remedy = Setup, "add a payment card to the account"
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusBadRequest && says("api key not valid", "valid api key"):
		cause, remedy = Setup, h.keyRemedy()
	case status == http.StatusPaymentRequired, coded("insufficient_quota"),
		says("insufficient_quota", "exceeded your current quota") && !coded(googleRateLimit):
		cause, remedy = Setup, "add credit to the account"
	case coded(cloudflareAllowanceSpent):
		cause, remedy = Setup, "the day's allowance is spent; wait for the next, or change the account's plan"
	case status == http.StatusTooManyRequests && !says("request too large"):
		cause, remedy = Unavailable, "the rate limit is reached; try later, or run fewer steps in parallel"
	case status == http.StatusRequestEntityTooLarge, says("max_tokens_exceeded", "context length", "context size", "too large to process", "request too large"):
		remedy = "the request is too long for the model; send less text, or give the model a longer context"
	case says("too many choices", "too many options", "candidates"):
		remedy = "lower max_options to the host's limit"
	case says("questions must contain"):
		remedy = "lower max_questions to the host's limit"
	case status/100 == 3, status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		coded(cloudflareNoRoute), status == http.StatusBadRequest && says("unknown model", "invalid model", "not a valid model", "model not found", "decision model", "api_usage_error"):
		cause, remedy = Setup, fmt.Sprintf("check the url and the model's name, %q", h.Model)
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		cause, remedy = Unavailable, "the host has trouble; try later"
	}
	if said != "" {
		said = " (" + said + ")"
	}
	failure := h.errorf(cause, "%s answered HTTP %d%s; %s", h.address(), status, said, remedy)
	failure.rateLimited = cause == Unavailable && (status == http.StatusTooManyRequests || status == statusOverloaded)
	return failure
}
