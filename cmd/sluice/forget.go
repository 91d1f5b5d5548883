package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer"
	"example.com/sluice/internal/report"
)

func (a *app) forgetCommand() *cobra.Command {
	var c admin.Forget
	cmd := command(help{
		use: "forget BUFFER", short: "Delete the history of a channel or private conversation",
		long:    "Says how many lines that is, and asks. Notices that quote them go too. Clients and backups keep their own copies.",
		example: "sluice forget bo\nsluice forget '#go' --network libera --since 2026-01-01 --until 2026-02-01",
	}, func(cmd *cobra.Command, args []string) error {
		c.Buffer = args[0]
		if cmd.Flags().Changed("until") && c.Until.IsZero() { // the command would take it for no bound
			return errors.New("there is no history before that --until")
		}
		count, err := runOnce(a, cmd, c)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), report.ForgetPlan(count))
		if count.Lines == 0 {
			return nil
		}
		c.User, c.Network, c.Through = count.User, count.Network, count.Through
		return runIfConfirmed(a, cmd, c, report.Forgotten)
	})
	flags := cmd.Flags()
	flags.StringVar(&c.User, "user", "", "the `USER` whose history to delete, if there are several")
	flags.StringVar(&c.Network, "network", "", "the `NETWORK` of the buffer, if the user has several")
	rangeFlags(cmd, &c.Selection)
	return withYes(cmd)
}

func (a *app) importsCommand() *cobra.Command {
	cmd := listing(a, help{use: "imports", short: "List the imports that can be undone", example: "sluice imports"}, importer.List{}, report.Imports)
	cmd.AddCommand(withYes(command(help{
		use: "undo ID", short: "Remove what an import added",
		long:    "Says what that is, and asks. A network that has received messages since, or has history\nfrom another import, is kept, and so is its user.",
		example: "sluice imports undo k3x7q2ab",
	}, func(cmd *cobra.Command, args []string) error {
		plan, err := runOnce(a, cmd, importer.Undo{ID: args[0], DryRun: true})
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), report.UndoPlan(plan))
		return runIfConfirmed(a, cmd, importer.Undo{ID: args[0]}, report.Undone)
	})))
	return cmd
}

// runOnce runs c, and releases the data folder so that it is not held during a question.
func runOnce[R any](a *app, cmd *cobra.Command, c admin.Command[R]) (result R, err error) {
	err = a.withRunner(cmd, func(r *admin.Runner) (err error) {
		result, err = admin.Run(cmd.Context(), r, c)
		return err
	})
	return result, err
}

func withYes(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("yes", false, "delete without asking; needed if standard input is not a terminal")
	return cmd
}

// runIfConfirmed asks whether to run c, unless cmd was given the flag of [withYes], and prints its result.
func runIfConfirmed[R any](a *app, cmd *cobra.Command, c admin.Command[R], text func(R) string) error {
	if yes, _ := cmd.Flags().GetBool("yes"); !yes {
		if err := confirmDeletion(cmd); err != nil {
			return err
		}
	}
	result, err := runOnce(a, cmd, c)
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text(result))
	}
	return err
}

func confirmDeletion(cmd *cobra.Command) error {
	if !isTerminal(os.Stdin) {
		return errors.New("nothing was deleted, because there is no terminal to ask on; add --yes")
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Delete? [y/N] ")
	return withInput("-", func(in io.Reader) error {
		answer, _ := bufio.NewReader(in).ReadString('\n') // the end of input is no
		if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
			return errors.New("nothing was deleted")
		}
		return nil
	})
}
