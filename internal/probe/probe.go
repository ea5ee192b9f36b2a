// Package probe is a plugin for tests. It shows what a plugin can see, and misbehaves on request.
package probe

import (
	"context"
	"encoding/json"
	"fmt"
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

// Main serves the plugin.
func Main() {
	wrong := sdk.Define("wrong_type", "", func(context.Context, struct{}) (int, error) { return 0, nil })
	wrong.Run = func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(`"seven"`), nil }
	callable := sdk.Calls("flow.inner", "decision.*", "probe.echo", "probe.call", "probe.hang", "run.hand_back", "browser.open")
	sdk.Serve(sdk.Plugin{Name: "probe", Actions: []sdk.Action{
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
		wrong,
	}})
}

func relay(ctx context.Context, in call) (any, error) {
	result, err := sdk.Call[any](ctx, in.Action, in.Args)
	if in.Ignore {
		return result, nil
	}
	return result, err
}

func look(ctx context.Context, _ struct{}) (surroundings, error) {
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
