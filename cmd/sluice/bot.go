package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/botcompat"
	"example.com/sluice/internal/network/notices"
)

const (
	botName = "BouncerServ"
	// botLineBytes is the length at which the bouncer cuts a message from the bot.
	botLineBytes = notices.MaxText
)

// runBot runs a command line that was sent to the service bot. One that is not ours may be ZNC's or soju's.
func runBot(ctx context.Context, r *admin.Runner, args []string, out io.Writer) error {
	if isBotCommand(r, args) {
		return runBotCommand(ctx, r, args, out)
	}
	commands, err := botcompat.Translate(args, r.Network())
	if errors.Is(err, botcompat.ErrUnknown) {
		return runBotCommand(ctx, r, args, out) // which suggests one of ours
	}
	for i := 0; err == nil && i < len(commands); i++ {
		err = runBotCommand(ctx, r, commands[i], out)
	}
	return err
}

// isBotCommand reports whether args name one of our commands, or only a group of them.
func isBotCommand(r *admin.Runner, args []string) bool {
	root := newBotRoot(r)
	root.InitDefaultHelpCmd()
	cmd, rest, err := root.Find(args)
	return err == nil && (!cmd.HasSubCommands() || len(rest) == 0 || strings.HasPrefix(rest[0], "-"))
}

func runBotCommand(ctx context.Context, r *admin.Runner, args []string, out io.Writer) error {
	root := newBotRoot(r)
	root.SetOut(out)
	root.SetErr(out)
	root.SetArgs(append([]string{}, args...)) // cobra would replace nil with os.Args
	return root.ExecuteContext(ctx)
}

// newBotRoot returns the bot's commands. They leave out those that use files or a terminal.
func newBotRoot(r *admin.Runner) *cobra.Command {
	a := &app{bot: r}
	root := &cobra.Command{Use: botName, SilenceUsage: true, SilenceErrors: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true}}
	root.AddCommand(a.sharedCommands()...)
	root.SetFlagErrorFunc(usageError)
	root.SetHelpFunc(botHelp)
	return root
}

// botHelp is shorter than the shell's help, because each line is an IRC message.
func botHelp(cmd *cobra.Command, _ []string) {
	out := cmd.OutOrStdout()
	describe := func(c *cobra.Command) {
		fmt.Fprintf(out, "%s: %s\n", strings.TrimPrefix(c.Parent().CommandPath()+" "+c.Use, c.Root().Name()+" "), c.Short)
	}
	if cmd.HasParent() {
		describe(cmd)
	} else {
		fmt.Fprintln(out, "Say 'help COMMAND' for more about one of these.")
	}
	if example, _, _ := strings.Cut(cmd.Example, "\n"); example != "" {
		fmt.Fprintln(out, "Example:", strings.TrimPrefix(example, "  sluice "))
	}
	for _, c := range cmd.Commands() {
		if c.IsAvailableCommand() {
			describe(c)
		}
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if value, usage := pflag.UnquoteUsage(flag); flag.Name != "help" {
				fmt.Fprintf(out, "%s: %s\n", strings.TrimSpace("--"+flag.Name+" "+value), usage)
			}
		})
	}
}
