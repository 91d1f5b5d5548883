package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/config"
	"example.com/sluice/internal/launch"
)

func (a *app) tuiCommand() *cobra.Command {
	var configPath string
	var flagged launch.Config
	password := secret{name: "password", usage: "the password"}
	cmd := command(help{
		use: "tui [URL]", short: "Chat in the terminal",
		long: "Without a URL, connects to your local bouncer, and starts one until you quit if none is running.\nWith a URL, connects to a remote Sluice or soju, or directly to an IRC server.\n" +
			"Under [tui], the config file takes url, these flags, and layout, name-width, time-format, hide-joins,\n" +
			"theme, nick-colors, alerts and notify-command. [tui.keys], [tui.aliases] and [tui.colors] are tables.",
		example: "sluice tui\nsluice tui ircs://bouncer.example.org --user bo\nsluice tui ircs://irc.libera.chat --nick bo",
	}, func(cmd *cobra.Command, args []string) error {
		settings, err := loadClientConfig(configPath)
		if err != nil {
			return err
		}
		if len(args) > 0 {
			flagged.URL = args[0]
		}
		return launch.Client(cmd.Context(), a.bouncerOptions(), settings, flagged, cmd.Flags().Changed, func() (string, error) { return password.read(cmd) })
	})
	flags := cmd.Flags()
	flags.StringVar(&flagged.User, "user", "", "log in as this bouncer `USER`, or to this account on an IRC server (default on this machine: the first administrator)")
	password.register(a, cmd)
	flags.StringVar(&flagged.Nick, "nick", "", "your `NICK` when connecting directly to an IRC server (default: the user name)")
	flags.StringVar(&flagged.TLSPin, "tls-pin", "", "accept only the server certificate with this `SHA256` fingerprint, even if self-signed")
	flags.BoolVar(&flagged.Avatars, "avatars", false, "download all avatars automatically, which reveals your IP address to the sites that host them")
	flags.StringVar(&configPath, "config", "", configUsage)
	return cmd
}

func loadClientConfig(path string) (launch.Config, error) {
	var settings configFile
	file, err := config.Load(path, &settings)
	if err != nil {
		return launch.Config{}, err
	}
	return settings.TUI, file.Locate("tui", settings.TUI.Validate(), func(string) bool { return false })
}

func (a *app) demoCommand() *cobra.Command {
	var configPath string
	var web bool
	cmd := command(help{
		use: "demo", short: "Try the terminal client or the web pages on a simulated network",
		long: "The demo needs no setup or internet connection, and does not touch your data.", example: "sluice demo\nsluice demo --web",
	}, func(cmd *cobra.Command, _ []string) error {
		settings, err := loadClientConfig(configPath)
		if err == nil && web {
			err = launch.WebDemo(cmd.Context(), a.bouncerOptions(), cmd.OutOrStdout())
		} else if err == nil {
			err = launch.Demo(cmd.Context(), a.bouncerOptions(), settings.Settings)
		}
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "That network was simulated, and its data is gone. For a real one: sluice tui")
		}
		return err
	})
	cmd.Flags().BoolVar(&web, "web", false, "open the web pages instead of the terminal client")
	cmd.Flags().StringVar(&configPath, "config", "", configUsage)
	return cmd
}
