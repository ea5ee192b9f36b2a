package pluginhost_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/pluginhost"
	"github.com/engine/engine/internal/pluginstore"
)

// installed builds the test plugin as an author would, and gives a host that checks it at each start.
func installed(b *testing.B) func() *pluginhost.Plugin {
	binary := filepath.Join(b.TempDir(), "probe")
	if out, err := exec.Command("go", "build", "-o", binary, "../probe/cmd").CombinedOutput(); err != nil {
		b.Fatal(err, string(out))
	}
	store, _ := pluginstore.Open(filepath.Dir(binary))
	candidate, err := store.Fetch(b.Context(), binary, "", nil)
	if err != nil {
		b.Fatal(err)
	}
	return func() *pluginhost.Plugin {
		return &pluginhost.Plugin{Name: "probe", Command: []string{binary}, Verify: func() error { return candidate.Verify(binary) }}
	}
}

type text struct {
	Text string `json:"text"`
}

func call(b *testing.B, a action.Action, size int) {
	args, _ := json.Marshal(text{strings.Repeat("x", size)})
	if result, err := a.Run(b.Context(), args); err != nil || len(result) != size+2 {
		b.Fatal(err)
	}
}

func BenchmarkPlugin(b *testing.B) {
	host := installed(b)
	b.Run("start", func(b *testing.B) {
		for b.Loop() {
			plugin := host()
			call(b, plugin.Offer(action.Action{Name: "echo"}), 1)
			b.StopTimer()
			plugin.Close()
			b.StartTimer()
		}
	})
	plugin := host()
	defer plugin.Close()
	local := action.Define("echo", "", action.ReadOnly, func(_ context.Context, in text) (string, error) { return in.Text, nil })
	for _, size := range []int{1 << 10, 1 << 20} {
		for i, a := range []action.Action{local, plugin.Offer(local)} {
			b.Run(fmt.Sprint([]string{"in-process", "call"}[i], "/", size), func(b *testing.B) {
				call(b, a, size)
				for b.Loop() {
					call(b, a, size)
				}
			})
		}
	}
}
