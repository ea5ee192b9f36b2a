package modelhttp

import (
	"net/url"
	"regexp"
	"strings"
)

// ChatRoute follows the base of an OpenAI-compatible API.
const ChatRoute = "/chat/completions"

var reasoningModel = regexp.MustCompile(`^(openai/)?(gpt-[5-9]|o\d)`)

// IsReasoningModel reports whether the name is that of an OpenAI model that thinks first. These refuse max_tokens, which is all that most hosts know.
func IsReasoningModel(name string) bool { return reasoningModel.MatchString(name) }

// Host is where a model is served.
type Host struct {
	URL, Model string
	APIKey     string // empty for a host that needs none
	KeyEnv     string // the variable that holds the key, for messages
}

// Chat gives the host's chat route. The URL may be the API's base, or that route already.
func (h Host) Chat() Host { return h.Rerouted(ChatRoute, ChatRoute) }

// Rerouted drops one ending from the URL's path, if it is there, and adds another. It keeps any query.
func (h Host) Rerouted(from, to string) Host {
	if address, err := url.Parse(h.URL); err == nil {
		address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), from) + to
		h.URL = address.String()
	}
	return h
}
