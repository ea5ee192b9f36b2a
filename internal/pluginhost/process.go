package pluginhost

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	pluginrunner "github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/socketdir"
	"github.com/engine/engine/internal/wire"
)

const startTimeout = 30 * time.Second

// process is one life of a plugin.
type process struct {
	wire.PluginClient
	runner *runner
	client *plugin.Client
	calls  int // under way; guarded by the Plugin's mutex
}

// cancellableRunner kills a plugin that is still starting when its caller gives up.
type cancellableRunner struct {
	*runner
	starting context.Context
	release  func() bool
}

func (r *cancellableRunner) Start(ctx context.Context) error {
	if err := r.runner.Start(ctx); err != nil {
		return err
	}
	r.release = context.AfterFunc(r.starting, func() { _ = r.Kill(ctx) })
	return nil
}

func start(ctx context.Context, name string, command []string) (*process, error) {
	r := &cancellableRunner{runner: &runner{exited: make(chan struct{})}, starting: ctx, release: func() bool { return true }}
	defer func() { r.release() }()
	p := &process{runner: r.runner, client: plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		VersionedPlugins: wire.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, _ string) (pluginrunner.Runner, error) {
			r.prepare(command, template)
			return r, nil
		},
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketdir.Parent(os.TempDir())},
		AutoMTLS:         runtime.GOOS == "windows", // where go-plugin listens on TCP
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       &r.stderr,
		SyncStderr:       &r.stderr,
		GRPCDialOptions:  []grpc.DialOption{grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(wire.MaxMessageSize))},
	})}

	protocol, err := p.client.Client()
	var service any
	if err == nil {
		service, err = protocol.Dispense(wire.Service)
	}
	if err != nil {
		p.kill()
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, action.Break("plugin_start", "plugin %s (%s) did not start: %s. Check that it is a plugin of this engine, built for this machine. %s",
			name, command[0], strings.TrimRight(cause, ": ."), &r.stderr)
	}
	p.PluginClient = service.(wire.PluginClient)
	return p, nil
}

// kill ends the process, and removes its socket. Plugins keep no state that needs a gentler end.
func (p *process) kill() {
	_ = p.runner.Kill(context.Background())
	p.client.Kill()
}
