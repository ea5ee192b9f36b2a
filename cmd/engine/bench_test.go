//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine/internal/peers"
)

// realBinary is the engine as users build it. The test's own binary starts more slowly.
func realBinary(b *testing.B) string {
	binary := os.Getenv("ENGINE_BINARY")
	if binary == "" {
		b.Skip("needs ENGINE_BINARY; run make bench")
	}
	return binary
}

// benchCommand times a command from start to exit, and gives its output. With GNU time it reports the
// peak memory too; the figure that Linux gives this process would include this process's own.
func benchCommand(b *testing.B, args ...string) string {
	binary := realBinary(b)
	run := func(name string, args ...string) string {
		out, err := exec.Command(name, args...).CombinedOutput()
		if err != nil {
			b.Fatal(err, string(out))
		}
		return string(out)
	}
	var out string
	for b.Loop() {
		out = run(binary, args...)
	}
	if exec.Command("time", "--version").Run() == nil {
		words := strings.Fields(run("time", append([]string{"-f", "%M", binary}, args...)...))
		kibibytes, _ := strconv.ParseFloat(words[len(words)-1], 64)
		b.ReportMetric(kibibytes*1024/1e6, "peak-MB")
	}
	return out
}

// BenchmarkVersion is the floor of every command.
func BenchmarkVersion(b *testing.B) { benchCommand(b, "version") }

func triage(b *testing.B) string {
	source, err := os.ReadFile("../../examples/triage/flows/triage.hcl")
	if err != nil {
		b.Fatal(err)
	}
	return string(source)
}

func BenchmarkRun(b *testing.B) {
	flows := strings.Replace(triage(b), "options ", "match = input.ticket\noptions ", 1)
	benchCommand(b, "run", "triage", "--input", "ticket=billing", "-C", writeProject(b, map[string]string{"flows/f.hcl": flows}))
}

func BenchmarkValidate(b *testing.B) {
	decision, _, _ := strings.Cut(triage(b), `flow "triage"`)
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var flows strings.Builder
			for i := range n {
				flows.WriteString(strings.Replace(decision, `"route"`, fmt.Sprintf(`"route%d"`, i), 1))
			}
			benchCommand(b, "validate", "-C", writeProject(b, map[string]string{"flows/f.hcl": flows.String()}))
		})
	}
}

func BenchmarkBesidePeers(b *testing.B) {
	binary, harness := realBinary(b), peers.Start(b)
	bump := regexp.MustCompile(`\[(\w+)\] button \\?"Bump`)
	for _, page := range []string{"small", "medium", "large"} {
		url := harness.Site + page
		b.Run("mcp/"+page, func(b *testing.B) {
			client := connect(b, binary, nil)
			ref := bump.FindStringSubmatch(client.call("browser_open", arguments{"url": url}, ""))[1]
			harness.Compare(b, url, "Bump", []string{"playwright-mcp"}, func() { client.call("browser_click", arguments{"ref": ref}, `"changed":true`) })
		})
		if page == "large" { // agent-browser takes seconds there
			continue
		}
		b.Run("cli/"+page, func(b *testing.B) {
			s := newShell(b, binary)
			s.run("prima", "go", url)
			ref := bump.FindStringSubmatch(s.run("prima", "state"))[1]
			harness.Compare(b, url, "Bump", []string{"agent-browser"}, func() {
				if out := s.run("prima", "click", ref); !strings.Contains(out, "Count") {
					b.Fatal(out)
				}
			})
		})
	}
}
