// Package sdktest runs a plugin in the real engine, against scripted models.
//
//	func TestPlugin(t *testing.T) { sdktest.Run(t, Plugin(), "testdata") }
//
// The folder is a project whose engine.hcl declares the plugin. Its *.test.hcl files
// script the decision model with answer blocks, and the chat model and the browser with
// mock blocks. The plugin runs in the test's process, so coverage and debuggers work.
package sdktest

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/engine/engine/plugins/sdk"
)

// Link is where `engine plugins new` leaves a link to the engine that made the module.
const Link = ".engine/engine"

// Run runs a project's tests, each as a subtest. The engine is $ENGINE_BINARY, else
// [Link] in the test's folder, else `engine` on the PATH.
func Run(t *testing.T, plugin sdk.Plugin, project string) {
	t.Helper()
	variable, stop, err := sdk.Listen(plugin)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	linked, _ := exec.LookPath("./" + Link)
	engine := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("ENGINE_BINARY"), linked, "engine"), "test", "--json", "-C", project)
	var said strings.Builder
	engine.Env, engine.Stderr = append(os.Environ(), variable), &said
	output, failure := engine.Output()

	var report struct {
		Tests []struct {
			Name     string
			Failures []string
		}
	}
	if err := json.Unmarshal(output, &report); err != nil || len(report.Tests) == 0 {
		t.Fatalf("the engine ran no test (%v); if it was not found, set ENGINE_BINARY\n%s", failure, &said)
	}
	for _, test := range report.Tests {
		t.Run(test.Name, func(t *testing.T) {
			for _, text := range test.Failures {
				t.Error(text)
			}
		})
	}
	if failure != nil && !t.Failed() {
		t.Errorf("%v\n%s", failure, &said)
	}
}
