//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// BenchmarkScenario runs the same scenarios one at a time, here and on a worker, in turns.
func BenchmarkScenario(b *testing.B) {
	const scenarios = 40
	r := newRig(b, "")
	worker := r.machine(r.withChat(nil))
	r.serve(worker)
	var local, remote time.Duration
	for b.Loop() {
		args := []string{"qa", r.machine(planOf(scenarios, "")) + "/plan.md", "--url", r.site.URL, "--parallel", "1", "-C", worker}
		started := time.Now()
		r.start(exec.Command("engine", args...))(0)
		local, started = local+time.Since(started), time.Now()
		r.submit(worker, 0, args...)
		remote += time.Since(started)
	}
	each := func(d time.Duration) float64 { return d.Seconds() * 1e3 / float64(scenarios*b.N) }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(each(local), "local-ms")
	b.ReportMetric(each(remote), "fleet-ms")
	b.ReportMetric(each(remote-local), "overhead-ms")
}

func BenchmarkRows(b *testing.B) {
	r := newRig(b, "flow \"same\" {\ninput \"id\" { type = string }\nresult = input.id\n}")
	r.serve(r.machine(nil), "--parallel", "8")
	for _, size := range []struct{ rows, chunk int }{{500, 1}, {5000, 50}, {50_000, 50}} {
		b.Run(fmt.Sprintf("chunk-%d/%d", size.chunk, size.rows), func(b *testing.B) {
			home := r.machine(map[string]string{"rows.csv": "id\n" + strings.Repeat("x\n", size.rows)})
			for b.Loop() {
				r.submit(home, 0, "run", "same", "--inputs", "rows.csv", "--output", "out.csv", "--chunk", fmt.Sprint(size.chunk))
			}
			b.ReportMetric(float64(size.rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
