package main

import (
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/scripting"
)

func (a *app) sendCommand() *cobra.Command {
	var c admin.Send
	cmd := command(help{
		use: "send TARGET [TEXT...]", short: "Send a message to a channel or a person",
		long:    "Without TEXT, sends each line of standard input. Messages go at the pace that the server allows.\nThe exit code is 0 only once the server has them all. Put -- before text that may begin with a dash.",
		example: "sluice send '#go' The build has passed\nsluice send '#go' --network libera < notes.txt",
	}, func(cmd *cobra.Command, args []string) error {
		c.Target = args[0]
		send := func(input io.Reader) error { return scripting.Send(cmd.Context(), a.dataDir, c, input) }
		if len(args) > 1 {
			return send(strings.NewReader(strings.Join(args[1:], " ")))
		}
		return withInput("-", send)
	})
	cmd.Flags().BoolVar(&c.Notice, "notice", false, "send a NOTICE, which other bots do not answer")
	cmd.Flags().BoolVar(&c.Action, "action", false, "send an action, as /me does")
	cmd.Flags().DurationVar(&c.Wait, "wait", time.Minute, "wait this `TIME` for the network to connect")
	cmd.MarkFlagsMutuallyExclusive("notice", "action")
	return withScope(cmd, &c.Scope)
}

func (a *app) watchCommand() *cobra.Command {
	w := scripting.Watcher{Out: os.Stdout, Log: os.Stderr}
	cmd := command(help{
		use: "watch", short: "Print messages and events as they come",
		long:    "Prints one line for each, from now on, until it is interrupted. With --as, it starts after the\nlast line that was read under that name, so a script that restarts misses nothing.",
		example: "sluice watch --buffer '#go'\nsluice watch --mentions --json --as notifier",
	}, func(cmd *cobra.Command, _ []string) error {
		signal.Ignore(syscall.SIGPIPE) // there is a position to save first
		return w.Run(cmd.Context(), a.dataDir)
	})
	flags := cmd.Flags()
	flags.StringVar(&w.User, "user", "", "the `USER` whose networks to watch (default: the first administrator)")
	flags.StringVar(&w.Network, "network", "", "watch only this `NETWORK`")
	flags.StringVar(&w.Buffer, "buffer", "", "watch only this channel or private conversation, by `NAME`: '#go' or bo")
	flags.BoolVar(&w.Mentions, "mentions", false, "print only highlights and private messages")
	flags.StringVar(&w.As, "as", "", "keep a position as the device of this `NAME`")
	flags.BoolVar(&w.JSON, "json", false, "print one JSON object per line instead of text")
	return cmd
}
