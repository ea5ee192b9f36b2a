package outside

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/html/charset"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/patience"
	"github.com/engine/engine/internal/secret"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 10
	largestLimit   = 60 << 20 // what a plugin's message can carry
)

type requestArgs struct {
	URL      string            `json:"url"`
	Method   string            `json:"method,omitempty" jsonschema:"by default GET"`
	Path     []string          `json:"path,omitempty" jsonschema:"segments to add to the URL's path, each encoded"`
	Query    map[string]string `json:"query,omitempty" jsonschema:"parameters to add to the URL, each encoded"`
	Headers  map[string]string `json:"headers,omitempty" jsonschema:"secrets are filled in here, on their own origins"`
	User     string            `json:"user,omitempty" jsonschema:"for basic authentication; it may be a secret"`
	Password string            `json:"password,omitempty" jsonschema:"likewise"`
	JSON     json.RawMessage   `json:"json,omitempty" jsonschema:"a value to send as JSON"`
	Form     map[string]string `json:"form,omitempty" jsonschema:"fields to send as a form"`
	Body     string            `json:"body,omitempty" jsonschema:"text to send as it is"`
	Accept   []int             `json:"accept,omitempty" jsonschema:"other statuses that are no failure"`
	MaxBytes int               `json:"max_bytes,omitempty" jsonschema:"the largest reply; by default 8 MiB"`
}

type reply struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers" jsonschema:"by lower-case name, without cookies"`
	Text    string            `json:"text"`
	JSON    json.RawMessage   `json:"json,omitempty" jsonschema:"the text as a value, if it is JSON"`
}

var transport = cleanhttp.DefaultPooledTransport()

// follows keeps headers and bodies to one origin, and a redirect from turning a write into a read in silence.
func (in requestArgs) follows(next *http.Request, via []*http.Request) error {
	status := next.Response.StatusCode
	if len(via) > maxRedirects || slices.Contains(in.Accept, status) || secret.Origin(next.URL.String()) != secret.Origin(via[0].URL.String()) ||
		next.Method != via[len(via)-1].Method && status != http.StatusSeeOther {
		return http.ErrUseLastResponse
	}
	return nil
}

type requester struct{ vault *secret.Vault }

func (r requester) request(ctx context.Context, in requestArgs) (reply, error) {
	ctx, cancel := bounded(ctx, requestTimeout)
	defer cancel()
	for attempt, started := 0, time.Now(); ; attempt++ {
		request, err := r.build(ctx, in)
		if err != nil {
			return reply{}, err
		}
		response, err := (&http.Client{Transport: transport, CheckRedirect: in.follows}).Do(request)
		if err == nil && response.StatusCode == http.StatusTooManyRequests && !slices.Contains(in.Accept, response.StatusCode) &&
			patience.Has(ctx) && time.Since(started) < modelhttp.LongestRateLimit {
			response.Body.Close()
			patience.Wait(ctx, min(retryablehttp.DefaultBackoff(time.Second/4, time.Minute/4, attempt, response), modelhttp.LongestRateLimit))
			continue
		}
		var result reply
		if err == nil {
			result, err = read(response, in)
			response.Body.Close()
		}
		if err != nil {
			return reply{}, explain(ctx, request, err)
		}
		return result, nil
	}
}

func (r requester) build(ctx context.Context, in requestArgs) (*http.Request, error) {
	address, err := in.address()
	if err != nil {
		return nil, err
	}
	method := cmp.Or(strings.ToUpper(in.Method), http.MethodGet)
	body, contentType, err := in.content()
	switch {
	case err != nil:
		return nil, err
	case body != nil && (method == http.MethodGet || method == http.MethodHead):
		return nil, action.Invalid(`a %s request has no body; add method = "POST", or use query`, method)
	case in.MaxBytes < 0 || in.MaxBytes > largestLimit:
		return nil, action.Invalid("max_bytes may be at most %d", largestLimit)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, action.Invalid("http.request: %v", err)
	}
	if body != nil {
		request.Header.Set("Content-Type", contentType)
	}
	if credentials := in.User + ":" + in.Password; credentials != ":" {
		if credentials, err = r.vault.Fill(credentials, address); err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(credentials)))
	}
	for name, value := range in.Headers {
		if value, err = r.vault.Fill(value, address); err != nil {
			return nil, err
		}
		if request.Header.Set(name, value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, action.Invalid("the header %q holds a line break or another character that no header may; remove it, or send the text in the body", name)
		}
	}
	return request, nil
}

func (in requestArgs) address() (string, error) {
	address, err := url.Parse(in.URL)
	switch {
	case secret.HasPlaceholder(in.URL):
		return "", action.Invalid("a secret is filled in only in headers, since URLs get logged; move it there")
	case err != nil || secret.Origin(in.URL) == "":
		return "", action.Invalid("%q is not a web address; start it with https:// or http://, and give values in path and query, which encode them", in.URL)
	case strings.ContainsRune(address.RawQuery, ' '):
		return "", action.Invalid("the url has a space in its query; give values in query, which encodes them")
	}
	for _, segment := range in.Path {
		if strings.Trim(segment, ".") == "" {
			return "", action.Invalid("the path segment %q would name another resource; give a value that is not empty or only dots", segment)
		}
		address = address.JoinPath(url.PathEscape(segment))
	}
	if len(in.Query) > 0 {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+encode(in.Query), "&")
	}
	return address.String(), nil
}

func encode(fields map[string]string) string {
	values := url.Values{}
	for name, value := range fields {
		values.Set(name, value)
	}
	return values.Encode()
}

func (in requestArgs) content() (body []byte, contentType string, err error) {
	given := 0
	if len(in.JSON) > 0 && string(in.JSON) != "null" {
		body, contentType, given = in.JSON, "application/json", given+1
	}
	if len(in.Form) > 0 {
		body, contentType, given = []byte(encode(in.Form)), "application/x-www-form-urlencoded", given+1
	}
	if in.Body != "" {
		body, contentType, given = []byte(in.Body), "text/plain; charset=utf-8", given+1
	}
	if given > 1 {
		err = action.Invalid("a request has one of json, form and body; remove the others")
	}
	return body, contentType, err
}

func read(response *http.Response, in requestArgs) (reply, error) {
	limit := cmp.Or(in.MaxBytes, MaxBytes)
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return reply{}, err
	} else if len(content) > limit {
		return reply{}, action.Fail("too_large", "the reply is larger than %d bytes; ask for less, or raise max_bytes", limit)
	}
	decoded := withoutBOM(bytes.NewReader(content))
	_, params, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if encoding, _ := charset.Lookup(params["charset"]); encoding != nil {
		decoded = transform.NewReader(bytes.NewReader(content), unicode.BOMOverride(encoding.NewDecoder()))
	}
	if content, err = io.ReadAll(decoded); err != nil {
		return reply{}, err
	}
	result := reply{Status: response.StatusCode, Headers: map[string]string{}, Text: string(content)}
	if result.Status/100 != 2 && !slices.Contains(in.Accept, result.Status) {
		if target, err := response.Location(); err == nil {
			return reply{}, action.Fail("http_status", "HTTP %d, a redirect that is not followed; if it is right, use the url %s", result.Status, shown(target))
		}
		return reply{}, action.Fail("http_status", "HTTP %d%s", result.Status, excerpt(result.Text))
	}
	response.Header.Del("Set-Cookie")
	for name, values := range response.Header {
		result.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	if json.Valid(content) {
		result.JSON = content
	}
	return result, nil
}

// shown is a URL without the parts that may hold a credential.
func shown(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.EscapedPath()
}

// explain names the request, and forbids a retry of a write that may have arrived.
func explain(ctx context.Context, request *http.Request, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the wrapper repeats the whole URL
	}
	failure := action.Classify(err)
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		failure = action.Break("timeout", "no reply in time; check the server, or give the step a longer timeout")
	}
	failure.Message = request.Method + " " + shown(request.URL) + ": " + failure.Message
	network, ok := errors.AsType[*net.OpError](err)
	unsent := ok && network.Op == "dial"
	failure.MayHaveActed = !unsent && request.Method != http.MethodGet && request.Method != http.MethodHead
	return failure
}
