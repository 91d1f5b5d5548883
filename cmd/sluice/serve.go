package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/config"
	"example.com/sluice/internal/launch"
	"example.com/sluice/internal/serve"
)

const configUsage = "read settings from this TOML `FILE` (default: sluice/config.toml in the XDG config folder)"

func (a *app) bouncerOptions() serve.Options {
	return serve.Options{DataDir: a.dataDir, Version: version(), Bot: runBot}
}

// A configFile has a table for each command that has settings.
type configFile struct {
	Serve serve.Config  `toml:"serve"`
	TUI   launch.Config `toml:"tui"`
}

func (a *app) serveCommand() *cobra.Command {
	var configPath string
	flagged := serve.DefaultConfig()
	cmd := command(help{
		use: "serve", short: "Run the bouncer",
		long:    "Connects to your networks and accepts IRC clients until it is interrupted. The first run\ncreates the data folder and a user, and tells you how to log in.\nEach flag but --config and --data can also be set under [serve] in the config file,\nwhich SIGHUP reloads.",
		example: "sluice serve\nsluice serve --listen https://:443 --listen ircs://:6697 --acme irc.example.org\nsluice serve --listen ircs://:6697 --tls-cert fullchain.pem --tls-key privkey.pem",
	}, func(cmd *cobra.Command, _ []string) error {
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		given := cmd.Flags().Changed
		load := func(use func(serve.Config) error) error {
			var settings configFile
			file, err := config.Load(configPath, &settings)
			if err != nil {
				return err
			}
			return file.Locate("serve", use(config.Override(settings.Serve, flagged, given)), given)
		}
		return load(func(c serve.Config) (err error) {
			opts := a.bouncerOptions()
			opts.Config, opts.Out, opts.Interactive = c, cmd.OutOrStdout(), isTerminal(os.Stdout)
			opts.Level, opts.Reloader = new(slog.LevelVar), &serve.Reloader{Requests: hangups, Load: load}
			opts.Standalone = true
			if opts.Log, err = c.Logger(cmd.ErrOrStderr(), opts.Level); err != nil {
				return err
			}
			return serve.Run(cmd.Context(), opts)
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&configPath, "config", "", configUsage)
	flags.StringArrayVar(&flagged.Listen, "listen", flagged.Listen, "accept IRC clients (irc, ircs, ws, wss or unix), or browsers too (http or https), at this `URL`; may be repeated")
	flags.StringVar(&flagged.TLSCert, "tls-cert", "", "the PEM `FILE` with the TLS certificate for ircs, https and wss; reloaded when it changes")
	flags.StringVar(&flagged.TLSKey, "tls-key", "", "the PEM `FILE` with the certificate's key (default: the --tls-cert file)")
	flags.StringVar(&flagged.ACME, "acme", "", "get and renew a certificate for this `DOMAIN` from Let's Encrypt, which accepts its terms; needs port 443 or --acme-http")
	flags.StringVar(&flagged.ACMEEmail, "acme-email", "", "give the certificate authority this `ADDRESS` to write to")
	flags.StringVar(&flagged.ACMEHTTP, "acme-http", "", "answer the certificate authority, and nothing else, by plain HTTP at this `HOST:PORT`, such as :80")
	flags.StringVar(&flagged.ACMEDirectory, "acme-directory", "", "use the certificate authority with this directory `URL`")
	flags.StringVar(&flagged.PublicURL, "public-url", "", "the `URL` at which others reach the pages and uploads (default: the listener's)")
	flags.StringVar(&flagged.WebClient, "web-client", "", "serve the browser client in this `FOLDER`, such as gamja, on a port of its own")
	flags.StringVar(&flagged.WebClientListen, "web-client-listen", "", "serve it at this `URL` (default: the port after that of the pages, or 8443 beside 443)")
	flags.StringArrayVar(&flagged.Origins, "origin", nil, "let web pages from this `HOST` connect by WebSocket, such as *.example.org; may be repeated")
	flags.BoolVar(&flagged.AllowPlaintext, "allow-plaintext", false, "allow listening without TLS on an address other than loopback")
	flags.StringVar((*string)(&flagged.UploadLimit), "upload-limit", string(flagged.UploadLimit), "refuse an upload over this `SIZE`; or unlimited")
	flags.StringVar((*string)(&flagged.UploadQuota), "upload-quota", string(flagged.UploadQuota), "let each user keep uploads of this `SIZE` in all; or unlimited")
	flags.StringVar(&flagged.UploadExpiry, "upload-expiry", "", "delete uploads, except avatars, at this `AGE`, such as 30d (default: keep them)")
	flags.StringVar((*string)(&flagged.UserNetworks), "user-networks", "", "let each user have this `NUMBER` of networks, unless 'user set' says otherwise (default: unlimited)")
	flags.StringVar((*string)(&flagged.UserDevices), "user-devices", "", "let each user have this `NUMBER` of devices (default: unlimited)")
	flags.StringVar((*string)(&flagged.UserHistory), "user-history", "", "stop storing a user's messages when their history has this `SIZE` (default: unlimited)")
	flags.StringArrayVar(&flagged.TrustedProxies, "trusted-proxy", nil, "believe PROXY headers and X-Forwarded-For from this `ADDRESS` or range; may be repeated")
	flags.StringVar(&flagged.AuthCommand, "auth-command", "", "let this `PROGRAM` check the passwords of users who have none in Sluice")
	flags.StringVar(&flagged.OIDCIssuer, "oidc-issuer", "", "let the OpenID Connect provider at this `URL` log outside users in to the web pages")
	flags.StringVar(&flagged.OIDCClientID, "oidc-client-id", "", "the client `ID` that the provider has for Sluice")
	flags.StringVar(&flagged.OIDCSecretFile, "oidc-secret-file", "", "read the client secret from this `FILE` (default: none, for a public client)")
	flags.StringVar(&flagged.OIDCNameClaim, "oidc-name-claim", "", "the `CLAIM` that names the user at their first login (default: preferred_username)")
	flags.BoolVar(&flagged.AuthCreateUsers, "auth-create-users", false, "create a user for anyone whom an outside login accepts")
	flags.StringVar(&flagged.Identd, "identd", "", "tell IRC servers which user each connection is, at this `HOST:PORT`, such as :113")
	flags.StringVar(&flagged.SourcePrefix, "source-prefix", "", "connect from an address for each user out of this `RANGE`, such as 2001:db8:1::/64")
	flags.StringVar(&flagged.BackupDir, "backup-dir", "", "write backups into this `FOLDER`, best on another disk")
	flags.StringVar(&flagged.BackupEvery, "backup-every", flagged.BackupEvery, "write one after this `TIME`, in hours, days or weeks")
	flags.StringVar((*string)(&flagged.BackupKeep), "backup-keep", string(flagged.BackupKeep), "keep this `NUMBER` of them, and delete older ones")
	flags.StringVar((*string)(&flagged.DialInterval), "dial-interval", string(flagged.DialInterval), "wait this `TIME` between connections to the same IRC server, across all users; 0 for no wait")
	flags.StringVar(&flagged.Metrics, "metrics", "", "serve Prometheus metrics and pprof at this loopback `HOST:PORT`")
	flags.StringVar(&flagged.LogFormat, "log-format", flagged.LogFormat, "the log `FORMAT`: text or json")
	flags.StringVar(&flagged.LogLevel, "log-level", flagged.LogLevel, "the lowest `LEVEL` to log: debug, info, warn or error")
	return cmd
}
