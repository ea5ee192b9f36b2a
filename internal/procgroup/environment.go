package procgroup

import (
	"os"
	"slices"
)

// inherited is all that a child gets of the engine's environment unasked. API keys stay behind.
var inherited = []string{"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ", "SYSTEMROOT", "TEMP", "TMP", "GOCOVERDIR"}

// Environment gives the variables for a child: the harmless ones, and those named.
func Environment(more ...string) []string {
	env := []string{} // nil would mean all
	for _, name := range slices.Concat(inherited, more) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
