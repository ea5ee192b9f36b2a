package console

import (
	"cmp"
	"io"
	"strings"

	"github.com/engine/engine"
)

// WritePlugins prints each plugin's binary, and why it is that one.
func WritePlugins(w io.Writer, infos []engine.PluginInfo) {
	for _, info := range infos {
		printf(w, "%s\n  binary: %s\n  why:    %s\n", strings.TrimSpace(info.Name+" "+info.Version), info.Binary, info.Why)
		if info.Problem != "" {
			printf(w, "  PROBLEM: %s\n", info.Problem)
		}
	}
}

// WriteOffer prints what a plugin adds, and what it asks for.
func WriteOffer(w io.Writer, offer engine.Offer) {
	if offer.Model {
		offer.Actions = append(offer.Actions, "a decision model")
	}
	printf(w, "Plugin %s, from %s\n", strings.TrimSpace(offer.Name+" "+offer.Version), offer.Source)
	printf(w, "  offers:       %s\n", cmp.Or(strings.Join(offer.Actions, ", "), "nothing"))
	printf(w, "  asks to call: %s\n", cmp.Or(strings.Join(offer.Calls, ", "), "nothing"))
	if offer.Replaces {
		printf(w, "  replaces the built-in role of its name\n")
	}
	for _, decision := range offer.Off {
		printf(w, "  stays off until you enable it: %s\n", decision)
	}
	printf(w, "  It is not sandboxed: it runs with your rights.\n")
}
