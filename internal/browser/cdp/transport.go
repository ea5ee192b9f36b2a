package cdp

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	rodcdp "github.com/go-rod/rod/lib/cdp"
)

// pipe carries NUL-terminated messages, as --remote-debugging-pipe does.
type pipe struct {
	reader   *bufio.Reader
	from, to io.Closer
	writer   io.Writer
}

// Pipe gives the transport over the pipes from and to a browser.
func Pipe(from io.ReadCloser, to io.WriteCloser) Transport {
	return pipe{reader: bufio.NewReaderSize(from, 1<<16), from: from, to: to, writer: to}
}

func (p pipe) Send(message []byte) error {
	_, err := p.writer.Write(append(message, 0))
	return err
}

func (p pipe) Read() ([]byte, error) {
	message, err := p.reader.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p pipe) Close() error { return errors.Join(p.to.Close(), p.from.Close()) }

// Dial connects to a running browser by its ws:// address, or by the http://
// address or host and port of its debugging server.
func Dial(ctx context.Context, address string) (Transport, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if strings.HasPrefix(address, "http") {
		var err error
		if address, err = socketAddress(ctx, address); err != nil {
			return nil, err
		}
	}
	if !strings.HasPrefix(address, "ws://") && !strings.HasPrefix(address, "wss://") {
		return nil, errors.New("the address is neither http:// nor ws://")
	}
	socket := &rodcdp.WebSocket{}
	key := base64.StdEncoding.EncodeToString([]byte(rand.Text()[:16]))
	return socket, socket.Connect(ctx, address, http.Header{"Sec-WebSocket-Key": {key}})
}

func socketAddress(ctx context.Context, server string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(server, "/")+"/json/version", nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&version); err != nil {
		return "", fmt.Errorf("it is not a debugging server (%s)", response.Status)
	}
	return version.WebSocketDebuggerURL, nil
}
