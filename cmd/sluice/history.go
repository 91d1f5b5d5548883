package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer"
	"example.com/sluice/internal/report"
	"example.com/sluice/storage"
)

// historyCommand returns a command that prints the entries of c, with flags that fill in its selection s.
func (a *app) historyCommand(h help, c admin.Streamer[admin.Page], s *admin.Selection) *cobra.Command {
	cmd := command(h, func(cmd *cobra.Command, _ []string) error {
		return a.withRunner(cmd, func(r *admin.Runner) error {
			return admin.Stream(cmd.Context(), r, c, report.History(cmd.OutOrStdout(), wantsJSON(cmd)))
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&s.User, "user", "", "the `USER` whose history to read (default: the first administrator)")
	flags.StringVar(&s.Network, "network", "", "read only this `NETWORK`")
	flags.StringVar(&s.Buffer, "buffer", "", "read only this channel or private conversation, by `NAME`: '#go' or bo")
	rangeFlags(cmd, s)
	flags.Bool("json", false, "print one JSON object per line instead of text")
	return cmd
}

func rangeFlags(cmd *cobra.Command, s *admin.Selection) {
	flags, layouts := cmd.Flags(), []string{time.DateOnly, time.RFC3339Nano}
	flags.TimeVar(&s.Since, "since", time.Time{}, layouts, "start at this `TIME`: 2026-01-02 (UTC) or 2026-01-02T03:04:05+01:00")
	flags.TimeVar(&s.Until, "until", time.Time{}, layouts, "stop before this `TIME`")
}

func (a *app) searchCommand() *cobra.Command {
	var c admin.Search
	cmd := a.historyCommand(help{
		use: "search WORD...", short: "Search your message history",
		long:    "Prints the latest messages that contain every WORD, oldest first. Case is ignored,\nand a WORD also matches part of a longer word.",
		example: "sluice search release notes --buffer '#go-nuts' --from bo --since 2026-01-01",
	}, &c, &c.Selection)
	cmd.PreRun = func(_ *cobra.Command, args []string) { c.Text = strings.Join(args, " ") }
	cmd.Flags().StringVar(&c.From, "from", "", "match only messages sent by this `NICK`")
	cmd.Flags().IntVar(&c.Limit, "limit", 100, "print at most `N` messages")
	return cmd
}

func (a *app) buffersCommand() *cobra.Command {
	var c admin.ListBuffers
	return withScope(listing(a, help{
		use: "buffers", short: "List the channels and conversations that have history", example: "sluice buffers --network libera",
	}, &c, report.Buffers), &c.Scope)
}

func (a *app) exportCommand() *cobra.Command {
	var c admin.Export
	return a.historyCommand(help{
		use: "export", short: "Print your message history as text or JSON Lines",
		long:    "Prints one channel or private conversation after another, each oldest first, with times in UTC.",
		example: "sluice export --network libera > libera.txt\nsluice export --json > all.jsonl",
	}, &c, &c.Selection)
}

func (a *app) importCommand() *cobra.Command {
	var im importer.Import
	var zone string
	cmd := command(help{
		use: "import PATH...", short: "Import ZNC's data folder, a znc.conf, soju's database, or chat logs",
		long:    "A znc.conf adds its users, networks and channels, and ZNC's data folder their logs too.\nsoju's main.db adds its users, networks, channels and history.\nChat logs of ZNC, soju, WeeChat, irssi, HexChat, Textual or The Lounge are added to the\nhistory of a network that you already have. A PATH may be a folder of logs.\nImporting the same files again adds only what is new.",
		example: "sluice import ~/.znc\nsluice import /var/lib/soju/main.db --dry-run\nsluice import ~/irclogs/libera --network libera --tz Europe/Paris",
	}, func(cmd *cobra.Command, args []string) (err error) {
		if im.Zone, err = time.LoadLocation(zone); err != nil {
			return fmt.Errorf("%q is not a time zone; name one such as Europe/Paris or UTC", zone)
		}
		if im.Paths = args; isTerminal(os.Stderr) {
			im.Progress = report.ProgressBar(os.Stderr)
		}
		im.PassOver = report.PassedOver(cmd.ErrOrStderr(), im.Progress != nil)
		into := a
		if im.DryRun && storage.IsAbsent(a.dataDir) { // so that a dry run makes no data folder
			into = new(app)
			if into.dataDir, err = os.MkdirTemp("", "sluice-dry-run"); err != nil {
				return err
			}
			defer os.RemoveAll(into.dataDir)
		}
		return into.withRunner(cmd, func(r *admin.Runner) error {
			result, err := im.Run(cmd.Context(), r)
			err = errors.Join(err, report.Import(result, cmd.OutOrStdout(), cmd.ErrOrStderr()))
			fmt.Fprint(cmd.OutOrStdout(), report.ImportRun(result))
			return err
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&im.User, "user", "", "the `USER` who gets the logs, or a new name for the only user in a znc.conf")
	flags.StringVar(&im.Network, "network", "", "the `NETWORK` that the logs belong to (default: taken from their path)")
	flags.StringVar(&im.Buffer, "buffer", "", "the `NAME` of the channel or nick that the logs belong to (default: taken from their path)")
	flags.StringVar(&zone, "tz", "Local", "the time `ZONE` that the logs were written in, such as Europe/Paris")
	flags.BoolVar(&im.DryRun, "dry-run", false, "show what would go where, and change nothing")
	return cmd
}
