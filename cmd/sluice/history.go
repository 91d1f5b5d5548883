package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

// selectionFlags gives cmd the flags that choose a part of history.
func selectionFlags(cmd *cobra.Command, s *admin.Selection) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.User, "user", "", "whose history, if there are several `USER`s")
	flags.StringVar(&s.Network, "network", "", "only this `NETWORK`")
	flags.StringVar(&s.Buffer, "buffer", "", "only this channel or private conversation, by `NAME`")
	layouts := []string{time.DateOnly, time.RFC3339Nano}
	flags.TimeVar(&s.Since, "since", time.Time{}, layouts, "only from this `TIME`: a day in UTC, or 2026-01-02T03:04:05+01:00")
	flags.TimeVar(&s.Until, "until", time.Time{}, layouts, "only before this `TIME`")
	flags.BoolVar(&s.JSON, "json", false, "print JSON Lines in place of text")
}

func (a *app) searchCommand() *cobra.Command {
	var c admin.Search
	cmd := a.leaf("search WORD...", "Search history", cobra.MinimumNArgs(1), func(args []string) admin.Command {
		c.Text = strings.Join(args, " ")
		return c
	})
	cmd.Long = "Print the latest messages that hold every WORD, in any letter case, whole or as part of a longer word."
	selectionFlags(cmd, &c.Selection)
	cmd.Flags().StringVar(&c.From, "from", "", "only what this `NICK` said")
	cmd.Flags().IntVar(&c.Limit, "limit", 100, "print at most `N` messages")
	return cmd
}

func (a *app) exportCommand() *cobra.Command {
	var c admin.Export
	cmd := a.leaf("export", "Print history as text or JSON Lines", cobra.NoArgs, func([]string) admin.Command { return c })
	selectionFlags(cmd, &c.Selection)
	return cmd
}

func (a *app) importCommand() *cobra.Command {
	var im admin.Import
	var zone string
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Take in a znc.conf, or chat logs of ZNC, soju, WeeChat or irssi",
		Long: "Take users, networks and channels from a znc.conf, and put chat logs of ZNC, soju, WeeChat or irssi into history.\n" +
			"A PATH may be a folder. Importing again adds only what is new.",
		Args: arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if im.Zone, err = time.LoadLocation(zone); err != nil {
				return fmt.Errorf("%q is not a time zone; name one such as Europe/Paris or UTC", zone)
			}
			im.Paths, im.Progress = args, progressBar(os.Stderr)
			return a.session(cmd, func(s *admin.Session) error { return im.Run(cmd.Context(), s, cmd.OutOrStdout(), cmd.ErrOrStderr()) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&im.User, "user", "", "whose history, if there are several `USER`s")
	flags.StringVar(&im.Network, "network", "", "the `NETWORK` that the logs are of (default: by their path)")
	flags.StringVar(&im.Buffer, "buffer", "", "the `NAME` of the channel or person (default: by their path)")
	flags.StringVar(&zone, "tz", "Local", "the time `ZONE` in which the logs were written")
	return cmd
}
