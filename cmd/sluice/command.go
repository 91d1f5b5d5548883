package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

// help is the text of a command's --help and man page.
type help struct {
	// use also declares the arguments: NAME is required, [NAME] is optional, and NAME... may be repeated.
	use, short, long string
	// example has one command line on each line.
	example string
}

// command returns a command that checks its number of arguments and calls run.
func command(h help, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: h.use, Short: h.short, Long: strings.TrimSpace(h.short + ".\n\n" + h.long), Args: checkArgs, RunE: run}
	if h.example != "" {
		cmd.Example = "  " + strings.ReplaceAll(h.example, "\n", "\n  ")
	}
	cmd.Flags().SortFlags = false
	return cmd
}

// group returns a command that only holds others.
func group(h help, commands ...*cobra.Command) *cobra.Command {
	cmd := command(h, func(cmd *cobra.Command, _ []string) error { return cmd.Help() })
	cmd.AddCommand(commands...)
	return cmd
}

// action returns a command that stores its arguments in fields, runs c, and prints the result as text.
// c must be a pointer for the fields, and any flags bound to it, to take effect.
func action[R any](a *app, h help, c admin.Command[R], text func(R) string, fields ...*string) *cobra.Command {
	return command(h, func(cmd *cobra.Command, args []string) error {
		for i := range min(len(args), len(fields)) {
			*fields[i] = args[i]
		}
		return a.withRunner(cmd, func(r *admin.Runner) error {
			result, err := admin.Run(cmd.Context(), r, c)
			switch out := cmd.OutOrStdout(); {
			case err != nil:
			case wantsJSON(cmd) && a.bot != nil:
				err = report.WrappedJSON(out, result, botLineBytes)
			case wantsJSON(cmd):
				err = report.JSON(out, result)
			default:
				_, err = fmt.Fprintln(out, text(result))
			}
			return err
		})
	})
}

// listing is [action] for a command that lists or shows something, and so takes --json.
func listing[R any](a *app, h help, c admin.Command[R], text func(R) string, fields ...*string) *cobra.Command {
	cmd := action(a, h, c, text, fields...)
	cmd.Flags().Bool("json", false, "print JSON instead of text")
	return cmd
}

func wantsJSON(cmd *cobra.Command) bool {
	on, _ := cmd.Flags().GetBool("json") // false if cmd has no such flag
	return on
}

// withRunner calls use with the bot's runner, or in the shell with one for the data folder.
func (a *app) withRunner(cmd *cobra.Command, use func(*admin.Runner) error) error {
	if a.bot != nil {
		return use(a.bot)
	}
	if slices.Contains(firstCommands, strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")) {
		return admin.WithCreatingRunner(cmd.Context(), a.dataDir, use)
	}
	return admin.WithRunner(cmd.Context(), a.dataDir, use)
}

// firstCommands may make a data folder. To the others, a missing one is a mistyped --data.
var firstCommands = []string{"user add", "import"}

// checkArgs compares the arguments with those in the command's usage line.
func checkArgs(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	required := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name[0] == '[' })
	switch {
	case len(args) < len(required):
		return usageError(cmd, fmt.Errorf("missing %s", strings.Join(required[len(args):], " and ")))
	case len(args) <= len(names) || strings.Contains(cmd.Use, "..."):
		return nil
	case cmd.HasSubCommands():
		return usageError(cmd, fmt.Errorf("unknown command %q", args[0]))
	default:
		// The extra argument is not repeated, since it is often a password.
		return usageError(cmd, fmt.Errorf("too many arguments for '%s'", cmd.Use))
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see '%s --help'", err, strings.TrimPrefix(cmd.CommandPath(), botName+" "))
}

const userUsage = "the Sluice `USER` to act for; if there are several, a change needs it, and reading defaults to the first administrator"

// sharedFlag gives cmd and its subcommands a flag that sets each of fields.
func sharedFlag(cmd *cobra.Command, name, usage string, fields ...*string) {
	cmd.PersistentFlags().Func(name, usage, func(value string) error {
		for _, field := range fields {
			*field = value
		}
		return nil
	})
}

// withScope gives cmd and its subcommands --user and --network, which set each of scopes.
func withScope(cmd *cobra.Command, scopes ...*admin.Scope) *cobra.Command {
	var users, networks []*string
	for _, s := range scopes {
		users, networks = append(users, &s.User), append(networks, &s.Network)
	}
	sharedFlag(cmd, "user", userUsage, users...)
	sharedFlag(cmd, "network", "the `NETWORK` to act on, if the user has several", networks...)
	return cmd
}

// withInput calls use with the file at path, or with standard input if path is -.
func withInput(path string, use func(io.Reader) error) error {
	// A blocked read ignores the context, so let an interrupt end the process.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	if path == "-" {
		return use(os.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
