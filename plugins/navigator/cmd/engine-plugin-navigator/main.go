// Command engine-plugin-navigator is Navigator as a binary of its own.
package main

import (
	"github.com/engine/engine/plugins/navigator"
	"github.com/engine/engine/plugins/sdk"
)

func main() { sdk.Serve(navigator.Plugin()) }
