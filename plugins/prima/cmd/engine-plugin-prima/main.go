// Command engine-plugin-prima is Prima as a binary of its own.
package main

import (
	"github.com/engine/engine/plugins/prima"
	"github.com/engine/engine/plugins/sdk"
)

func main() { sdk.Serve(prima.Plugin()) }
