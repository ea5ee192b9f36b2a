//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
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

// benchCommand times a command from start to exit, and reports its peak memory.
func benchCommand(b *testing.B, args ...string) string {
	binary := realBinary(b)
	var out []byte
	var peak int64
	for b.Loop() {
		cmd := exec.Command(binary, args...)
		var err error
		if out, err = cmd.CombinedOutput(); err != nil {
			b.Fatal(err, string(out))
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	if runtime.GOOS != "darwin" { // which counts bytes, not KiB
		peak *= 1024
	}
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
	return string(out)
}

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
