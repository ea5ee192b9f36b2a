package sdk

import (
	"context"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/wire"
)

// Span times a part of an action as a span in the run's trace, which the engine exports.
func Span(ctx context.Context, name string, attributes map[string]string, work func() error) error {
	span := &wire.Span{Name: wire.Text(name), StartUnixNano: time.Now().UnixNano(), Attributes: map[string]string{}}
	err := work()
	if span.EndUnixNano = time.Now().UnixNano(); err != nil {
		span.Error = wire.Text(err.Error())
	}
	for key, value := range attributes {
		span.Attributes[wire.Text(key)] = wire.Text(value)
	}
	if link, ok := action.CallerOf(ctx).(*engineLink); ok {
		_ = link.send(&wire.PluginMessage{Message: &wire.PluginMessage_Span{Span: span}}) // nobody is left to tell
	}
	return err
}
