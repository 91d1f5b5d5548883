package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/sluice/internal/serve"
)

func (a *app) serveCommand() *cobra.Command {
	var configPath string
	var flagged serve.Config
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the bouncer",
		Long:  "Run the bouncer until it is interrupted. The first run makes the data folder and a user.",
		Args:  arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := serve.LoadConfig(configPath)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("listen") || len(config.Listen) == 0 {
				config.Listen = flagged.Listen
			}
			if cmd.Flags().Changed("allow-plaintext") {
				config.AllowPlaintext = flagged.AllowPlaintext
			}
			return serve.Run(cmd.Context(), serve.Options{
				Config: config, DataDir: a.dataDir, Version: version(),
				Out: cmd.OutOrStdout(), Interactive: term.IsTerminal(int(os.Stdout.Fd())),
				Log: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&configPath, "config", "", "read settings from this TOML `FILE` (default: sluice/config.toml in the XDG config folder)")
	flags.StringArrayVar(&flagged.Listen, "listen", []string{serve.DefaultListen}, "accept clients at this `URL`; may be repeated")
	flags.BoolVar(&flagged.AllowPlaintext, "allow-plaintext", false, "allow irc:// on an address other than loopback")
	return cmd
}
