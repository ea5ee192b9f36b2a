package recording_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/engine/engine/internal/modeltest"
	"github.com/engine/engine/internal/recording"
)

// A recording that passes its check can be compared, made portable, and written without loss.
func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("../../examples/shop/plans/*.recordings/*.yaml")
	if len(samples) == 0 {
		f.Fatal("no seeds")
	}
	for _, sample := range samples {
		f.Add([]byte(modeltest.ReadFile(f, sample)))
	}
	path := filepath.Join(f.TempDir(), "a.yaml")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		r, err := recording.Read(path)
		if err != nil || r.Check(1) != nil && r.Check(2) != nil {
			return
		}
		run := recording.Run{Marker: "qa1marker", Site: "http://site.test"}
		_, _ = r.Rewritten(run.Fill).Portable(run, "") // it may refuse, but not panic
		if err := r.Write(path); err != nil {
			t.Fatal(err)
		}
		if again, err := recording.Read(path); err != nil || !again.Equal(r) || len(recording.Difference(r, again)) > 0 {
			t.Fatalf("%v; it was written as:\n%s", err, modeltest.ReadFile(t, path))
		}
	})
}
