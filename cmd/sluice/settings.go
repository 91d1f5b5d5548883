package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

// maxSettingFile limits the size of a certificate file. It is well above that of any system's CA bundle.
const maxSettingFile = 1 << 20

// A urlSource says how a command takes a network's server URLs.
type urlSource bool

const (
	urlsAsArguments urlSource = true
	urlsAsFlags     urlSource = false
)

// withSettings gives cmd a flag for each of [admin.Settings], and makes it fill in c before it runs.
func (a *app) withSettings(cmd *cobra.Command, c *admin.AddNetwork, urls urlSource) *cobra.Command {
	flags := cmd.Flags()
	flags.StringVar(&c.Join, "join", "", "join these `CHANNELS`, with a key after any that needs one: '#a,#b key'")
	var secrets []*secret
	for _, s := range admin.Settings {
		switch {
		case s.Kind == admin.Switch:
			flags.Bool(s.Name, false, s.Usage)
		case s.Kind == admin.File && a.bot != nil: // it would let a user read the bouncer's files
		case s.Kind == admin.Secret:
			password := &secret{name: s.Name, usage: s.Usage}
			password.register(a, cmd)
			secrets = append(secrets, password)
		case s.Name == "url" && urls == urlsAsArguments:
		case s.Kind == admin.List:
			flags.StringArray(s.Name, nil, s.Usage)
		default:
			flags.String(s.Name, "", s.Usage)
		}
	}
	cmd.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if c.Values, err = settingFlags(flags); err != nil {
			return err
		}
		if urls == urlsAsArguments {
			c.Values["url"] = args[1:]
		}
		for _, s := range secrets {
			if s.given(cmd) || c.Values.NeedsSecret(s.name) {
				password, err := s.read(cmd)
				if err != nil {
					return err
				}
				c.Values[s.name] = []string{password}
			}
		}
		return nil
	}
	return cmd
}

// settingFlags returns the settings that were given as flags, except for secrets.
func settingFlags(flags *pflag.FlagSet) (admin.Values, error) {
	values := admin.Values{}
	for _, s := range admin.Settings {
		switch flag := flags.Lookup(s.Name); {
		case s.Kind == admin.Secret || !flags.Changed(s.Name):
		case s.Kind == admin.List:
			values[s.Name] = flag.Value.(pflag.SliceValue).GetSlice()
		case s.Kind == admin.File && flag.Value.String() != "":
			text, err := textio.ReadFile(flag.Value.String())
			if err != nil {
				return nil, err
			}
			if len(text) == 0 || len(text) > maxSettingFile {
				return nil, fmt.Errorf("%s is empty or larger than %d bytes; it should hold certificates in PEM form", flag.Value, maxSettingFile)
			}
			values[s.Name] = []string{text}
		default:
			values[s.Name] = []string{flag.Value.String()}
		}
	}
	return values, nil
}
