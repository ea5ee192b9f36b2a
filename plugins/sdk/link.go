package sdk

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/engine/engine/internal/wire"
)

// engineLink carries one action's calls to the engine over its stream.
type engineLink struct {
	stream  wire.Plugin_InvokeServer
	sending sync.Mutex

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan *wire.Result
}

func (l *engineLink) send(message *wire.PluginMessage) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.stream.Send(message)
}

// receive hands results to their callers until the stream ends, which also cancels them.
func (l *engineLink) receive() {
	for {
		message, err := l.stream.Recv()
		if err != nil {
			return
		}
		result := message.GetResult()
		l.mu.Lock()
		if caller, ok := l.waiting[result.GetId()]; ok {
			delete(l.waiting, result.GetId())
			caller <- result
		}
		l.mu.Unlock()
	}
}

func (l *engineLink) Call(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	reply := make(chan *wire.Result, 1)
	l.mu.Lock()
	l.lastID++
	id := l.lastID
	l.waiting[id] = reply
	l.mu.Unlock()

	if err := l.send(&wire.PluginMessage{Message: &wire.PluginMessage_Call{Call: wire.NewCall(ctx, id, name, args)}}); err != nil {
		return nil, err
	}
	select {
	case result := <-reply:
		return result.Unpack()
	case <-ctx.Done():
		_ = l.send(&wire.PluginMessage{Message: &wire.PluginMessage_Cancel{Cancel: id}}) // a closed stream cancels it too
		return nil, ctx.Err()
	}
}

func (l *engineLink) Progress(message string) {
	_ = l.send(&wire.PluginMessage{Message: &wire.PluginMessage_Progress{Progress: wire.Text(message)}}) // nobody is left to tell
}
