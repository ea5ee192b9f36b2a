// Command findbrowser exits 0 if the engine finds a browser. The Makefile uses it.
package main

import (
	"os"

	"github.com/engine/engine/internal/browser"
)

func main() {
	if _, err := browser.Find(); err != nil {
		os.Exit(1)
	}
}
