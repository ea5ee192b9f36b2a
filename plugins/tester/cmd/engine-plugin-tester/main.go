// Command engine-plugin-tester is Tester as a binary of its own.
package main

import (
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/tester"
)

func main() { sdk.Serve(tester.Plugin()) }
