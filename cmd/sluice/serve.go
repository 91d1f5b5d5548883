package main

import (
	"os"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/serve"
)

const configUsage = "read settings from this TOML `FILE` (default: sluice/config.toml in the XDG config folder)"

func (a *app) bouncerOptions() serve.Options {
	return serve.Options{DataDir: a.dataDir, Version: version(), Bot: runBot}
}

func (a *app) serveCommand() *cobra.Command {
	var configPath string
	flagged := serve.DefaultConfig()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the bouncer",
		Long:  "Run the bouncer until it is interrupted. The first run makes the data folder and a user.",
		Args:  arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := serve.LoadConfig(configPath)
			if err != nil {
				return err
			}
			config := serve.Override(file.Serve, flagged, cmd.Flags().Changed)
			opts := a.bouncerOptions()
			opts.Config, opts.Out, opts.Interactive = config, cmd.OutOrStdout(), isTerminal(os.Stdout)
			if opts.Log, err = config.Logger(cmd.ErrOrStderr()); err != nil {
				return err
			}
			return serve.Run(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&configPath, "config", "", configUsage)
	flags.StringArrayVar(&flagged.Listen, "listen", flagged.Listen, "accept clients at this irc, ircs, ws, wss or unix `URL`; may be repeated")
	flags.StringVar(&flagged.TLSCert, "tls-cert", "", "the certificate for ircs and wss, as a PEM `FILE` that is read again when it changes")
	flags.StringVar(&flagged.TLSKey, "tls-key", "", "the PEM `FILE` of its key (default: the same file)")
	flags.StringArrayVar(&flagged.Origins, "origin", nil, "let pages of this `HOST` open a WebSocket; may be repeated, and hold *")
	flags.BoolVar(&flagged.AllowPlaintext, "allow-plaintext", false, "allow irc:// and ws:// on an address other than loopback")
	flags.StringVar((*string)(&flagged.DialInterval), "dial-interval", string(flagged.DialInterval), "the `TIME` between connections to one IRC server's host, for all users together; 0 for none")
	flags.StringVar(&flagged.Metrics, "metrics", "", "serve Prometheus metrics and pprof at this loopback `HOST:PORT`")
	flags.StringVar(&flagged.LogFormat, "log-format", flagged.LogFormat, "the log's `FORMAT`: text or json")
	flags.StringVar(&flagged.LogLevel, "log-level", flagged.LogLevel, "the least `LEVEL` that is logged: debug, info, warn or error")
	return cmd
}
