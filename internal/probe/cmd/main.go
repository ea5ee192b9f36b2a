// Command cmd is the test plugin as a binary of its own.
package main

import "github.com/engine/engine/internal/probe"

func main() { probe.Main() }
