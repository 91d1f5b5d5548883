//go:build man

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// The Makefile builds with this tag to write the man pages, so that the released binary needs no formatter.
func init() {
	buildCommands = append(buildCommands, &cobra.Command{
		Use: "man FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			root.PersistentFlags().Lookup("data").DefValue = "$XDG_DATA_HOME/sluice"
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Sluice " + root.Version, Manual: "Sluice Manual"}, args[0])
		},
	})
}
