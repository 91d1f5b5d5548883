package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

// maxSettingFile bounds a certificate file, well above any system's bundle.
const maxSettingFile = 1 << 20

func (a *app) networkCommand() *cobra.Command {
	var user string
	var asJSON, replace bool
	named := func(args []string) admin.NamedNetwork { return admin.NamedNetwork{User: user, Name: args[0]} }
	show := a.leaf("show NAME", "Show a network's settings, without its secrets", cobra.ExactArgs(1), func(args []string) admin.Command {
		return admin.ShowNetwork{NamedNetwork: named(args), JSON: asJSON}
	})
	show.Flags().BoolVar(&asJSON, "json", false, "print JSON in place of a table")
	cert := a.leaf("cert NAME", "Make a client certificate if there is none, and show its fingerprints", cobra.ExactArgs(1), func(args []string) admin.Command {
		return admin.NetworkCertificate{NamedNetwork: named(args), Replace: replace}
	})
	cert.Flags().BoolVar(&replace, "replace", false, "discard the present certificate, and make a new one")

	cmd := group("network", "Manage a user's IRC networks",
		a.networkSettings(&cobra.Command{
			Use: "add NAME URL [URL...]", Short: "Add a network and connect to it", Args: arguments(cobra.MinimumNArgs(2)),
			Example: "  sluice network add libera ircs://irc.libera.chat --nick bo --sasl-user bo --join '#go-nuts,#irc'",
		}, &user, true),
		a.networkSettings(&cobra.Command{
			Use: "set NAME", Short: "Change a network's settings, and reconnect if need be", Args: arguments(cobra.ExactArgs(1)),
		}, &user, false),
		a.leaf("list", "List the networks and their state", cobra.NoArgs, func([]string) admin.Command { return admin.ListNetworks{User: user} }),
		show, cert,
		a.leaf("reconnect NAME", "Connect again at once, also after a disconnect", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.ReconnectNetwork(named(args))
		}),
		a.leaf("disconnect NAME", "Leave a network until reconnect; its history stays readable", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.DisconnectNetwork(named(args))
		}),
		a.leaf("rename OLD NEW", "Rename a network; its devices log in again by the new name", cobra.ExactArgs(2), func(args []string) admin.Command {
			return admin.RenameNetwork{NamedNetwork: named(args), To: args[1]}
		}),
		a.leaf("remove NAME", "Remove a network and all its data", cobra.ExactArgs(1), func(args []string) admin.Command {
			return admin.RemoveNetwork(named(args))
		}))
	cmd.PersistentFlags().StringVar(&user, "user", "", ownerUsage)
	return cmd
}

// networkSettings gives cmd a flag for each setting, and has it add or change a network.
func (a *app) networkSettings(cmd *cobra.Command, user *string, add bool) *cobra.Command {
	flags := cmd.Flags()
	flags.SortFlags = false
	join := flags.String("join", "", "join these `CHANNELS`, each with its key if any: '#a,#b key'")
	secrets := map[string]*secret{}
	for _, s := range admin.Settings {
		switch {
		case s.Kind == admin.Switch:
			flags.Bool(s.Name, false, s.Usage)
		case s.Kind == admin.File && a.bot != nil: // it would read the bouncer's files
		case s.Kind == admin.Secret:
			secrets[s.Name] = &secret{name: s.Name, usage: s.Usage}
			secrets[s.Name].register(a, cmd)
		case s.Name == "url" && add:
		case s.Kind == admin.List:
			flags.StringArray(s.Name, nil, s.Usage)
		default:
			flags.String(s.Name, "", s.Usage)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		values, err := settingValues(cmd, secrets)
		if err != nil {
			return err
		}
		c := admin.AddNetwork{User: *user, Name: args[0], Values: values, Join: *join}
		if !add {
			return a.execute(cmd, admin.SetNetwork(c))
		}
		values["url"] = args[1:]
		return a.execute(cmd, c)
	}
	return cmd
}

// settingValues gathers the settings that were given, from flags, files and standard input.
func settingValues(cmd *cobra.Command, secrets map[string]*secret) (admin.Values, error) {
	values := admin.Values{}
	for _, s := range admin.Settings {
		var value string
		var err error
		switch flag := cmd.Flags().Lookup(s.Name); {
		case s.Kind == admin.Secret && (secrets[s.Name].given(cmd) || needsSecret(s.Name, values, cmd)):
			value, err = secrets[s.Name].read(cmd)
		case flag == nil || !flag.Changed:
			continue
		case s.Kind == admin.List:
			values[s.Name] = flag.Value.(pflag.SliceValue).GetSlice()
			continue
		case s.Kind == admin.File && flag.Value.String() != "":
			value, err = readSettingFile(flag.Value.String())
		default:
			value = flag.Value.String()
		}
		if err != nil {
			return nil, err
		}
		values[s.Name] = []string{value}
	}
	return values, nil
}

// needsSecret reports whether the values so far name a login that needs this secret.
func needsSecret(name string, values admin.Values, cmd *cobra.Command) bool {
	switch name {
	case "sasl-password":
		return values.Get("sasl-user") != "" && !strings.EqualFold(cmd.Flag("sasl-mechanism").Value.String(), "external")
	case "identify-password":
		return values.Get("identify") != ""
	default:
		return false
	}
}

func readSettingFile(path string) (string, error) {
	text, err := textio.ReadFile(path)
	if err == nil && (len(text) == 0 || len(text) > maxSettingFile) {
		err = fmt.Errorf("%s is empty or larger than %d bytes; it should hold certificates in PEM form", path, maxSettingFile)
	}
	return text, err
}
