// Package probe is a plugin for tests. It shows what a plugin can see, and misbehaves on request.
package probe

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/engine/engine/plugins/sdk"
)

type text struct {
	Text string `json:"text"`
}

type call struct {
	Action string          `json:"action"`
	Args   json.RawMessage `json:"args,omitempty"`
	Ignore bool            `json:"ignore,omitempty"` // swallow the call's error
}

type surroundings struct {
	PID        int      `json:"pid"`
	Env        []string `json:"env"`
	SocketMode string   `json:"socket_mode"`
	TraceID    string   `json:"trace_id"`
}

//go:embed *.hcl
var flows embed.FS

// Main serves the plugin.
func Main() {
	wrong := sdk.Define("wrong_type", "", func(context.Context, struct{}) (int, error) { return 0, nil })
	wrong.Run = func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(`"seven"`), nil }
	callable := sdk.Calls("flow.inner", "decision.*", "probe.echo", "probe.call", "probe.hang", "run.hand_back", "browser.open")
	sdk.Serve(sdk.Plugin{Name: "probe", Version: "1.0.0", Flows: flows, Actions: []sdk.Action{
		sdk.Define("echo", "Gives the text back.", func(_ context.Context, in text) (string, error) { return in.Text, nil }, sdk.ReadOnly),
		sdk.Define("fail", "", func(ctx context.Context, in text) (string, error) {
			sdk.Progress(ctx, "trying")
			return "", sdk.Fail("asked", "%s", in.Text)
		}, sdk.ReadOnly),
		sdk.Define("call", "", relay, callable),
		sdk.Define("verdict", "", relay, callable, sdk.Sealed),
		sdk.Define("recurse", "", func(ctx context.Context, in struct{}) (any, error) {
			return sdk.Call[any](ctx, "probe.recurse", in)
		}, sdk.Calls("probe.recurse")),
		sdk.Define("look", "", look),
		sdk.Define("crash", "", crash),
		sdk.Define("panic", "", func(context.Context, struct{}) (any, error) { panic("out of cheese") }),
		sdk.Define("hang", "", hang),
		sdk.Define("flood", "", flood),
		sdk.DecisionModel(decide),
		wrong,
	}})
}

func relay(ctx context.Context, in call) (any, error) {
	result, err := sdk.Call[any](ctx, in.Action, in.Args)
	_ = sdk.Span(ctx, "after the call", map[string]string{"state": "relayed"}, func() error { return err })
	if in.Ignore {
		return result, nil
	}
	return result, err
}

func look(ctx context.Context, _ struct{}) (surroundings, error) {
	slog.Info("looking")
	folder, err := os.Stat(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"))
	if err != nil {
		return surroundings{}, err
	}
	return surroundings{os.Getpid(), os.Environ(), folder.Mode().String(), trace.SpanContextFromContext(ctx).TraceID().String()}, nil
}

func crash(context.Context, struct{}) (any, error) {
	fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 10_000), "last words\n")
	os.Exit(7)
	return nil, nil
}

// hang starts a child, reports both process ids and the socket's folder, and ignores cancellation.
func hang(ctx context.Context, _ struct{}) (any, error) {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		return nil, err
	}
	fmt.Println("stuck here")
	sdk.Progress(ctx, "hanging %d %d %s", os.Getpid(), child.Process.Pid, os.Getenv("PLUGIN_UNIX_SOCKET_DIR"))
	select {}
}

// flood prints one line of 20 MB to the real standard output, or reports progress until it is stopped.
func flood(ctx context.Context, in text) (string, error) {
	for in.Text == "progress" && ctx.Err() == nil {
		sdk.Progress(ctx, "again")
	}
	_, err := realStdout.WriteString(strings.Repeat("x", 20<<20))
	return "survived", err
}

var realStdout = os.Stdout

// decide picks the last option, or misbehaves as the model's name says.
func decide(ctx context.Context, in sdk.Questions) (out sdk.Answers, err error) {
	for _, q := range in.Questions {
		answer := sdk.Pick(max(0, len(q.Options)-1), 0.9)
		switch in.Model {
		case "crash":
			_, _ = crash(ctx, struct{}{})
		case "beyond":
			*answer.Index = 99
		case "unsure":
			answer.Probability = nil
		case "meddle":
			_, err = sdk.Call[any](ctx, "probe.echo", text{})
		}
		out.Answers = append(out.Answers, answer)
	}
	return out, err
}
