package systemone_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/systemone"
	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/modeltest"
)

const key = "apikey_sesame"

type script = modeltest.Script[modeltest.DecisionRequest]

var (
	always  = modeltest.Always[modeltest.DecisionRequest]
	billing = gate.Question{ID: "billing", Text: "About billing?"}
	tone    = gate.Question{ID: "tone", Text: "Which tone?", Choice: true, Options: []string{"calm", "frustrated", "angry"}}
)

func decideAt(t *testing.T, url string, d gate.Decision) gate.Outcome {
	provider := systemone.New(systemone.Config{URL: url, Model: "jev", APIKey: key, KeyEnv: "JEV_KEY"})
	return gate.New([]gate.Model{{Name: "jev", Provider: provider}}, nil).Decide(t.Context(), d)
}

func decide(t *testing.T, s script, questions ...gate.Question) gate.Outcome {
	host := modeltest.TypeSafe(modeltest.Account{APIKey: key, Model: "jev"}, s)
	defer host.Close()
	return decideAt(t, host.URL, gate.Decision{Questions: questions})
}

func raw(status int, body string) script { return always(modeltest.Raw(status, body)) }

func TestRecordedProviders(t *testing.T) {
	for name, want := range map[string][2]float64{
		"typesafe": {0.99, 0.91}, "openrouter": {0.99, 0.92}, "decisions-api": {0.99, 0.91},
		"perplexity": {0.9996823641835084, 0.48236485816881347}, "codiv": {0.9999936640514896, 0.9964152018621846},
	} {
		got := decide(t, raw(200, string(modeltest.Data(t, "systemone-wire/providers/"+name+".json"))), billing, tone)
		if got.Err != nil || got.Version == "" || got.Tokens == 0 || got.Answers[1].Probabilities[1] != want[1] || got.Answers[0].Probability != want[0] || got.Answers[1].Index != 1 || got.Answers[1].Probability != want[1] {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := decide(t, raw(200, string(modeltest.Data(t, "systemone-wire/providers/openai-response.json"))), billing, tone); got.Reason != gate.RequestFailed {
		t.Errorf("OpenAI's other dialect: got %+v", got)
	}
}

func TestRecordedExchanges(t *testing.T) {
	pick := func(id string, options ...string) gate.Question {
		return gate.Question{ID: id, Text: "?", Choice: options != nil, Options: options}
	}
	cases := map[string]struct {
		questions []gate.Question
		want      string
	}{
		"test_output_model":                      {[]gate.Question{pick("irreversible"), pick("verdict", "run", "ask", "reject")}, "[{0 0.65 false []} {1 0.74 true [0.12 0.74 0.14]}]"},
		"test_nested_fields_lists_and_optionals": {[]gate.Question{pick("areas.bug"), pick("plan", "enterprise", "free", "none", "pro")}, "[{0 0.57 false []} {3 1 true [0 0 0 1]}]"},
		"test_rubric_output":                     {[]gate.Question{pick("clarity")}, "wrong type"}, // the gate asks for no scores
		"test_http_error":                        {[]gate.Question{pick("response")}, "Cannot authenticate"},
	}
	for _, exchange := range modeltest.Rows[struct {
		Cassette string
		Status   int
		Response json.RawMessage
	}](t, "systemone-wire/exchanges.jsonl") {
		c := cases[exchange.Cassette]
		got := decide(t, raw(exchange.Status, string(exchange.Response)), c.questions...)
		if c.want == "" || !strings.Contains(fmt.Sprint(got.Answers, got.Err), c.want) {
			t.Errorf("%s: got %+v, want %s", exchange.Cassette, got, c.want)
		}
	}
}

func TestReplies(t *testing.T) {
	const good = `{"answers":{"tone":{"type":"choice","choice":"calm","probabilities":{"calm":0.9,"angry":0.11}}}}`
	calm := func(probabilities string) string {
		return `{"answers":{"tone":{"type":"choice","choice":"calm","confidence":1,"probabilities":` + probabilities + `}}}`
	}
	for body, want := range map[string]gate.Reason{
		good:                                      "",
		`{"result":` + good + `,"success":true}`:  "",
		`{"result":{"result":` + good + `}}`:      "",
		`{"answers":{"tone":{"type":"refusal"}}}`: gate.Undecided,
		calm(`{"calm":0.49,"angry":0.5}`):         gate.BelowThreshold,
	} {
		if got := decide(t, raw(200, body), tone); got.Reason != want {
			t.Errorf("%s: got %+v", body, got)
		}
	}
	for _, body := range []string{
		``, `null`, `[]`, `{}`, `<html>`, good[:40], `{"answers":{}}`, `{"answers":{"tone":null}}`, `{"answers":{"tone":{"type":"noul","noul":1}}}`,
		calm(`{}`), calm(`null`), calm(`{"calm":null}`), calm(`{"calm":"0.9"}`), calm(`{"calm":90}`), calm(`{"calm":0,"angry":0}`),
		calm(`{"calm":0.9,"angry":-0.1}`), calm(`{"calm":0.9,"angry":0.9}`), calm(`{"calm":0.2,"angry":0.8}`), calm(`{"calm":0.9,"happy":0.1}`),
		strings.ReplaceAll(good, "calm", "happy"), good + strings.Repeat(" ", modelhttp.MaxReplyBytes),
	} {
		if got := decide(t, raw(200, body), tone); got.Reason != gate.RequestFailed || got.Requests != 1 {
			t.Errorf("%.200s: got %+v", body, got)
		}
	}
	for _, noul := range []string{``, `,"noul":null`, `,"noul":1.5`, `,"noul":true`} {
		if got := decide(t, raw(200, `{"answers":{"billing":{"type":"noul"`+noul+`}}}`), billing); got.Reason != gate.RequestFailed {
			t.Errorf("%s: got %+v", noul, got)
		}
	}
}

func TestFailuresNameTheirRemedyAndHideTheKey(t *testing.T) {
	busy := func(status int) script { return always(modeltest.Raw(status, "").WithHeader("retry-after-ms", "0")) }
	for _, c := range []struct {
		script   script
		says     string
		fault    gate.Fault
		requests int
	}{
		{raw(401, `{"error":"bad key `+key+`"}`), "JEV_KEY", gate.FaultOfSetup, 1},
		{raw(402, `{"detail":{"error_type":"billing_error"}}`), "credit", gate.FaultOfSetup, 1},
		{raw(404, `{"error":"model 'jev' not found"}`), "model's name", gate.FaultOfSetup, 1},
		{raw(400, `{"detail":{"error_type":"api_usage_error","message":"No such thing."}}`), "model's name", gate.FaultOfSetup, 1},
		{always(modeltest.Raw(307, "").WithHeader("Location", "/elsewhere")), "check the url", gate.FaultOfSetup, 1},
		{raw(403, `<html>blocked</html>`), "firewall", gate.FaultOfRequest, 1},
		{raw(400, `{"detail":{"error_type":"max_tokens_exceeded"}}`), "less text", gate.FaultOfRequest, 1},
		{raw(500, `{"error":{"message":"input (774 tokens) is too large to process"}}`), "less text", gate.FaultOfRequest, 1},
		{raw(422, `{"detail":[{"msg":"Field required","input":"private"}]}`), "(Field required)", gate.FaultOfRequest, 1},
		{raw(429, `{"success":false,"errors":[{"code":4006,"message":"daily free allocation used"}]}`), "allowance", gate.FaultOfSetup, 1},
		{raw(400, `{"success":false,"errors":[{"code":7000,"message":"No route for that URI"}]}`), "model's name", gate.FaultOfSetup, 1},
		{raw(403, `{"error":{"type":"customer_verification_required"}}`), "payment card", gate.FaultOfSetup, 1},
		{raw(429, `{"error":{"code":"insufficient_quota","message":"No."}}`), "credit", gate.FaultOfSetup, 1},
		{raw(429, `{"error":{"message":"Request too large for this tier"}}`), "less text", gate.FaultOfRequest, 1},
		{raw(400, `{"error":{"code":null,"message":"This model's maximum context length is 262144"}}`), "less text", gate.FaultOfRequest, 1},
		{raw(200, `{"answers":{"tone":{"type":"choice","choice":"calm","probabilities":{"calm":1}}},"usage":{"truncated":true}}`), "cut the state", gate.FaultOfRequest, 1},
		{always(modeltest.Raw(429, `[{"error":{"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota"}}]`).WithHeader("retry-after-ms", "0")), "rate limit", gate.FaultOfHost, 3},
		{always(modeltest.Raw(429, `{"errors":[{"code":3040,"message":"Capacity"}]}`).WithHeader("retry-after-ms", "0")), "rate limit", gate.FaultOfHost, 3},
		{busy(529), "try later", gate.FaultOfHost, 3},
		{always(modeltest.RateLimited(30 * time.Second)), "rate limit", gate.FaultOfHost, 1},
		{always(modeltest.RateLimited(0).WithHeader("retry-after-ms", "30000")), "rate limit", gate.FaultOfHost, 1},
		{always(modeltest.Raw(503, "").WithHeader("Retry-After", "Fri, 01 Jan 2100 00:00:00 GMT")), "503", gate.FaultOfHost, 1},
		{always(modeltest.Malformed()), "cut off", gate.FaultOfHost, 1},
	} {
		got := decide(t, c.script, tone)
		failure, ok := errors.AsType[*gate.Failure](got.Err)
		if !ok || failure.Fault != c.fault || got.Requests != c.requests || !strings.Contains(failure.Error(), c.says) || strings.Contains(failure.Error(), key) {
			t.Errorf("want %q with fault %d after %d requests, got %+v", c.says, c.fault, c.requests, got)
		}
	}
}

func TestARetryAfterARateLimit(t *testing.T) {
	if got := decide(t, modeltest.InTurn(always(modeltest.RateLimited(0)), modeltest.Pick("angry", 0.9)), tone); !got.Approved || got.Requests != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestHostsThatDoNotAnswer(t *testing.T) {
	host := modeltest.TypeSafe(modeltest.Account{}, always(modeltest.Hang()))
	defer host.Close()
	d := gate.Decision{Questions: []gate.Question{tone}, Timeout: 20 * time.Millisecond}
	if got := decideAt(t, host.URL, d); got.Reason != gate.Timeout {
		t.Errorf("hanging: got %+v", got)
	}
	d.Timeout = 0
	hangUp := modeltest.TypeSafe(modeltest.Account{}, always(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangUp.Close()
	for url, says := range map[string]string{hangUp.URL + "?token=private": "server is running", "no-scheme/v1": "https://"} {
		if got := fmt.Sprint(decideAt(t, url, d).Err); !strings.Contains(got, says) || strings.Contains(got, "private") {
			t.Errorf("%s: got %s", url, got)
		}
	}
}

func TestAwkwardQuestionsAndStatesAreMadeSafe(t *testing.T) {
	labels := []string{"b", "", "b", "undecided", "two\nlines", "B", "10", "2", `"`, "日本", "last"}
	var questions []gate.Question
	for _, id := range []string{`target["a b"]`, `target["a_b"]`, `target["A_b"]`, "目标", "結果", strings.Repeat("x", 200)} {
		questions = append(questions, gate.Question{ID: id, Choice: true, Options: labels})
	}
	host := modeltest.Ollama(modeltest.Account{}, modeltest.Pick("last", 0.9))
	defer host.Close()
	for state, want := range map[string]string{``: `"(no state)"`, `null`: `"(no state)"`, `{}`: `"(no state)"`, `7`: `"7"`, `{"b":"<", "a":1}`: `{"b":"<","a":1}`} {
		got := decideAt(t, host.URL, gate.Decision{State: json.RawMessage(state), Questions: questions})
		if !got.Approved || got.Answers[len(questions)-1].Index != len(labels)-1 {
			t.Fatalf("state %s: got %+v", state, got)
		}
		if sent := host.Requests(); string(sent[len(sent)-1].State) != want {
			t.Errorf("state %s went out as %s", state, sent[len(sent)-1].State)
		}
	}
	safe := regexp.MustCompile(`^[A-Za-z0-9_.-]{1,100}$`)
	for _, q := range host.Requests()[0].Questions {
		if !safe.MatchString(q.ID) || slices.ContainsFunc(q.Options, func(o modeltest.Option) bool { return !safe.MatchString(o.Key) || o.Label == "" }) {
			t.Errorf("unsafe question %+v", q)
		}
	}
}

func TestParallelDecisionsReuseConnections(t *testing.T) {
	const parallel = 16
	var arrived sync.WaitGroup
	host := modeltest.TypeSafe(modeltest.Account{}, func(r modeltest.DecisionRequest) modeltest.Response {
		arrived.Done()
		arrived.Wait() // so that each round needs all its connections at once
		return modeltest.Overconfident()(r)
	})
	defer host.Close()
	for range 5 {
		arrived.Add(parallel)
		var round sync.WaitGroup
		for range parallel {
			round.Go(func() { decideAt(t, host.URL, gate.Decision{Questions: []gate.Question{tone}}) })
		}
		round.Wait()
	}
	if got := host.Connections(); got != parallel {
		t.Errorf("%d connections, want %d", got, parallel)
	}
}

// The server's share of the two cores counts too.
func BenchmarkLoopbackChoiceAmong20(b *testing.B) {
	question := gate.Question{ID: "target", Text: "Which control opens the cart?", Choice: true}
	for i := range 20 {
		question.Options = append(question.Options, fmt.Sprintf("link Product %d (Catalogue)", i))
	}
	host := modeltest.TypeSafe(modeltest.Account{}, modeltest.Overconfident())
	defer host.Close()
	g := gate.New([]gate.Model{{Provider: systemone.New(systemone.Config{URL: host.URL, Model: "jev"})}}, nil)
	d := gate.Decision{State: json.RawMessage(`{"text":"` + strings.Repeat("word ", 200) + `"}`), Questions: []gate.Question{question}}
	b.SetParallelism(4)
	b.RunParallel(func(more *testing.PB) {
		for more.Next() {
			if got := g.Decide(b.Context(), d); !got.Approved {
				b.Errorf("got %+v", got)
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
}
