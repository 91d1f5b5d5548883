package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/sluice/internal/admin"
)

const botName = "BouncerServ"

// runBot gives the service bot the command line's own commands, less those that touch files.
func runBot(ctx context.Context, env admin.Env, args []string) error {
	a := &app{bot: &env}
	root := &cobra.Command{Use: botName, SilenceUsage: true, SilenceErrors: true, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true}}
	root.AddCommand(a.sharedCommands()...)
	root.SetFlagErrorFunc(usageError)
	root.SetHelpFunc(botHelp)
	root.SetOut(env.Out)
	root.SetErr(env.Out)
	root.SetArgs(append([]string{}, args...)) // nil would stand for the process's own
	return root.ExecuteContext(ctx)
}

// botHelp is shorter than the command line's, since each line is a message.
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
