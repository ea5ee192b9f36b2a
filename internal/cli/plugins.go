package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/engine/engine"
	"github.com/engine/engine/internal/console"
)

func (c *cli) pluginsCommand() *cobra.Command {
	cmd := group("plugins", "Write, install and check plugins")
	cmd.AddCommand(c.installCommand(), &cobra.Command{
		Use:   "new NAME [DIR]",
		Short: "Write a plugin's Go module, by default into the folder NAME",
		Args:  needs(1, 2, "name the plugin, as in `engine plugins new audit`"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, filepath.Join(c.dir, args[0]))[1]
			if err := engine.NewPlugin(cmd.Context(), dir, args[0]); err != nil {
				return err
			}
			return c.print(map[string]string{"dir": dir}, exitOK, func() {
				fmt.Fprintf(stdout, "Wrote %s. In that folder, try:\n  go test ./...\n  engine plugins install . -C PROJECT\n", dir)
			})
		},
	}, &cobra.Command{
		Use:   "list",
		Short: "List the plugins, and say which binary stands for each and why",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			plugins, err := engine.OpenPlugins(c.dir)
			if err != nil {
				return err
			}
			infos := plugins.List()
			return c.print(map[string]any{"plugins": infos}, exitOK, func() { console.WritePlugins(stdout, infos) })
		},
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Take a plugin out of engine.hcl and the lock file",
		Args:  needs(1, 1, "name one plugin; `engine plugins list` shows them"),
		RunE: func(cmd *cobra.Command, args []string) error {
			plugins, err := engine.OpenPlugins(c.dir)
			if err == nil {
				err = plugins.Remove(args[0])
			}
			if err != nil {
				return err
			}
			if err := c.withProject(cmd, func(*engine.Project) error { return nil }); err != nil {
				warn("the project is not valid without it; `engine validate` shows where")
			}
			return c.print(map[string]string{"removed": args[0]}, exitOK, func() { fmt.Fprintf(stdout, "Removed %s.\n", args[0]) })
		},
	}, &cobra.Command{
		Use:   "check BINARY",
		Short: "Try a plugin's binary against the protocol",
		Args:  needs(1, 1, "name one binary, as in `engine plugins check ./engine-plugin-audit`"),
		RunE: func(cmd *cobra.Command, args []string) error {
			checks := engine.CheckPlugin(cmd.Context(), args[0])
			return c.print(map[string]any{"checks": checks}, exitCodeOfChecks(checks), func() { console.WriteChecks(stdout, checks) })
		},
	})
	return cmd
}

func (c *cli) installCommand() *cobra.Command {
	var checksums []string
	cmd := &cobra.Command{
		Use:   "install [SOURCE]",
		Short: "Install a plugin, or all that the lock file names",
		Long: `Install a plugin, or all that the lock file names.

SOURCE is a binary, the folder of a Go program, a URL with --checksum, or a Go package.
The name of a declared plugin accepts its binary or source as it is now.
A plugin is not sandboxed: it runs with your rights, and installing runs it once.`,
		Example: `  engine plugins install ./audit
  engine plugins install 'https://example.com/audit-{os}-{arch}' --checksum SHA256 --checksum darwin/arm64=SHA256
  engine plugins install example.com/audit@v1.0.0`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plugins, err := engine.OpenPlugins(c.dir)
			if err != nil {
				return err
			}
			slow := time.AfterFunc(3*time.Second, func() { fmt.Fprintln(os.Stderr, "Fetching and building; a first build can take a minute.") })
			defer slow.Stop()
			installed := []engine.Offer{}
			accept := func(offer engine.Offer) error {
				slow.Stop()
				if !c.json {
					console.WriteOffer(stdout, offer)
				}
				if !c.yes && atTerminal() {
					if agreed, _ := confirmAtTerminal(cmd.Context(), "Install it?"); !agreed {
						return errors.New("nothing was installed")
					}
				}
				installed = append(installed, offer)
				return nil
			}
			switch {
			case len(args) == 1:
				err = plugins.Install(cmd.Context(), args[0], checksums, accept)
			case len(checksums) > 0:
				err = errors.New("--checksum is for one SOURCE; give that too")
			default:
				err = plugins.Restore(cmd.Context(), accept)
			}
			if err != nil {
				return err
			}
			return c.print(map[string]any{"installed": installed}, exitOK, func() {
				fmt.Fprintf(stdout, "Installed %s. Commit engine.hcl and plugins.lock.json.\n", console.Count(len(installed), "plugin"))
			})
		},
	}
	cmd.Flags().StringArrayVar(&checksums, "checksum", nil, "the binary's `SHA256`; with OS/ARCH= before it, that of another platform's")
	cmd.Flags().BoolVar(&c.yes, "yes", false, "do not ask, even at a terminal")
	return cmd
}
