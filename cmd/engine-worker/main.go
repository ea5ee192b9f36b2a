// Command engine-worker runs test plans and batches over a fleet of machines, through Temporal.
package main

import (
	"github.com/engine/engine/internal/cli"
	"github.com/engine/engine/internal/fleet"
)

func main() { cli.WorkerMain(fleet.Dial) }
