package browser

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/peers"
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

func BenchmarkBesidePeers(b *testing.B) {
	harness := peers.Start(b)
	cases := [][3]string{{"small", harness.Site + "small", "Bump"}, {"medium", harness.Site + "medium", "Bump"}, {"large", harness.Site + "large", "Bump"}}
	if gitea := strings.TrimSuffix(os.Getenv("GITEA_URL"), "/"); gitea != "" {
		cases = append(cases, [3]string{"gitea-field", gitea + "/user/login", "Remember This Device"}, [3]string{"gitea-link", gitea + "/explore/repos", "Explore"})
	}
	for _, c := range cases {
		b.Run(c[0], func(b *testing.B) {
			others := []string{"playwright-lib", "agent-browser"}
			if c[0] == "large" { // agent-browser takes seconds there
				others = others[:1]
			}
			u := newUser(b, shared, nil)
			u.open(c[1])
			harness.Compare(b, c[1], c[2], others, func() { same(b, u.click(c[2]).Changed, "true") })
		})
	}
}
