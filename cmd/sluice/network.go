package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) networkCommand() *cobra.Command {
	var (
		add        admin.AddNetwork
		set        admin.SetNetwork
		list       admin.ListNetworks
		show       admin.ShowNetwork
		cert       admin.NetworkCertificate
		reconnect  admin.ReconnectNetwork
		disconnect admin.DisconnectNetwork
		rename     admin.RenameNetwork
		remove     admin.RemoveNetwork
	)
	certCommand := listing(a, help{
		use: "cert NAME", short: "Show the fingerprints of a network's client certificate, creating one if needed",
		long: "Register a fingerprint with NickServ to log in without a password (CertFP).", example: "sluice network cert libera",
	}, &cert, report.Certificate, &cert.Name)
	certCommand.Flags().BoolVar(&cert.Replace, "replace", false, "discard the current certificate and create a new one")

	cmd := group(help{
		use: "network", short: "Add, change and remove IRC networks",
		long: "To chat on a network, log in to Sluice from your IRC client as USER/NETWORK.",
	},
		a.withSettings(action(a, help{
			use: "add NAME URL [URL...]", short: "Add a network and connect to it",
			long:    "NAME is your own name for the network. A URL is ircs://HOST[:PORT] for TLS, irc:// for\nplain text, or wss:// or ws:// for a WebSocket. Further URLs are fallback servers.",
			example: "sluice network add libera ircs://irc.libera.chat --nick bo --join '#go-nuts,#irc'\nsluice network add libera ircs://irc.libera.chat --nick bo --sasl-user bo",
		}, &add, report.NetworkAdded, &add.Name), &add, urlsAsArguments),
		a.withSettings(action(a, help{
			use: "set NAME", short: "Change a network's settings, and reconnect if they require it",
			long:    "Only the settings that you give change. --flag=false turns a switch off, and --flag '' clears a value.",
			example: "sluice network set libera --nick bo2 --keep 90d",
		}, &set, report.NetworkSet, &set.Name), (*admin.AddNetwork)(&set), urlsAsFlags),
		listing(a, help{use: "list", short: "List the networks and whether each is connected", example: "sluice network list"}, &list, report.Networks),
		listing(a, help{
			use: "show NAME", short: "Show a network's settings, except for passwords and keys", example: "sluice network show libera",
		}, &show, report.NetworkSettings, &show.Name),
		certCommand,
		action(a, help{
			use: "reconnect NAME", short: "Reconnect to a network now, or undo 'network disconnect'", example: "sluice network reconnect libera",
		}, &reconnect, report.Reconnecting, &reconnect.Name),
		action(a, help{
			use: "disconnect NAME", short: "Quit a network and stay off it until 'network reconnect'",
			long: "Your clients stay attached and can still read its history.", example: "sluice network disconnect libera",
		}, &disconnect, report.Disconnected, &disconnect.Name),
		action(a, help{
			use: "rename OLD NEW", short: "Rename a network, keeping its settings and history",
			long: "Your IRC clients must then log in as USER/NEW.", example: "sluice network rename oftc debian",
		}, &rename, report.NetworkRenamed, &rename.Name, &rename.To),
		action(a, help{
			use: "remove NAME", short: "Delete a network with all its history", example: "sluice network remove libera",
		}, &remove, report.NetworkRemoved, &remove.Name))
	sharedFlag(cmd, "user", userUsage, &add.User, &set.User, &list.User, &show.User, &cert.User, &reconnect.User, &disconnect.User, &rename.User, &remove.User)
	return cmd
}
