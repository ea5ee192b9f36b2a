//go:build linux

package soak

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/test/internal/proctree"
)

const (
	contexts = 20
	// A round gives each context one run of this many clicks, between loading the page and asserting the count.
	clicks = 48
	rounds = 10
	// warmRounds come first, and fill the caches.
	warmRounds = 1
)

const page = `<!doctype html><title>Counter</title><p id=count>Count 0</p>
<button onclick="fetch('/add', {method: 'POST'}).then(() => count.textContent = 'Count ' + ++window.n)">Add</button><script>n = 0</script>`

const flows = `
flow "count" {
  input "url" { type = string }
  input "clicks" { type = list(number) }
  step "browser.open" "page" { url = input.url }
  step "flow.add" "each" {
    for_each = input.clicks
    ref      = step.page.controls[0].ref
  }
  step "browser.assert_text" "counted" { text = "Count ${length(input.clicks)}" }
}
flow "add" {
  input "ref" { type = string }
  step "browser.click" "add" { ref = input.ref }
}`

func TestMain(m *testing.M) {
	engine.ServeRole()
	m.Run()
}

type usage struct{ heap, goroutines, descriptors, processes, browser int }

func measure() (u usage) {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/proc/self/fd")
	u = usage{heap: int(memory.HeapAlloc), goroutines: runtime.NumGoroutine(), descriptors: len(open)}
	for _, p := range proctree.Descendants() {
		u.processes++
		u.browser += p.Memory()
	}
	return u
}

func (u usage) String() string {
	return fmt.Sprintf("heap %d KiB, %d goroutines, %d descriptors; browser %d MiB in %d processes", u.heap>>10, u.goroutines, u.descriptors, u.browser>>20, u.processes)
}

// Half of the contexts last throughout, and half are made anew for each run, so that a leak of either kind shows.
func TestSoak(t *testing.T) {
	if os.Getenv("ENGINE_TEST_SOAK") == "" {
		t.Skip("run make test-soak")
	}
	var added atomic.Int64
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			added.Add(1)
		} else {
			fmt.Fprint(w, page)
		}
	}))
	site.Config.SetKeepAlivesEnabled(false) // or the site's connections would count as the engine's
	site.Start()
	defer site.Close()
	project, err := engine.Open(t.Context(), modeltest.WriteFiles(t, t.TempDir(), map[string]string{"flows/count.hcl": flows}), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer project.Close()

	count := func(session *engine.Session, clicks int) {
		result, err := session.Run(t.Context(), "count", engine.Inputs{"url": site.URL, "clicks": make([]int, clicks)})
		if err != nil || result.Status != "ok" {
			t.Errorf("%v: %+v", err, result)
		}
	}
	sessions := make([]*engine.Session, contexts)
	renew := func(i int) {
		if sessions[i] != nil {
			sessions[i].Close()
		}
		if sessions[i], err = project.NewSession(fmt.Sprint("soak", i)); err != nil {
			t.Fatal(err)
		}
	}
	renew(0)
	count(sessions[0], 0)
	one := measure()
	t.Log("one context:", one)

	var samples []usage
	for round := range warmRounds + rounds {
		started := time.Now()
		var running sync.WaitGroup
		for i := range sessions {
			if sessions[i] == nil || i%2 == 1 {
				renew(i)
			}
			running.Go(func() { count(sessions[i], clicks) })
		}
		if running.Wait(); t.Failed() {
			return
		}
		samples = append(samples, measure())
		t.Logf("%5d steps, %.1f s: %s", (round+1)*contexts*(clicks+2), time.Since(started).Seconds(), samples[round])
	}
	t.Logf("each further context: %d MiB of the browser's", (samples[warmRounds-1].browser-one.browser)/(contexts-1)>>20)
	if want := (warmRounds + rounds) * contexts * clicks; added.Load() != int64(want) {
		t.Errorf("the site saw %d clicks, want %d", added.Load(), want)
	}

	// A sample can catch something that is about to end, so the lower of the last two counts.
	first, last, before := samples[warmRounds-1], samples[len(samples)-1], samples[len(samples)-2]
	const heapNoise = 256 << 10 // 26 bytes a step
	if min(last.heap, before.heap) > first.heap+heapNoise || min(last.goroutines, before.goroutines) > first.goroutines || min(last.descriptors, before.descriptors) > first.descriptors {
		t.Errorf("it grew from %s to %s", first, last)
	}
}
