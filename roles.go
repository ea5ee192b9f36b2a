package engine

import (
	"fmt"
	"os"
	"sync/atomic"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/background"
	"github.com/engine/engine/plugins/navigator"
	"github.com/engine/engine/plugins/pilot"
	"github.com/engine/engine/plugins/prima"
	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/tester"
)

// roles are the plugins that every program built on this package carries.
var roles = map[string]func() sdk.Plugin{
	"navigator": navigator.Plugin,
	"pilot":     pilot.Plugin,
	"prima":     prima.Plugin,
	"tester":    tester.Plugin,
}

const roleArgument = "__engine_role"

var servesRoles atomic.Bool

func checkServesRoles() error {
	if !servesRoles.Load() {
		return action.Invalid("roles and shared sessions run as new processes of this program: call engine.ServeRole() first in its main function")
	}
	return nil
}

// ServeRole lets the program run the built-in roles and shared sessions. Call it
// first in main, or in TestMain. The engine starts each as a new process of the
// same program; in such a process ServeRole does that work and never returns.
func ServeRole() {
	if len(os.Args) == 3 && os.Args[1] == roleArgument && roles[os.Args[2]] != nil {
		sdk.Serve(roles[os.Args[2]]())
		os.Exit(0)
	}
	if len(os.Args) == 3 && os.Args[1] == background.Argument {
		if err := background.Serve(os.Args[2]); err != nil {
			fmt.Print(err) // to the command that waits for it
			os.Exit(1)
		}
		os.Exit(0)
	}
	servesRoles.Store(true)
}
