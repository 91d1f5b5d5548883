package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/launch"
	"example.com/sluice/internal/serve"
)

func (a *app) tuiCommand() *cobra.Command {
	var configPath string
	var flagged serve.ClientConfig
	password := secret{name: "password", usage: "the password"}
	cmd := &cobra.Command{
		Use:   "tui [URL]",
		Short: "Chat in the terminal",
		Long: "Chat in the terminal: through the local bouncer, or with a URL through a remote Sluice or soju, or straight on an IRC server.\n" +
			"If no local bouncer is running, one runs until you quit.",
		Example: "  sluice tui\n  sluice tui ircs://bouncer.example.org --user bo\n  sluice tui ircs://irc.libera.chat --nick bo",
		Args:    arguments(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := serve.LoadConfig(configPath)
			if err != nil {
				return err
			}
			// The file's login is for the file's URL, and is not offered to another.
			flagged.URL = optional(args, 0)
			if flagged.URL != "" && flagged.URL != file.TUI.URL {
				file.TUI = serve.ClientConfig{Avatars: file.TUI.Avatars}
			}
			config := serve.Override(file.TUI, flagged, cmd.Flags().Changed)
			if config.URL == "" {
				return launch.Local(cmd.Context(), a.bouncerOptions(), config)
			}
			return launch.Remote(cmd.Context(), config, func() (string, error) { return password.read(cmd) })
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&flagged.User, "user", "", "log in as this `USER` of the bouncer, or account of the server")
	password.register(a, cmd)
	flags.StringVar(&flagged.Nick, "nick", "", "your `NICK` on a server (default: the user's name)")
	flags.StringVar(&flagged.TLSPin, "tls-pin", "", "accept only the certificate with this `SHA256`, whoever signed it")
	flags.BoolVar(&flagged.Avatars, "avatars", false, "fetch every avatar, which shows your address to its host")
	flags.StringVar(&configPath, "config", "", configUsage)
	return cmd
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo", Short: "Try the terminal client on a simulated network", Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := launch.Demo(cmd.Context(), a.bouncerOptions())
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "That network was simulated, and its data is gone. For a real one: sluice tui")
			}
			return err
		},
	}
}
