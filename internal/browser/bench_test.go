package browser

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/plugins/sdk/web"
)

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{500, 5000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			u := visit(b, orders(rows))
			for b.Loop() {
				call[web.Page](u, "read", args{})
			}
		})
	}
}

// BenchmarkReadAfterRestyle includes a search of the whole document for floating
// elements, as the first read of a document does.
func BenchmarkReadAfterRestyle(b *testing.B) {
	for _, rows := range []int{500, 5000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			u := visit(b, orders(rows))
			for b.Loop() {
				_, err := u.session.lastView.doc.evaluate(u.ctx, `void document.body.toggleAttribute("data-touched")`)
				same(b, err, "<nil>")
				call[web.Page](u, "read", args{})
			}
		})
	}
}

// BenchmarkLateResults reports the longest time from a result's arrival to the action's return.
func BenchmarkLateResults(b *testing.B) {
	u := visit(b, latePage())
	var worst int64
	for b.Loop() {
		for name := range lateResults {
			arrived, err := strconv.ParseInt(strings.Fields(u.click(name).Page.Text)[1], 10, 64)
			same(b, err, "<nil>")
			worst = max(worst, time.Now().UnixMilli()-arrived)
		}
	}
	b.ReportMetric(float64(worst), "worst-lag-ms")
}

// BenchmarkMemory reports the growth over 1,000 steps, each of which replaces the page's controls.
func BenchmarkMemory(b *testing.B) {
	u := visit(b, `<body><script>n=0;draw=()=>document.body.innerHTML='<button onclick=draw()>Next</button>'+('<p><a href=/>Link '+n++ +'</a>').repeat(10);draw()</script>`)
	heapsAfter := func(steps int) (engine, page float64) {
		for range steps {
			u.click("Next")
		}
		var usage proto.RuntimeGetHeapUsageResult
		target := u.session.lastView.doc.target
		same(b, []error{target.Call(u.ctx, proto.HeapProfilerCollectGarbage{}, nil), target.Call(u.ctx, proto.RuntimeGetHeapUsage{}, &usage)}, "[<nil> <nil>]")
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1024, usage.UsedSize / 1024
	}
	for b.Loop() {
		engine, page := heapsAfter(1000)
		engineLater, pageLater := heapsAfter(1000)
		b.ReportMetric(engineLater-engine, "engine-KB")
		b.ReportMetric(pageLater-page, "page-KB")
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkBesidePeers takes turns with the peers at one step: click, wait, new read.
func BenchmarkBesidePeers(b *testing.B) {
	needs(b, "PEERBENCH")
	node := exec.Command("node", "testdata/peers.mjs")
	node.Stderr = os.Stderr
	commands, _ := node.StdinPipe()
	output, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		b.Fatal(err)
	}
	defer func() { commands.Close(); _ = node.Wait() }()
	replies := json.NewDecoder(output)
	var reply struct {
		Site string
		MS   float64
	}
	ask := func(b *testing.B, command args) float64 {
		if command != nil {
			_ = json.NewEncoder(commands).Encode(command) // a failure shows in the reply
		}
		if err := replies.Decode(&reply); err != nil {
			b.Fatal("the peers stopped: ", err)
		}
		return reply.MS
	}
	ask(b, nil)
	cases := [][3]string{{"small", reply.Site + "small", "Bump"}, {"medium", reply.Site + "medium", "Bump"}, {"large", reply.Site + "large", "Bump"}}
	if gitea := strings.TrimSuffix(os.Getenv("GITEA_URL"), "/"); gitea != "" {
		cases = append(cases, [3]string{"gitea-field", gitea + "/user/login", "Remember This Device"}, [3]string{"gitea-link", gitea + "/explore/repos", "Explore"})
	}
	for _, c := range cases {
		b.Run(c[0], func(b *testing.B) {
			peers := []string{"playwright-lib", "agent-browser"}
			if c[0] == "large" {
				peers = peers[:1]
			}
			u := newUser(b, shared, nil)
			u.open(c[1])
			for _, peer := range peers {
				ask(b, args{"peer": peer, "open": c[1]})
			}
			figures := map[string][]float64{}
			for b.Loop() {
				time.Sleep(60 * time.Millisecond) // lets the last browser finish drawing
				start := time.Now()
				changed := u.click(c[2]).Changed
				ours := time.Since(start).Seconds() * 1000
				same(b, changed, "true")
				figures["engine-ms"] = append(figures["engine-ms"], ours)
				for _, peer := range peers {
					time.Sleep(60 * time.Millisecond)
					theirs := ask(b, args{"peer": peer, "click": c[2]})
					figures[peer+"-ms"] = append(figures[peer+"-ms"], theirs)
					figures["of-"+peer] = append(figures["of-"+peer], ours/theirs)
				}
			}
			for unit, values := range figures {
				b.ReportMetric(median(values), unit)
			}
		})
	}
}
