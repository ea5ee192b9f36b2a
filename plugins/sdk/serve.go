package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/procgroup"
	"github.com/engine/engine/internal/wire"
)

// Serve runs the plugin until the engine stops it or dies. Call it from main.
// What the plugin prints is kept by the engine, and shown if it crashes or hangs.
// With the argument --debug it waits for an engine to attach; see [Listen].
func Serve(p Plugin) {
	if slices.Contains(os.Args[1:], "--debug") {
		serveForDebugging(p)
		return
	}
	if os.Getenv(wire.Handshake.MagicCookieKey) == wire.Handshake.MagicCookieValue {
		go exitWithEngine()
	}
	stderr := os.Stderr
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		VersionedPlugins: wire.Plugins(&server{
			plugin: p,
			// go-plugin sends output over gRPC, which loses the last lines before a crash.
			restoreOutput: sync.OnceFunc(func() { os.Stdout, os.Stderr = stderr, stderr }),
		}),
		Logger:     hclog.NewNullLogger(),
		GRPCServer: newService,
	})
}

func newService(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(wire.MaxMessageSize))...)
}

// exitWithEngine waits on standard input, a pipe that ends when the engine does, however that happens.
func exitWithEngine() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
	procgroup.Kill(os.Getpid())
	os.Exit(0)
}

type server struct {
	wire.UnimplementedPluginServer
	plugin        Plugin
	restoreOutput func()
}

func (s *server) Describe(context.Context, *wire.DescribeRequest) (*wire.Description, error) {
	description := &wire.Description{Name: s.plugin.Name, Version: s.plugin.Version, Files: map[string]string{}}
	for _, a := range s.plugin.Actions {
		args, err := json.Marshal(a.Args)
		if err != nil {
			return nil, err
		}
		result, err := json.Marshal(a.Result)
		if err != nil {
			return nil, err
		}
		description.Actions = append(description.Actions, &wire.Action{
			Name: a.Name, Doc: a.Doc, Kind: string(a.Kind), ArgsSchema: args, ResultSchema: result, Calls: a.Calls,
		})
	}
	if s.plugin.Flows == nil {
		return description, nil
	}
	return description, fs.WalkDir(s.plugin.Flows, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".hcl") && !strings.HasSuffix(name, ".test.hcl") {
			var content []byte
			content, err = fs.ReadFile(s.plugin.Flows, name)
			description.Files[name] = wire.Text(strings.ReplaceAll(string(content), "\r\n", "\n")) // the same from a checkout on any platform
		}
		return err
	})
}

func (s *server) Invoke(stream wire.Plugin_InvokeServer) error {
	s.restoreOutput()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	start, engine := first.GetStart(), &engineLink{stream: stream, waiting: map[uint64]chan *wire.Result{}}
	go engine.receive()
	result, err := s.run(action.WithCaller(start.Context(stream.Context()), engine), start)
	return engine.send(&wire.PluginMessage{Message: &wire.PluginMessage_Finish{Finish: wire.NewResult(0, result, err)}})
}

func (s *server) run(ctx context.Context, call *wire.Call) (result json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = action.Break("plugin_crashed", "plugin %s panicked in %s: %v\n%s", s.plugin.Name, call.GetAction(), cause, debug.Stack())
		}
	}()
	i := slices.IndexFunc(s.plugin.Actions, func(a Action) bool { return a.Name == call.GetAction() })
	if i < 0 {
		return nil, fmt.Errorf("plugin %s has no action %q", s.plugin.Name, call.GetAction())
	}
	return s.plugin.Actions[i].Run(ctx, call.GetArgs())
}
