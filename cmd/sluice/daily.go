package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/engine"
	"example.com/sluice/internal/admin"
)

// scoped gives cmd, and the commands under it, the flags that choose a network.
func scoped(cmd *cobra.Command, s *admin.Scope) *cobra.Command {
	cmd.PersistentFlags().StringVar(&s.User, "user", "", "the `USER` whose network it is, if there are several")
	cmd.PersistentFlags().StringVar(&s.Network, "network", "", "the `NETWORK`, if there are several")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	var c admin.Status
	cmd := a.leaf("status", "Show each network's state, lag, queue and devices", cobra.NoArgs, func([]string) admin.Command { return c })
	cmd.Flags().StringVar(&c.User, "user", "", "show this `USER`'s networks")
	cmd.Flags().BoolVar(&c.JSON, "json", false, "print JSON in place of a table")
	return cmd
}

func (a *app) channelCommand() *cobra.Command {
	var s admin.Scope
	return scoped(group("channel", "Manage the channels that you stay in",
		a.leaf("list", "List the channels", cobra.NoArgs, func([]string) admin.Command { return admin.ListChannels{Scope: s} }),
		a.leaf("join CHANNEL [KEY]", "Join a channel, or show a detached one again", cobra.RangeArgs(1, 2), func(args []string) admin.Command {
			return admin.JoinChannel{Scope: s, Channel: engine.Channel{Name: args[0], Key: optional(args, 1)}}
		}),
		a.leaf("part CHANNEL", "Leave a channel and keep its history", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.PartChannel{Scope: s, Name: args[0]}
		}),
		a.leaf("detach CHANNEL", "Stay in a channel, hidden until you are mentioned", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.DetachChannel{Scope: s, Name: args[0]}
		})), &s)
}

func (a *app) noticesCommand() *cobra.Command {
	var s admin.Scope
	cmd := a.leaf("notices", "List standing faults, and mentions and invites from while you were away", cobra.NoArgs,
		func([]string) admin.Command { return admin.ListNotices{Scope: s} })
	cmd.AddCommand(a.leaf("dismiss ID|all", "Dismiss a notice for good", cobra.ExactArgs(1), func(args []string) admin.Command {
		return admin.DismissNotice{Scope: s, ID: args[0]}
	}))
	return scoped(cmd, &s)
}

func (a *app) queueCommand() *cobra.Command {
	var s admin.Scope
	cmd := a.leaf("queue", "Show what waits to be sent", cobra.NoArgs, func([]string) admin.Command { return admin.ListQueue{Scope: s} })
	cmd.AddCommand(a.leaf("clear", "Drop what waits to be sent, such as the rest of a paste", cobra.NoArgs, func([]string) admin.Command {
		return admin.ClearQueue{Scope: s}
	}))
	return scoped(cmd, &s)
}

func (a *app) profileCommand() *cobra.Command {
	c := admin.Profile{Edits: map[string]string{}}
	cmd := a.leaf("profile", "Show or set your display name and avatar", cobra.NoArgs, func([]string) admin.Command { return c })
	for key, usage := range map[string]string{"display-name": "set your display `NAME`; '' for none", "avatar": "set the `URL` of your avatar; '' for none"} {
		cmd.Flags().Func(key, usage, func(value string) error {
			c.Edits[key] = value
			return nil
		})
	}
	return scoped(cmd, &c.Scope)
}
