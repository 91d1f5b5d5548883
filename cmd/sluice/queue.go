package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
)

func (a *app) queueCommand() *cobra.Command {
	var s admin.Scope
	cmd := a.leaf("queue", "Show what waits to be sent", cobra.NoArgs, func([]string) admin.Command { return admin.ListQueue{Scope: s} })
	cmd.AddCommand(a.leaf("clear", "Drop what waits to be sent, such as the rest of a paste", cobra.NoArgs, func([]string) admin.Command {
		return admin.ClearQueue{Scope: s}
	}))
	return scoped(cmd, &s)
}
