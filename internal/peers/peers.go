// Package peers lets a benchmark take turns with other browser tools at one step: a click, the wait and a new read.
package peers

import (
	_ "embed"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

//go:embed peers.mjs
var script string

// pause lets the last tool's browser finish drawing.
const pause = 60 * time.Millisecond

// Harness drives the peers.
type Harness struct {
	// Site serves the pages small, medium and large, each with a button named Bump.
	Site     string
	commands io.Writer
	replies  *json.Decoder
}

// Start runs the harness that PEERBENCH names, or skips the benchmark.
func Start(b *testing.B) *Harness {
	if os.Getenv("PEERBENCH") == "" {
		b.Skip("needs the peers' harness in PEERBENCH")
	}
	node := exec.Command("node", "--input-type=module", "--eval", script)
	node.Stderr = os.Stderr
	commands, _ := node.StdinPipe()
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		commands.Close()
		_ = node.Wait()
	})
	h := &Harness{commands: commands, replies: json.NewDecoder(output)}
	if err := h.replies.Decode(h); err != nil {
		b.Fatal("the peers did not start: ", err)
	}
	return h
}

func (h *Harness) ask(b *testing.B, command map[string]string) (ms float64) {
	_ = json.NewEncoder(h.commands).Encode(command) // a failure shows in the reply
	var reply struct{ MS float64 }
	if err := h.replies.Decode(&reply); err != nil {
		b.Fatal("the peers stopped: ", err)
	}
	return reply.MS
}

// Compare times our step and each peer's click on a control in turns, and reports medians and round-by-round ratios.
func (h *Harness) Compare(b *testing.B, url, control string, peers []string, step func()) {
	for _, peer := range peers {
		h.ask(b, map[string]string{"peer": peer, "open": url})
	}
	figures := map[string][]float64{}
	for b.Loop() {
		time.Sleep(pause)
		start := time.Now()
		step()
		ours := time.Since(start).Seconds() * 1000
		figures["engine-ms"] = append(figures["engine-ms"], ours)
		for _, peer := range peers {
			time.Sleep(pause)
			theirs := h.ask(b, map[string]string{"peer": peer, "click": control})
			figures[peer+"-ms"] = append(figures[peer+"-ms"], theirs)
			figures["of-"+peer] = append(figures["of-"+peer], ours/theirs)
		}
	}
	for unit, values := range figures {
		b.ReportMetric(slices.Sorted(slices.Values(values))[len(values)/2], unit)
	}
}
