// Command engine runs flows and their decision points.
package main

import "github.com/engine/engine/internal/cli"

func main() { cli.Main() }
