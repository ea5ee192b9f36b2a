//go:build unix

package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/engine/engine/examples/shop/app"
)

type mcpClient struct {
	*mcp.ClientSession
	t testing.TB
}

func connect(t testing.TB, binary string, options *mcp.ClientOptions) mcpClient {
	dir := writeProject(t, map[string]string{"flows/f.hcl": "flow \"double\" {\nmcp = true\ninput \"n\" { type = number }\nresult = input.n * 2\n}\nflow \"private\" {}"})
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(binary, "mcp", "-C", dir)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return mcpClient{session, t}
}

// call returns the whole result as JSON, which must hold `want`.
func (c mcpClient) call(tool string, arguments any, want string) string {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments, Meta: mcp.Meta{"progressToken": "p"}})
	if err != nil {
		c.t.Fatal(err)
	}
	encoded, _ := json.Marshal(result)
	if !strings.Contains(string(encoded), want) {
		c.t.Fatalf("%s: want %s in %.2000s", tool, want, encoded)
	}
	return string(encoded)
}

type arguments = map[string]any

func TestMCPTools(t *testing.T) {
	t.Parallel()
	progress := make(chan string, 10)
	c := connect(t, "engine", &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Message }})
	tools, err := c.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listed, _ := json.Marshal(tools)
	if t.Logf("%d tools in %d bytes", len(tools.Tools), len(listed)); strings.Contains(string(listed), `"name":"private"`) || len(listed) > 16_000 {
		t.Errorf("%s", listed)
	}
	c.call("double", arguments{"n": 21}, `"result":42`)
	c.call("double", arguments{"m": 21}, `"isError":true`)

	var paid atomic.Int32
	hung, released := make(chan struct{}), make(chan struct{})
	url := servePage(t, `<button onclick="console.error('Oops')">Break</button><button onclick="fetch('/hit/pay')">Pay</button>
		<button onclick="fetch('/hit/hang')">Hang</button><button onclick="fetch('/hit/pay')">Next</button><input type=file aria-label=File>`, func(name string, _ *http.Request) {
		if name == "pay" {
			paid.Add(1)
			return
		}
		close(hung)
		<-released
	})
	c.call("browser_open", arguments{"url": "file:///etc/hostname"}, `"isError":true`)
	c.call("browser_open", arguments{"url": url}, `"name":"Break"`)
	c.call("browser_click", arguments{"ref": "d1e99"}, `"isError":true`)
	refs := map[string]string{}
	var read struct {
		StructuredContent struct{ Controls []struct{ Name, Ref string } }
	}
	_ = json.Unmarshal([]byte(c.call("browser_read", nil, "")), &read)
	for _, control := range read.StructuredContent.Controls {
		refs[control.Name] = control.Ref
	}
	c.call("browser_click", arguments{"ref": refs["Break"]}, `"console_errors":["Oops`)
	c.call("browser_upload", arguments{"ref": refs["File"], "files": []string{writeProject(t, map[string]string{"a": "x"}) + "/a"}}, "upload_dir")
	c.call("browser_locate", arguments{"css": "input"}, `"count":1`)
	c.call("browser_screenshot", nil, `"mimeType":"image/png"`)

	// A client that cannot ask gets the arguments that go on.
	var handedBack struct{ StructuredContent struct{ Resume arguments } }
	_ = json.Unmarshal([]byte(c.call("prima_do", arguments{"instructions": []string{"click Pay"}}, `"reason":"needs_confirmation"`)), &handedBack)
	c.call("prima_do", handedBack.StructuredContent.Resume, `"status":"ok"`)
	if message := <-progress; !strings.Contains(message, `clicked button "Pay"`) {
		t.Error(message)
	}

	// A cancelled call goes no further.
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-hung
		cancel()
	}()
	if _, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "prima_do", Arguments: arguments{"instructions": []string{"click Hang", "click Next"}}}); err == nil {
		t.Error("the call was not cancelled")
	}
	c.call("browser_read", nil, "Next") // calls take turns, so the cancelled one has ended
	if close(released); paid.Load() != 1 {
		t.Errorf("paid %d times", paid.Load())
	}
}

func TestMCPConsentByElicitation(t *testing.T) {
	t.Parallel()
	var paid atomic.Int32
	answers := make(chan string, 2)
	c := connect(t, "engine", &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		if !strings.Contains(r.Params.Message, `"Pay"`) {
			t.Error(r.Params.Message)
		}
		return &mcp.ElicitResult{Action: <-answers}, nil
	}})
	c.call("browser_open", arguments{"url": servePage(t, `<button onclick="fetch('/hit/pay')">Pay</button>`, func(string, *http.Request) { paid.Add(1) })}, "Pay")
	for answer, want := range map[string]string{"decline": "The user declined", "accept": `"status":"ok"`} {
		answers <- answer
		c.call("prima_do", arguments{"instructions": []string{"click Pay"}}, want)
	}
	if paid.Load() != 1 {
		t.Errorf("paid %d times", paid.Load())
	}
}

func TestWithTheTypeScriptClient(t *testing.T) {
	if os.Getenv("MCP_CLIENT") == "" {
		t.Skip("needs the official TypeScript client; run make test-mcp")
	}
	shop := app.New()
	server := httptest.NewServer(shop)
	defer server.Close()
	dir := writeProject(t, map[string]string{"engine.hcl": "secret \"password\" {\nenv = \"SHOP_PASSWORD\"\norigins = [\"" + server.URL + "\"]\n}"})
	cmd := exec.Command("node", "testdata/mcp-client.mjs", dir, server.URL)
	cmd.Env = append(os.Environ(), "SHOP_PASSWORD="+app.Password)
	if out, err := cmd.CombinedOutput(); err != nil || strings.Join(shop.Writes(), " ") != "/login /account /logout" {
		t.Errorf("%v, after %q\n%s", err, shop.Writes(), out)
	}
}
