package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/report"
	"example.com/sluice/replay"
)

func replayCommand() *cobra.Command {
	var opts replay.ServeOptions
	var view report.View
	var address string
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Run a raw IRC log through the engine",
		Long:  "Run a capture or another program's raw log through the engine, and print what it shows. FILE may be - for standard input.",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("speed") && (address == "" || opts.Speed < 0) {
				return usageError(cmd, errors.New("--speed goes with --serve, and cannot be negative"))
			}
			if address != "" {
				err = report.Serve(cmd.Context(), args[0], address, opts, cmd.OutOrStdout())
			} else {
				err = withInput(args[0], func(log io.Reader) error {
					return report.Run(log, opts.Options, view, cmd.OutOrStdout(), cmd.ErrOrStderr())
				})
			}
			if _, ok := errors.AsType[*replay.ConnectionError](err); ok {
				return fmt.Errorf("with --connection NAME, %w", err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&view.JSON, "json", false, "print the final state as JSON")
	flags.BoolVar(&view.Events, "events", false, "print a timeline of the engine's events")
	flags.BoolVar(&view.Sent, "sent", false, "print a timeline of the lines that the engine would have sent")
	flags.StringVar((*string)(&opts.Format), "format", "", fmt.Sprintf("the log's `FORMAT`, one of %v (default: recognised)", replay.Formats()))
	flags.StringVar(&opts.Connection, "connection", "", "the `NAME` of the connection to play, in a log that holds several")
	flags.StringVar(&opts.Config.Nick, "nick", "", "your `NICK`, for a log that never shows it")
	flags.StringVar(&opts.Config.Charset, "charset", "", "the legacy `CHARSET` of the log's text")
	flags.StringVar(&address, "serve", "", "play the log to IRC clients on this loopback `PORT` or address")
	flags.Float64Var(&opts.Speed, "speed", 1, "with --serve, how many `TIMES` faster than recorded; 0 is without waiting")
	for _, other := range []string{"events", "sent", "serve"} {
		cmd.MarkFlagsMutuallyExclusive("json", other)
	}
	return cmd
}
