// Sluice is an IRC bouncer and terminal client. Run "sluice help" for its commands.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // for --tz on a machine without zone files

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/serve"
	"example.com/sluice/internal/textio"
	"example.com/sluice/internal/upgrade"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		upgrade.FindPredecessor().Refuse(err)
		fmt.Fprintln(os.Stderr, "sluice:", textio.Escape(strings.Join(strings.Fields(err.Error()), " ")))
		os.Exit(1)
	}
}

// buildCommands are added by build tags.
var buildCommands []*cobra.Command

// An app is where the commands of one command line run: on a data folder, or inside the bouncer.
type app struct {
	dataDir string
	// bot is set if the command line was sent to the service bot.
	bot *admin.Runner
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:   "sluice",
		Short: "An IRC bouncer and terminal client with display names and avatars",
		Long: "Sluice is an IRC bouncer and terminal client with display names and avatars.\n\n" +
			"'sluice serve' keeps you connected to IRC and stores your history. Chat through it with\n" +
			"'sluice tui' or any IRC client. Most other commands work whether or not it is running.\n" +
			"From an IRC client, '/msg BouncerServ help' lists those that you can use there.",
		Example:       "  sluice demo\n  sluice serve\n  sluice network add libera ircs://irc.libera.chat --nick bo\n  sluice tui",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.dataDir, "data", serve.DefaultDataDir(), "the `FOLDER` that holds all users, networks and history")
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(a.sharedCommands()...)
	root.AddCommand(a.serveCommand(), a.upgradeCommand(), a.tuiCommand(), a.demoCommand(), replayCommand(),
		a.sendCommand(), a.watchCommand(), a.buffersCommand(), a.searchCommand(), a.exportCommand(), a.importCommand(), a.importsCommand(), a.forgetCommand(),
		a.backupCommand(), a.restoreCommand(), a.checkCommand(), a.compactCommand())
	root.AddCommand(buildCommands...)
	return root
}

// sharedCommands returns the commands that both the shell and the service bot have.
func (a *app) sharedCommands() []*cobra.Command {
	return []*cobra.Command{
		a.statusCommand(), a.userCommand(), a.deviceCommand(), a.networkCommand(), a.channelCommand(), a.noticesCommand(), a.queueCommand(), a.profileCommand(),
		a.highlightCommand(), a.ignoreCommand(), a.notifyCommand(),
		a.uploadCommand(),
		a.pushCommand(), a.webhookCommand(),
	}
}
