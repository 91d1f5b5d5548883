// Sluice is an IRC bouncer with IRCv3 metadata. Run "sluice help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // for --tz on a machine without zone files

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/printable"
	"example.com/sluice/internal/serve"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "sluice:", printable.Escape(strings.Join(strings.Fields(err.Error()), " ")))
		os.Exit(1)
	}
}

// buildCommands are added by build tags.
var buildCommands []*cobra.Command

// An app holds the flags that every command shares.
type app struct {
	dataDir string
	// bot is set if the command was given to the service bot, and so runs in the bouncer.
	bot *admin.Env
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:           "sluice",
		Short:         "An IRC bouncer with display names and avatars",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.dataDir, "data", serve.DefaultDataDir(), "the data `FOLDER`")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(a.sharedCommands()...)
	root.AddCommand(a.serveCommand(), a.tuiCommand(), a.demoCommand(), replayCommand(),
		a.searchCommand(), a.exportCommand(), a.importCommand(), a.backupCommand(), a.restoreCommand(), a.compactCommand())
	root.AddCommand(buildCommands...)
	return root
}

// sharedCommands returns those that the service bot has too.
func (a *app) sharedCommands() []*cobra.Command {
	return []*cobra.Command{
		a.statusCommand(), a.userCommand(), a.networkCommand(), a.channelCommand(), a.noticesCommand(), a.queueCommand(), a.profileCommand(),
	}
}

// leaf returns a command that executes what build makes of its arguments.
func (a *app) leaf(use, short string, check cobra.PositionalArgs, build func(args []string) admin.Command) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: arguments(check),
		RunE: func(cmd *cobra.Command, args []string) error { return a.execute(cmd, build(args)) },
	}
}

// optional returns an argument, or "" if it was left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// execute runs an administrative command, whether or not serve is running.
func (a *app) execute(cmd *cobra.Command, c admin.Command) error {
	if a.bot != nil {
		return c.Run(cmd.Context(), *a.bot)
	}
	return a.session(cmd, func(s *admin.Session) error { return s.Run(cmd.Context(), c, cmd.OutOrStdout()) })
}

func (a *app) session(cmd *cobra.Command, use func(*admin.Session) error) error {
	s, err := admin.Connect(cmd.Context(), a.dataDir)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// group returns a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// arguments adds the remedy to a check of a command's arguments.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see '%s --help'", err, strings.TrimPrefix(cmd.CommandPath(), botName+" "))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "dev"
}
