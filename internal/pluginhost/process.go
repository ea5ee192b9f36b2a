package pluginhost

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	pluginrunner "github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/socketdir"
	"github.com/engine/engine/internal/wire"
)

const startTimeout = 30 * time.Second

// process is one life of a plugin.
type process struct {
	wire.PluginClient
	runner     *runner // nil if it is attached
	disconnect func()
	// The Plugin's mutex guards the number of calls under way, and the run that it serves.
	calls int
	run   string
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

var messageSize = grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(wire.MaxMessageSize))

func (p *Plugin) start(ctx context.Context) (*process, error) {
	if p.Attach != "" {
		conn, err := grpc.NewClient("unix:"+p.Attach, grpc.WithTransportCredentials(insecure.NewCredentials()), messageSize)
		return &process{PluginClient: wire.NewPluginClient(conn), disconnect: func() { conn.Close() }}, err
	}
	if p.Verify != nil {
		if err := p.Verify(); err != nil {
			return nil, err
		}
	}
	r := &cancellableRunner{runner: &runner{exited: make(chan struct{}), stderr: tail{log: p.Log}}, starting: ctx, release: func() bool { return true }}
	defer func() { r.release() }()
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		VersionedPlugins: wire.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, template *exec.Cmd, socketDir string) (pluginrunner.Runner, error) {
			r.prepare(p, template, socketDir)
			return r, nil
		},
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketdir.Parent(os.TempDir())},
		AutoMTLS:         runtime.GOOS == "windows", // where go-plugin listens on TCP
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       &r.stderr,
		SyncStderr:       &r.stderr,
		GRPCDialOptions:  []grpc.DialOption{messageSize},
	})
	started := &process{runner: r.runner, disconnect: client.Kill}

	protocol, err := client.Client()
	var service any
	if err == nil {
		service, err = protocol.Dispense(wire.Service)
	}
	if err == nil {
		started.PluginClient = service.(wire.PluginClient)
		return started, nil
	}
	started.kill()
	cause, _, _ := strings.Cut(err.Error(), "\n")
	cause = strings.TrimRight(cause, ": .") + ". Check that it is a plugin of this engine, built for this machine"
	switch version := r.protocolVersion(); {
	case version > wire.Version:
		cause = fmt.Sprintf("it speaks protocol version %d, and this engine version %d. Upgrade the engine, or install an older release of the plugin", version, wire.Version)
	case version >= 0 && version < wire.Version:
		cause = fmt.Sprintf("it speaks protocol version %d, and this engine version %d. Install a newer release of the plugin, or rebuild it with this engine's SDK", version, wire.Version)
	}
	return nil, action.Break("plugin_start", "plugin %s (%s) did not start: %s. %s", p.Name, p.Command[0], cause, started.output())
}

// output gives the last lines that the plugin printed, as the end of a message.
func (p *process) output() string {
	if p.runner == nil {
		return "Check that it still runs, or unset " + wire.AttachVariable + "."
	}
	return p.runner.stderr.String()
}

// kill ends the process, and removes its socket. Plugins keep no state that needs a gentler end.
func (p *process) kill() {
	if p.runner != nil {
		_ = p.runner.Kill(context.Background())
	}
	p.disconnect()
}
