// Command engine-plugin-pilot is Pilot as a binary of its own.
package main

import (
	"github.com/engine/engine/plugins/pilot"
	"github.com/engine/engine/plugins/sdk"
)

func main() { sdk.Serve(pilot.Plugin()) }
