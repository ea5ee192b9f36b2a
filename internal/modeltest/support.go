package modeltest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"
)

// Data reads a file of the public data sets in the folder ENGINE_TESTDATA, or skips the test.
func Data(t testing.TB, name string) []byte {
	t.Helper()
	folder := os.Getenv("ENGINE_TESTDATA")
	if folder == "" {
		t.Skipf("needs %s; set ENGINE_TESTDATA to the folder of the data sets", name)
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Rows decodes a JSON Lines file that Data reads.
func Rows[Row any](t testing.TB, name string) []Row {
	t.Helper()
	var rows []Row
	for line := range bytes.Lines(Data(t, name)) {
		var row Row
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// Span is a finished span with its attributes as text.
type Span struct {
	Name       string
	Attributes map[string]string
}

// RecordSpans installs a global tracer for the rest of the test, which must not
// be parallel. The result lists the spans that have ended.
func RecordSpans(t testing.TB) func() []Span {
	recorder := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(trace.NewTracerProvider(trace.WithSpanProcessor(recorder)))
	t.Cleanup(func() { otel.SetTracerProvider(noop.NewTracerProvider()) })
	return func() (spans []Span) {
		for _, ended := range recorder.Ended() {
			span := Span{Name: ended.Name(), Attributes: map[string]string{}}
			for _, attribute := range ended.Attributes() {
				span.Attributes[string(attribute.Key)] = attribute.Value.String()
			}
			spans = append(spans, span)
		}
		return spans
	}
}
