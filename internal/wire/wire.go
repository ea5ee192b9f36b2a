// Package wire is the plugin protocol: the generated gRPC code, the handshake,
// and conversions that the host and the SDK share.
package wire

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/go-plugin"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"

	"github.com/engine/engine/internal/action"
)

const (
	// Version changes only when an older peer could not ignore the change.
	Version = 1
	// MaxMessageSize bounds arguments and results in both directions.
	MaxMessageSize = 64 << 20
	// Service is the name under which go-plugin dispenses the client.
	Service = "plugin"
	// AttachVariable lists plugins that run already, as NAME=SOCKET, separated by commas.
	AttachVariable = "ENGINE_PLUGIN_ATTACH"
)

// Handshake tells a plugin that the engine started it. It is no secret.
var Handshake = plugin.HandshakeConfig{MagicCookieKey: "ENGINE_PLUGIN", MagicCookieValue: "decision-engine"}

// Plugins is go-plugin's table of protocol versions. The host passes a nil server.
func Plugins(server PluginServer) map[int]plugin.PluginSet {
	return map[int]plugin.PluginSet{Version: {Service: service{server: server}}}
}

type service struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (s service) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, s.server)
	return nil
}

func (service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}

// NewCall makes a call that carries the context's place in the trace.
func NewCall(ctx context.Context, id uint64, name string, args json.RawMessage) *Call {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return &Call{Id: id, Action: name, Args: args, Traceparent: carrier["traceparent"]}
}

// Context continues the caller's trace.
func (c *Call) Context(ctx context.Context) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": c.GetTraceparent()})
}

// NewResult packs what an action returned.
func NewResult(id uint64, value json.RawMessage, err error) *Result {
	if err == nil && len(value) > MaxMessageSize-1024 {
		err = action.Break("too_large", "a result of %d MiB is over the limit of %d MiB", len(value)>>20, MaxMessageSize>>20)
	}
	if err == nil {
		return &Result{Id: id, Value: value}
	}
	failure := action.Classify(err)
	return &Result{Id: id, Value: failure.Result, Failure: &Failure{
		Status: string(failure.Status), Code: failure.Code, Message: Text(failure.Message), MayHaveActed: failure.MayHaveActed,
	}}
}

// Unpack is the inverse of [NewResult]. A failure of unknown status counts as broken.
func (r *Result) Unpack() (json.RawMessage, error) {
	failure := r.GetFailure()
	if failure == nil {
		return r.GetValue(), nil
	}
	status := action.Status(failure.GetStatus())
	if status != action.Failed && status != action.Unknown {
		status = action.Broke
	}
	return nil, &action.Error{
		Status: status, Code: failure.GetCode(), Message: failure.GetMessage(), Result: r.GetValue(), MayHaveActed: failure.GetMayHaveActed(),
	}
}

// Text makes a string fit for a protobuf field, which must be UTF-8.
func Text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
