package engine_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/engine/engine/report"
)

// BenchmarkReplayBesidePlaywright times whole processes, in turns, on one Gitea. A round of each comes first and is not counted.
func BenchmarkReplayBesidePlaywright(b *testing.B) {
	binary := os.Getenv("ENGINE_BINARY")
	if binary == "" {
		b.Skip("needs the binary; run make bench-replay")
	}
	s, url := exportGitea(b)
	recordingRequests := len(s.chat.Requests())
	replay := func() (whole, scenarios float64) {
		started := time.Now()
		output, err := exec.Command(binary, "qa", "-C", s.dir, filepath.Join(s.dir, "plan.md"), "--url", url, "--replay", "--json").Output()
		whole = time.Since(started).Seconds()
		var suite report.Suite
		if err != nil || json.Unmarshal(output, &suite) != nil || len(s.chat.Requests()) != recordingRequests || suite.Usage != (report.Usage{}) {
			b.Fatalf("%v: %s", err, output)
		}
		expectGiteaData(b, url, suite.Marker)
		return whole, suite.Seconds
	}
	playwright := func() (whole, tests float64) {
		started := time.Now()
		for _, spec := range runPlaywright(b, s.plans.Playwright, 2, 0, 0).Suites[0].Specs {
			tests += spec.Tests[0].Results[0].Duration / 1000
		}
		return time.Since(started).Seconds(), tests
	}
	replay()
	playwright()

	samples := map[string][]float64{}
	for b.Loop() {
		ours, scenarios := replay()
		theirs, tests := playwright()
		for unit, value := range map[string]float64{"replay-s": ours, "playwright-s": theirs, "ratio": ours / theirs, "replay-scenarios-s": scenarios, "playwright-tests-s": tests} {
			samples[unit] = append(samples[unit], value)
		}
	}
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
	b.Logf("ratios: %.2f", samples["ratio"])
}
