package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/report"
	"example.com/sluice/internal/serve"
	"example.com/sluice/replay"
)

func replayCommand() *cobra.Command {
	var opts replay.ServeOptions
	var view report.ReplayView
	var address string
	cmd := command(help{
		use: "replay FILE", short: "Replay a log of raw IRC traffic, to see how Sluice handles it",
		long:    "FILE is a capture made with 'sluice network set --capture', another program's raw log,\nor - for standard input. By default this prints a summary of the channels and people in it.",
		example: "sluice replay bug.irclog\nsluice replay bug.irclog --events --sent\nsluice replay bug.irclog --serve 6668 --speed 10",
	}, func(cmd *cobra.Command, args []string) (err error) {
		if cmd.Flags().Changed("speed") && (address == "" || opts.Speed < 0) {
			return usageError(cmd, errors.New("--speed goes with --serve, and cannot be negative"))
		}
		if address != "" {
			err = serve.Replay(cmd.Context(), args[0], address, opts, cmd.OutOrStdout())
		} else {
			err = withInput(args[0], func(log io.Reader) error {
				return report.Replay(log, opts.Options, view, cmd.OutOrStdout(), cmd.ErrOrStderr())
			})
		}
		if _, ok := errors.AsType[*replay.ConnectionError](err); ok {
			return fmt.Errorf("with --connection NAME, %w", err)
		}
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&view.JSON, "json", false, "print the channels and people at the end of the log as JSON")
	flags.BoolVar(&view.Events, "events", false, "print a timeline of the events that Sluice sees")
	flags.BoolVar(&view.Sent, "sent", false, "print a timeline of the lines that Sluice would have sent")
	flags.StringVar((*string)(&opts.Format), "format", "", fmt.Sprintf("the log's `FORMAT`, one of %v (default: detected)", replay.Formats()))
	flags.StringVar(&opts.Connection, "connection", "", "the `NAME` of the connection to play, if the log has several")
	flags.StringVar(&opts.Config.Nick, "nick", "", "your `NICK`, if the log does not show it")
	flags.StringVar(&opts.Config.Charset, "charset", "", "the log's `CHARSET` if it is not UTF-8, such as windows-1252")
	flags.StringVar(&address, "serve", "", "play the log to IRC clients on this loopback `PORT` or address")
	flags.Float64Var(&opts.Speed, "speed", 1, "with --serve, play this many `TIMES` faster than recorded; 0 for no delays")
	for _, other := range []string{"events", "sent", "serve"} {
		cmd.MarkFlagsMutuallyExclusive("json", other)
	}
	return cmd
}
