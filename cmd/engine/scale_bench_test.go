//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
)

const animals = "ant bear cat deer eagle fox goat horse ibis jackal koala lion mouse newt otter puma quail rabbit seal tiger"

// sortingProject has a choice among 20 options, and rows of which one in ten names none.
func sortingProject(b *testing.B, rows int, config string) string {
	names := strings.Fields(animals)
	var table strings.Builder
	table.WriteString("id,text,expected\n")
	for i := range rows {
		if i%10 == 9 {
			fmt.Fprintf(&table, "%d,something else %[1]d,none\n", i)
		} else {
			fmt.Fprintf(&table, "%d,the %s,%[2]s\n", i, names[i*7%len(names)])
		}
	}
	return writeProject(b, map[string]string{"rows.csv": table.String(), "engine.hcl": config, "flows/f.hcl": `
decision "sort" {
  input "text" { type = string }
  state = { text = input.text }
  choice "animal" {
    question = "Which animal does the text name?"
    options  = split(" ", "` + animals + `")
    match    = input.text
  }
  approve { result = answer.animal.value }
  fallback { result = "unknown" }
}`})
}

func benchBatch(b *testing.B, rows int, config string, more ...string) {
	dir := sortingProject(b, rows, config)
	benchCommand(b, append([]string{"run", "decision.sort", "-C", dir, "--inputs", dir + "/rows.csv", "--output", dir + "/out.jsonl"}, more...)...)
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkBatch(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("match/", rows), func(b *testing.B) { benchBatch(b, rows, "") })
	}
	b.Run("match-without-journal/100000", func(b *testing.B) { benchBatch(b, 100_000, "journal { enabled = false }") })

	reply := `{"model":"m","answers":{"animal":{"type":"choice","choice":"ant","probabilities":{"` + strings.ReplaceAll(strings.Replace(animals, " ", `":0.81,"`, 1), " ", `":0.01,"`) + `":0.01}}}}`
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, reply)
	}))
	defer host.Close()
	config := fmt.Sprintf("decision_model \"host\" {\nprovider = \"systemone\"\nurl = %q\nmodel = \"m\"\n}", host.URL)
	for _, parallel := range []string{"1", "8"} {
		b.Run("loopback-parallel-"+parallel+"/20000", func(b *testing.B) { benchBatch(b, 20_000, config, "--decision-model", "host", "--parallel", parallel) })
	}
}

func BenchmarkDecisions(b *testing.B) {
	for _, records := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			dir := sortingProject(b, records, "journal { max_mb = 2000 }")
			if err := exec.Command(realBinary(b), "run", "decision.sort", "-C", dir, "--inputs", dir+"/rows.csv", "--parallel", "4").Run(); err != nil {
				b.Fatal(err)
			}
			if out := benchCommand(b, "decisions", "-C", dir, "--json"); !strings.Contains(out, fmt.Sprintf(`"reached":%d,`, records)) {
				b.Fatal(out)
			}
		})
	}
}

func BenchmarkCases(b *testing.B) {
	for _, command := range []string{"eval", "calibrate"} {
		for _, cases := range []int{2000, 20_000} {
			b.Run(fmt.Sprint(command, "/", cases), func(b *testing.B) {
				dir := sortingProject(b, cases, "")
				benchCommand(b, command, "sort", dir+"/rows.csv", "-C", dir)
			})
		}
	}
}

func BenchmarkTest(b *testing.B) { benchCommand(b, "test", "-C", "../..") }
