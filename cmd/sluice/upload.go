package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) uploadCommand() *cobra.Command {
	var add admin.AddUpload
	var list admin.ListUploads
	var remove admin.RemoveUpload
	cmd := group(help{use: "upload", short: "List and remove the files that you have shared"})
	if a.bot == nil { // the bot's caller must not read this machine's files
		cmd = command(help{
			use: "upload FILE", short: "Share a file and print its link, or list and remove uploads",
			long:    "Location data is removed from photos. Anyone who has the link can fetch the file,\nwhile 'sluice serve' runs with an https:// or http:// listener. FILE may be - for standard input.",
			example: "sluice upload photo.jpg\nsluice upload - --name fix.diff",
		}, func(cmd *cobra.Command, args []string) error {
			added, err := a.upload(cmd, add, args[0])
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if added.URL == "" { // a script must not take the explanation for a link
				out = cmd.ErrOrStderr()
			}
			_, err = fmt.Fprintln(out, report.Uploaded(added))
			return err
		})
		cmd.Flags().StringVar(&add.Name, "name", "", "the `NAME` under which others save it (default: the file's)")
	}
	cmd.AddCommand(
		listing(a, help{use: "list", short: "List your uploads, with their links", example: "sluice upload list"}, &list, report.Uploads),
		action(a, help{
			use: "remove LINK", short: "Delete an upload, by its link or its id", example: "sluice upload remove https://irc.example.org/upload/5xk2m7qdhv3wzr6tbn4cyj2fge.jpg",
		}, &remove, report.UploadRemoved, &remove.ID),
		listing(a, help{use: "usage", short: "Show what each user's uploads take up", example: "sluice upload usage"}, admin.UploadUsage{}, report.UploadTotals))
	sharedFlag(cmd, "user", userUsage, &add.User, &list.User, &remove.User)
	return cmd
}

// upload stores the file at path, or standard input if path is -.
func (a *app) upload(cmd *cobra.Command, c admin.AddUpload, path string) (added admin.Upload, err error) {
	if info, err := os.Stat(path); err == nil && path != "-" {
		if info.IsDir() {
			return added, errors.New(path + " is a folder; put it in an archive first")
		}
		if c.Size = info.Size(); c.Name == "" {
			c.Name = filepath.Base(path)
		}
	}
	err = withInput(path, func(input io.Reader) error {
		return a.withRunner(cmd, func(r *admin.Runner) (err error) {
			added, err = admin.RunWithInput(cmd.Context(), r, c, input)
			return err
		})
	})
	return added, err
}
