//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/engine/engine/internal/modeltest"
)

// The plugin calls a decision, whose fallback asks the chat model.
const flowsForJaeger = `
flow "traced" {
  step "probe.call" "relay" { action = "decision.pick" }
  step "probe.look" "look" {}
  result = step.look.trace_id
}
decision "pick" {
  choice "fruit" {
    question = "Which fruit?"
    options  = ["apple", "pear"]
    match    = "plum"
  }
  approve { result = answer.fruit.value }
  fallback {
    step "chat.ask" "ask" { prompt = "A private prompt" }
    result = step.ask.text
  }
}`

type jaegerSpan struct {
	SpanID, OperationName string
	References            []struct{ SpanID string }
	Tags                  []struct {
		Key   string
		Value any
	}
}

// awaitTrace gives a trace's spans once it has its root, which ends last.
func awaitTrace(t *testing.T, id string) []jaegerSpan {
	for poll, deadline := time.Tick(100*time.Millisecond), time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll {
		response, err := http.Get(os.Getenv("JAEGER_QUERY") + "/api/traces/" + id)
		if err != nil {
			t.Fatal(err)
		}
		var found struct {
			Data []struct{ Spans []jaegerSpan }
		}
		err = json.NewDecoder(response.Body).Decode(&found)
		response.Body.Close()
		if err == nil && len(found.Data) == 1 && slices.ContainsFunc(found.Data[0].Spans, func(s jaegerSpan) bool { return len(s.References) == 0 }) {
			return found.Data[0].Spans
		}
	}
	t.Fatalf("Jaeger has no trace %s", id)
	return nil
}

func TestARunIsOneTraceInJaeger(t *testing.T) {
	if os.Getenv("JAEGER_QUERY") == "" {
		t.Skip("needs a Jaeger; run make test-jaeger")
	}
	chat := modeltest.Chat(modeltest.Account{}, modeltest.Say("A private reply"))
	defer chat.Close()
	address, _ := url.Parse(chat.URL)
	dir := probeProject(t, flowsForJaeger)
	modeltest.WriteFiles(t, dir, map[string]string{"engine.hcl": modeltest.ReadFile(t, dir+"/engine.hcl") + fmt.Sprintf("chat_model \"default\" {\nurl = %q\nmodel = \"small\"\n}", chat.URL)})
	for protocol, endpoint := range map[string]string{"http/protobuf": os.Getenv("JAEGER_OTLP_HTTP"), "grpc": os.Getenv("JAEGER_OTLP_GRPC")} {
		t.Run(protocol, func(t *testing.T) {
			cmd := exec.Command("engine", "run", "traced", "-C", dir)
			cmd.Env = append(os.Environ(), "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint)
			id, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			spans := awaitTrace(t, strings.TrimSpace(string(id)))
			var pathTo func(id string) string
			pathTo = func(id string) string {
				i := slices.IndexFunc(spans, func(s jaegerSpan) bool { return s.SpanID == id })
				if i < 0 {
					t.Fatalf("the parent %s is missing", id)
				} else if len(spans[i].References) == 0 {
					return spans[i].OperationName
				}
				return pathTo(spans[i].References[0].SpanID) + " > " + spans[i].OperationName
			}
			tags := map[string]string{}
			for _, span := range spans {
				path := pathTo(span.SpanID)
				for _, tag := range span.Tags {
					tags[path] += fmt.Sprintf(" %s=%v", tag.Key, tag.Value)
				}
				if t.Log(path, tags[path]); strings.Contains(tags[path], "private") {
					t.Errorf("%s holds a message", path)
				}
			}
			const decision = "run flow.traced > step probe.call > plugin probe.call > step decision.pick > "
			for path, wanted := range map[string][]string{
				decision + "judge.decide": {"judge.reason=undecided"},
				decision + "step chat.ask > chat small": {
					"span.kind=client", "gen_ai.operation.name=chat", "gen_ai.provider.name=openai", "gen_ai.request.model=small", "gen_ai.response.model=small",
					"gen_ai.response.id=chatcmpl-scripted", `gen_ai.response.finish_reasons=["stop"]`, "gen_ai.usage.input_tokens=", "gen_ai.usage.output_tokens=",
					"server.address=127.0.0.1", "server.port=" + address.Port(),
				},
			} {
				for _, tag := range wanted {
					if !strings.Contains(tags[path], " "+tag) {
						t.Errorf("%s lacks %s", path, tag)
					}
				}
			}
		})
	}
}
