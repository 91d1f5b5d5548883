package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
	"example.com/sluice/storage"
)

func (a *app) backupCommand() *cobra.Command {
	var c admin.Backup
	cmd := command(help{
		use: "backup FILE", short: "Copy all users, networks and history into one file",
		long:    "This is safe while Sluice is running. FILE must not exist yet; - means standard output.\nThe backup contains your IRC passwords, so keep it private.",
		example: "sluice backup sluice.backup\nsluice backup dana.backup --user dana",
	}, func(cmd *cobra.Command, args []string) error {
		return a.withRunner(cmd, func(r *admin.Runner) error {
			copyTo := func(w io.Writer) error {
				return admin.Stream(cmd.Context(), r, c, func(piece []byte) error {
					_, err := w.Write(piece)
					return err
				})
			}
			if args[0] == "-" {
				return copyTo(cmd.OutOrStdout())
			}
			err := storage.WriteFile(args[0], func(f *os.File) error { return copyTo(f) })
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s.\n", args[0])
			}
			return err
		})
	})
	cmd.Flags().StringVar(&c.User, "user", "", "copy only this `USER`, with their history and uploads")
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	var one admin.RestoreUser
	cmd := command(help{
		use: "restore FILE", short: "Create a new data folder from a backup, or add one user from it",
		long:    "Existing data is never overwritten. FILE may be - for standard input.",
		example: "sluice restore sluice.backup --data ~/sluice-restored\nsluice restore dana.backup --user dana",
	}, func(cmd *cobra.Command, args []string) error {
		if one.Name != "" {
			return withInput(args[0], func(backup io.Reader) error { return a.restoreUser(cmd, one, backup) })
		}
		err := withInput(args[0], func(backup io.Reader) error { return storage.Restore(a.dataDir, backup) })
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Restored into %s.\n", a.dataDir)
		found, err := storage.Check(a.dataDir)
		if len(found.Damage) > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "The data was already damaged when the backup was made.\n%s\n", report.Checked(admin.CheckedFrom(found)))
		}
		return err
	})
	cmd.Flags().StringVar(&one.Name, "user", "", "add only this `USER` to the data folder, whether or not serve is running")
	return cmd
}

func (a *app) restoreUser(cmd *cobra.Command, c admin.RestoreUser, backup io.Reader) error {
	return a.withRunner(cmd, func(r *admin.Runner) error {
		restored, err := admin.RunWithInput(cmd.Context(), r, c, backup)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), report.UserRestored(restored))
		}
		return err
	})
}

func (a *app) compactCommand() *cobra.Command {
	return action(a, help{
		use: "compact", short: "Shrink the database to free the disk space of deleted history",
		long: "History older than a network's --keep setting is deleted first.", example: "sluice compact",
	}, admin.Compact{}, report.Compacted)
}
