// Package cdp is a connection to Chromium's DevTools protocol. Unlike rod's
// client, it sends commands in order without waiting for replies, and handles
// each event before any later reply is delivered.
package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// Transport carries whole messages.
type Transport interface {
	Send(message []byte) error
	Read() ([]byte, error)
	Close() error
}

// Command is a request, such as those of rod's proto package.
type Command interface{ ProtoReq() string }

// Raw is a command that rod's protocol types lack.
type Raw struct {
	Method string
	Params map[string]any
}

// ProtoReq gives the method's name.
func (r Raw) ProtoReq() string { return r.Method }

// MarshalJSON gives the parameters.
func (r Raw) MarshalJSON() ([]byte, error) { return json.Marshal(r.Params) }

// Handler takes the events of one session. It runs on the connection's only
// reader, so it may Send but must never wait for a reply.
type Handler func(method string, params json.RawMessage)

// Error is the browser's refusal of a command.
type Error struct {
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

var (
	// ErrClosed means that the browser is gone.
	ErrClosed = errors.New("the connection to the browser is closed")
	// ErrDetached means that the tab or frame is gone.
	ErrDetached = errors.New("the tab or frame is gone")
)

// Conn is safe for concurrent use.
type Conn struct {
	transport Transport
	sending   sync.Mutex
	closed    chan struct{}

	mu       sync.Mutex
	lastID   int
	pending  map[int]*Reply
	handlers map[string]Handler
}

// Reply is the future answer to a command.
type Reply struct {
	conn    *Conn
	session string
	done    chan struct{}
	result  json.RawMessage
	err     error
}

// New starts reading from a transport.
func New(transport Transport) *Conn {
	c := &Conn{transport: transport, closed: make(chan struct{}), pending: map[int]*Reply{}, handlers: map[string]Handler{}}
	go c.read()
	return c
}

// Close ends the connection.
func (c *Conn) Close() { _ = c.transport.Close() }

// Closed is closed once the connection has ended.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Session gives the handle of an attached target; "" is the browser itself.
func (c *Conn) Session(id string) Session { return Session{c, id} }

// Session sends commands to one target.
type Session struct {
	conn *Conn
	ID   string
}

// Handle sets the receiver of the session's events.
func (s Session) Handle(handler Handler) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.handlers[s.ID] = handler
}

// Drop stops the session's events and fails its unanswered commands with ErrDetached.
func (s Session) Drop() {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	delete(s.conn.handlers, s.ID)
	for id, reply := range s.conn.pending {
		if reply.session == s.ID {
			delete(s.conn.pending, id)
			reply.finish(nil, ErrDetached)
		}
	}
}

// Send writes a command and returns at once. The reply may be ignored.
func (s Session) Send(command Command) *Reply {
	c := s.conn
	reply := &Reply{conn: c, session: s.ID, done: make(chan struct{})}
	c.mu.Lock()
	if _, attached := c.handlers[s.ID]; !attached && s.ID != "" {
		c.mu.Unlock()
		reply.finish(nil, ErrDetached)
		return reply
	}
	c.lastID++
	id := c.lastID
	c.pending[id] = reply
	c.mu.Unlock()

	message, err := json.Marshal(struct {
		ID      int     `json:"id"`
		Session string  `json:"sessionId,omitempty"`
		Method  string  `json:"method"`
		Params  Command `json:"params"`
	}{id, s.ID, command.ProtoReq(), command})
	if err == nil {
		c.sending.Lock()
		if err = c.transport.Send(message); err != nil {
			err = fmt.Errorf("%w: %w", ErrClosed, err)
		}
		c.sending.Unlock()
	}
	if err != nil {
		c.answer(id, nil, err)
	}
	return reply
}

// Call sends a command and decodes its result into result, unless that is nil.
func (s Session) Call(ctx context.Context, command Command, result any) error {
	return s.Send(command).Wait(ctx, result)
}

// CallAll sends commands in order, all at once, and gives the first error.
func (s Session) CallAll(ctx context.Context, commands ...Command) error {
	replies := make([]*Reply, len(commands))
	for i, command := range commands {
		replies[i] = s.Send(command)
	}
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// Wait decodes the result into result, unless that is nil.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case <-r.done:
	case <-r.conn.closed:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if r.err != nil || result == nil {
		return r.err
	}
	return json.Unmarshal(r.result, result)
}

func (r *Reply) finish(result json.RawMessage, err error) {
	r.result, r.err = result, err
	close(r.done)
}

func (c *Conn) answer(id int, result json.RawMessage, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply := c.pending[id]; reply != nil {
		delete(c.pending, id)
		reply.finish(result, err)
	}
}

func (c *Conn) read() {
	defer close(c.closed)
	for {
		data, err := c.transport.Read()
		if err != nil {
			return
		}
		var message struct {
			ID        int
			SessionID string
			Method    string
			Params    json.RawMessage
			Result    json.RawMessage
			Error     *Error
		}
		switch {
		case json.Unmarshal(data, &message) != nil:
		case message.Error != nil:
			c.answer(message.ID, nil, message.Error)
		case message.ID != 0:
			c.answer(message.ID, message.Result, nil)
		default:
			c.mu.Lock()
			handler := c.handlers[message.SessionID]
			c.mu.Unlock()
			if handler != nil {
				handler(message.Method, message.Params)
			}
		}
	}
}
