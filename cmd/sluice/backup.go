package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy all data into one file, even while serving",
		Long:  "Copy all users, networks and history into a new FILE, or to standard output if that is -. It holds the networks' passwords.",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" {
				return a.execute(cmd, admin.Backup{})
			}
			err := a.session(cmd, func(s *admin.Session) error {
				return storage.WriteFile(args[0], func(f *os.File) error { return s.Run(cmd.Context(), admin.Backup{}, f) })
			})
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", args[0])
			}
			return err
		},
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE", Short: "Make a new data folder from a backup", Args: arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := withInput(args[0], func(backup io.Reader) error { return storage.Restore(a.dataDir, backup) })
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Restored into %s.\n", a.dataDir)
			}
			return err
		},
	}
}

func (a *app) compactCommand() *cobra.Command {
	return a.leaf("compact", "Give the space of deleted history back", cobra.NoArgs, func([]string) admin.Command { return admin.Compact{} })
}
