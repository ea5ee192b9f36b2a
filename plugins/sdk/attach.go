package sdk

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/engine/engine/internal/socketdir"
	"github.com/engine/engine/internal/wire"
)

// Listen serves a plugin in this process until stop is called. An engine whose
// environment has the returned NAME=VALUE uses it in place of the installed binary.
func Listen(p Plugin) (variable string, stop func(), err error) {
	dir, err := os.MkdirTemp(socketdir.Parent(os.TempDir()), "plugin-")
	if err != nil {
		return "", nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		os.RemoveAll(dir)
		return "", nil, err
	}
	service := newService(nil)
	wire.RegisterPluginServer(service, &server{plugin: p, restoreOutput: func() {}})
	go service.Serve(listener) //nolint:errcheck // it ends when it is stopped
	return fmt.Sprintf("%s=%s=%s", wire.AttachVariable, p.Name, listener.Addr()), func() { service.Stop(); os.RemoveAll(dir) }, nil
}

// serveForDebugging listens until Ctrl-C.
func serveForDebugging(p Plugin) {
	variable, stop, err := Listen(p)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer stop()
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer cancel()
	fmt.Printf("Plugin %s is waiting. Run the engine with:\n\n  export %s\n", p.Name, variable)
	<-ctx.Done()
}
