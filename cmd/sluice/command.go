package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/sluice/internal/admin"
)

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

// session calls use with the running bouncer, or else with the data folder opened for that long.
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

const ownerUsage = "the `USER` whose network it is, if there are several"

// scoped gives cmd, and the commands under it, the flags that choose a network.
func scoped(cmd *cobra.Command, s *admin.Scope) *cobra.Command {
	cmd.PersistentFlags().StringVar(&s.User, "user", "", ownerUsage)
	cmd.PersistentFlags().StringVar(&s.Network, "network", "", "the `NETWORK`, if there are several")
	return cmd
}

// withInput calls use with the file at path, or with standard input if that is -.
func withInput(path string, use func(io.Reader) error) error {
	// These commands read until the input ends, so an interrupt must end the process.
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
