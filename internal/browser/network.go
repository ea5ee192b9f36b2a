package browser

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/secret"
)

// allows reports whether a tab may show a URL. It needs mu.
func (s *Session) allows(address string) bool {
	origin := secret.Origin(address)
	return origin != "" && slices.ContainsFunc(s.origins, func(allowed string) bool { return covers(secret.Origin(allowed), origin) })
}

// covers lets an allowed origin stand for its https and www variants too, but never for a downgrade to http.
func covers(allowed, origin string) bool {
	allowedScheme, allowedHost, _ := strings.Cut(allowed, "://")
	scheme, host, _ := strings.Cut(origin, "://")
	if scheme != allowedScheme && scheme != "https" {
		return false
	}
	if domain, isPattern := strings.CutPrefix(allowedHost, "*."); isPattern {
		return strings.HasSuffix(host, "."+domain)
	}
	return strings.TrimPrefix(host, "www.") == strings.TrimPrefix(allowedHost, "www.")
}

// refusal needs mu.
func (s *Session) refusal(address string) *action.Error {
	origin := secret.Origin(address)
	if origin == "" {
		return action.Fail("origin_refused", "%s was refused: only http and https URLs can be opened", s.quote(address))
	}
	// Setting allowed_origins ends the default, so the line keeps what was allowed by it.
	var line []string
	for _, allowed := range append(slices.Clone(s.origins), origin) {
		if quoted := `"` + secret.Origin(allowed) + `"`; quoted != `""` && !slices.Contains(line, quoted) {
			line = append(line, quoted)
		}
	}
	return action.Fail("origin_refused", "%s is not an allowed origin; to allow it, write in engine.hcl: browser { allowed_origins = [%s] }",
		origin, strings.Join(line, ", "))
}

// siteHeaders gives the headers to add for each origin.
func (s *Session) siteHeaders() (map[string]map[string]string, error) {
	byOrigin := map[string]map[string]string{}
	for _, site := range s.config.Sites {
		headers := map[string]string{}
		for name, value := range site.Headers {
			filled, err := s.vault.Fill(value, site.Origin)
			if err != nil {
				return nil, err
			}
			headers[http.CanonicalHeaderKey(name)] = filled
		}
		if site.Username != "" || site.Password != "" {
			pair, err := s.vault.Fill(site.Username+":"+site.Password, site.Origin)
			if err != nil {
				return nil, err
			}
			headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
		}
		origin := secret.Origin(site.Origin)
		maps.Copy(headers, byOrigin[origin])
		byOrigin[origin] = headers
	}
	return byOrigin, nil
}

func (s *Session) proxyUser() *url.Userinfo {
	if proxy, err := url.Parse(s.config.Proxy); err == nil {
		return proxy.User
	}
	return nil
}

// interception pauses only the requests that need a decision, since each costs a round trip. It needs mu.
func (s *Session) interception() []cdp.Command {
	patterns := []*proto.FetchRequestPattern{{URLPattern: "*", ResourceType: proto.NetworkResourceTypeDocument}}
	for origin := range s.headers {
		patterns = append(patterns, &proto.FetchRequestPattern{URLPattern: origin + "/*"})
	}
	if s.readOnly || s.proxyUser() != nil {
		patterns = []*proto.FetchRequestPattern{{URLPattern: "*"}}
	}
	return []cdp.Command{
		proto.FetchEnable{Patterns: patterns, HandleAuthRequests: true},
		proto.NetworkSetBypassServiceWorker{Bypass: s.readOnly || len(s.headers) > 0},
	}
}

// pausedRequest is the part of the Fetch and Security events that we use.
type pausedRequest struct {
	RequestID             proto.FetchRequestID
	FrameID, ResourceType string
	Request               struct {
		URL, Method string
		Headers     map[string]string
	}
	AuthChallenge         struct{ Source string }
	EventID               int
	RequestURL, ErrorType string
}

// intercept answers the events that hold up a request. It needs mu.
func (t *tab) intercept(target cdp.Session, name string, params json.RawMessage) {
	s := t.session
	switch event := decode[pausedRequest](params); name {
	case "requestPaused":
		target.Send(t.decide(event))
	case "authRequired":
		answer := &proto.FetchAuthChallengeResponse{Response: proto.FetchAuthChallengeResponseResponseCancelAuth}
		if user := s.proxyUser(); user != nil && event.AuthChallenge.Source == "Proxy" {
			answer.Response, answer.Username = proto.FetchAuthChallengeResponseResponseProvideCredentials, user.Username()
			answer.Password, _ = user.Password()
		}
		target.Send(proto.FetchContinueWithAuth{RequestID: event.RequestID, AuthChallengeResponse: answer})
	case "certificateError":
		verdict := proto.SecurityCertificateErrorActionCancel
		origin := secret.Origin(strings.Replace(event.RequestURL, "wss://", "https://", 1))
		if slices.ContainsFunc(s.config.CertificateExceptions, func(excepted string) bool { return secret.Origin(excepted) == origin }) {
			verdict = proto.SecurityCertificateErrorActionContinue
		} else if t.main.loading {
			s.fail(unreachable(event.RequestURL, event.ErrorType))
		}
		target.Send(proto.SecurityHandleCertificateError{EventID: event.EventID, Action: verdict})
	}
}

func (t *tab) decide(paused pausedRequest) cdp.Command {
	s, id, address := t.session, paused.RequestID, paused.Request.URL
	isDocument := paused.ResourceType == "Document"
	// An aborted navigation leaves the page as it was.
	abort := proto.FetchFailRequest{RequestID: id, ErrorReason: proto.NetworkErrorReasonAborted}
	switch {
	case t.scratch:
		return proto.FetchFulfillRequest{RequestID: id, ResponseCode: http.StatusOK, Body: []byte("<link rel=icon href=data:,>"),
			ResponseHeaders: []*proto.FetchHeaderEntry{{Name: "Content-Type", Value: "text/html"}}}
	case isDocument && paused.FrameID == t.main.id && !s.allows(address):
		s.fail(s.refusal(address))
		if t.fresh {
			s.closeTab(t)
		}
		return abort
	case s.readOnly && !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, paused.Request.Method):
		record(&s.happened.blocked, s.quote(paused.Request.Method+" "+address))
		return abort
	}
	// Added headers do not follow a redirect: each hop is paused and judged anew.
	proceed := proto.FetchContinueRequest{RequestID: id}
	if added := s.headers[secret.Origin(address)]; len(added) > 0 {
		headers := map[string]string{}
		for name, value := range paused.Request.Headers {
			headers[http.CanonicalHeaderKey(name)] = value
		}
		maps.Copy(headers, added)
		for name, value := range headers {
			proceed.Headers = append(proceed.Headers, &proto.FetchHeaderEntry{Name: name, Value: value})
		}
	}
	return proceed
}
