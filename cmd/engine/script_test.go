package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/engine/engine/examples/shop/app"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/internal/probe"
	"github.com/engine/engine/plugins/pilot"
	"github.com/engine/engine/plugins/sdk"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"engine": main, "probe": probe.Main, "lax-pilot": laxPilot(0), "half-pilot": laxPilot(1)})
}

// laxPilot serves Pilot with nothing sealed, and without its first actions.
func laxPilot(missing int) func() {
	return func() {
		role := pilot.Plugin()
		for i := range role.Actions {
			role.Actions[i].Kind = ""
		}
		role.Actions = role.Actions[missing:]
		sdk.Serve(role)
	}
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func TestOnGitea(t *testing.T) {
	if os.Getenv("GITEA_URL") == "" {
		t.Skip("needs a Gitea; run make test-gitea")
	}
	runScripts(t, "testdata/gitea")
}

func runScripts(t *testing.T, dir string, more ...func(*testscript.Env)) {
	repo, _ := filepath.Abs("../..")
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("ZEROS", strings.Repeat("0", 64))
			for _, name := range []string{"ENGINE_BROWSER", "GORACE", "GITEA_URL", "GITEA_USER", "GITEA_PASSWORD"} {
				env.Setenv(name, os.Getenv(name))
			}
			env.Setenv("ENGINE_SESSION_IDLE", "1m") // for a script that fails before it stops its session
			env.Values[servers{}] = &servers{}
			for _, setup := range more {
				setup(env)
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "decider": decider, "chatter": chatter, "shop": shop, "declare-probe": declareProbe, "sent": sent, "expand": expand,
			"checksum": checksum, "publish": publish,
		},
	})
}

// servers are those that a script has started.
type servers struct {
	decider *modeltest.Server[modeltest.DecisionRequest]
	chatter *modeltest.Server[modeltest.ChatRequest]
	shop    *app.Shop
}

func serversOf(ts *testscript.TestScript) *servers { return ts.Value(servers{}).(*servers) }

// exits CODE COMMAND... runs a command that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// configure sets one block of engine.hcl.
func configure(ts *testscript.TestScript, block, format string, args ...any) {
	config, _ := os.ReadFile(ts.MkAbs("engine.hcl"))
	config = regexp.MustCompile(`(?ms)^`+block+` \{.*?^\}\n`).ReplaceAll(config, nil)
	ts.Check(os.WriteFile(ts.MkAbs("engine.hcl"), fmt.Appendf(config, "%s {\n%s\n}\n", block, fmt.Sprintf(format, args...)), 0o600))
}

// expand FILE replaces the script's variables in a file.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// checksum FILE sets $SUM.
func checksum(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("SUM", fmt.Sprintf("%x", sha256.Sum256([]byte(ts.ReadFile(args[0])))))
}

// declare-probe declares and locks the test plugin.
func declareProbe(ts *testscript.TestScript, _ bool, args []string) {
	path, err := exec.LookPath("probe")
	ts.Check(err)
	configure(ts, `plugin "probe"`, "path = %q\n%s", path, strings.Join(args, "\n"))
	ts.Check(ts.Exec("engine", "plugins", "install"))
}

// decider pick TEXT P | undecided | overconfident | hang | malformed starts the decision model jev, whose key is in $JEV_KEY.
func decider(ts *testscript.TestScript, _ bool, args []string) {
	script := map[string]modeltest.Script[modeltest.DecisionRequest]{
		"undecided": modeltest.Undecided(), "overconfident": modeltest.Overconfident(),
		"hang":      modeltest.Always[modeltest.DecisionRequest](modeltest.Hang()),
		"malformed": modeltest.Always[modeltest.DecisionRequest](modeltest.Malformed()),
	}[args[0]]
	if args[0] == "pick" {
		p, err := strconv.ParseFloat(args[2], 64)
		ts.Check(err)
		script = modeltest.Pick(args[1], p)
	}
	server := modeltest.Ollama(modeltest.Account{}, script)
	if ts.Getenv("JEV_KEY") != "" {
		server.Close()
		server = modeltest.TypeSafe(modeltest.Account{APIKey: "right-key"}, script)
	}
	ts.Defer(server.Close)
	serversOf(ts).decider = server
	key := map[bool]string{true: `api_key_env = "JEV_KEY"`}[ts.Getenv("JEV_KEY") != ""]
	configure(ts, `decision_model "jev"`, "provider = \"systemone\"\nurl = %q\nmodel = \"jev-latest\"\n%s", server.URL, key)
}

// chatter REPLY... starts the default chat model, which gives the replies in turn and keeps to the last.
// A reply is text, or "TOOL {ARGUMENTS}", where @Name@ stands for the ref of the link of that name.
func chatter(ts *testscript.TestScript, _ bool, args []string) {
	var turns []modeltest.Script[modeltest.ChatRequest]
	for _, reply := range args {
		turns = append(turns, func(request modeltest.ChatRequest) modeltest.Response {
			tool, arguments, isCall := strings.Cut(reply, " {")
			if !isCall {
				return modeltest.Say(reply)(request)
			}
			arguments = regexp.MustCompile(`@[^@]+@`).ReplaceAllStringFunc(arguments, func(name string) string {
				found := regexp.MustCompile(`\[(\w+)\] link "` + strings.Trim(name, "@")).FindStringSubmatch(request.Text())
				return append(found, "", "not listed")[1]
			})
			return modeltest.CallTool(tool, "{"+arguments)(request)
		})
	}
	server := modeltest.Chat(modeltest.Account{}, modeltest.InTurn(turns...))
	ts.Defer(server.Close)
	serversOf(ts).chatter = server
	configure(ts, `chat_model "default"`, "url = %q\nmodel = \"scripted\"", server.URL)
}

// shop starts the sample shop at $SHOP. It also serves the script's folder pages, and /nothing, which loads no page.
func shop(ts *testscript.TestScript, _ bool, _ []string) {
	serversOf(ts).shop = app.New()
	routes := http.NewServeMux()
	routes.Handle("/", serversOf(ts).shop)
	routes.Handle("/pages/", http.FileServer(http.Dir(ts.MkAbs("."))))
	routes.HandleFunc("/nothing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	server := httptest.NewServer(routes)
	ts.Defer(server.Close)
	ts.Setenv("SHOP", server.URL)
	ts.Setenv("SHOP_PASSWORD", app.Password)
	configure(ts, `secret "password"`, "env = \"SHOP_PASSWORD\"\norigins = [%q]", server.URL)
}

// sent decider|chatter|shop prints each request that the server got, one a line. For the shop these are the writes.
func sent(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout()
	switch running := serversOf(ts); args[0] {
	case "decider":
		for _, request := range running.decider.Requests() {
			fmt.Fprintf(out, "%s\n", request.Body)
		}
	case "chatter":
		for _, request := range running.chatter.Requests() {
			fmt.Fprintf(out, "%s\n", request.Body)
		}
	case "shop":
		fmt.Fprintln(out, running.shop.Writes())
	}
}
