package serve

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"example.com/sluice/internal/config"
)

// Config holds the settings of serve. Each has a flag of the same name.
type Config struct {
	Listen          []string `toml:"listen"`
	TLSCert         string   `toml:"tls-cert"`
	TLSKey          string   `toml:"tls-key"`
	ACME            string   `toml:"acme"`
	ACMEEmail       string   `toml:"acme-email"`
	ACMEHTTP        string   `toml:"acme-http"`
	ACMEDirectory   string   `toml:"acme-directory"`
	PublicURL       string   `toml:"public-url"`
	WebClient       string   `toml:"web-client"`
	WebClientListen string   `toml:"web-client-listen"`
	Origins         []string `toml:"origin"`
	AllowPlaintext  bool     `toml:"allow-plaintext"`
	UploadLimit     Size     `toml:"upload-limit"`
	UploadQuota     Size     `toml:"upload-quota"`
	UploadExpiry    string   `toml:"upload-expiry"`
	UserNetworks    Count    `toml:"user-networks"`
	UserDevices     Count    `toml:"user-devices"`
	UserHistory     Size     `toml:"user-history"`
	TrustedProxies  []string `toml:"trusted-proxy"`
	AuthCommand     string   `toml:"auth-command"`
	AuthCreateUsers bool     `toml:"auth-create-users"`
	OIDCIssuer      string   `toml:"oidc-issuer"`
	OIDCClientID    string   `toml:"oidc-client-id"`
	OIDCSecretFile  string   `toml:"oidc-secret-file"`
	OIDCNameClaim   string   `toml:"oidc-name-claim"`
	Identd          string   `toml:"identd"`
	SourcePrefix    string   `toml:"source-prefix"`
	BackupDir       string   `toml:"backup-dir"`
	BackupEvery     string   `toml:"backup-every"`
	BackupKeep      Count    `toml:"backup-keep"`
	DialInterval    Interval `toml:"dial-interval"`
	Metrics         string   `toml:"metrics"`
	LogFormat       string   `toml:"log-format"`
	LogLevel        string   `toml:"log-level"`
}

// An Interval is a time such as "2s", or "0". It is text so that zero differs from a setting that is left out.
type Interval string

const defaultDialInterval Interval = "2s"

// UnmarshalText lets a file give 0 without quotes.
func (i *Interval) UnmarshalText(text []byte) error {
	*i = Interval(text)
	return nil
}

func (c *Config) dialInterval() (time.Duration, error) {
	interval, err := time.ParseDuration(string(cmp.Or(c.DialInterval, defaultDialInterval)))
	if err != nil || interval < 0 {
		return 0, config.Invalid(fmt.Errorf("the dial interval is a time with its unit, such as 2s or 500ms, or 0 for none, not %q", c.DialInterval), "dial-interval")
	}
	return interval, nil
}

// DefaultConfig returns the settings that apply unless a file or a flag overrides them.
func DefaultConfig() Config {
	return Config{
		Listen: []string{"irc://127.0.0.1:6667"}, UploadLimit: defaultUploadLimit, UploadQuota: defaultUploadQuota,
		BackupEvery: defaultBackupEvery, BackupKeep: defaultBackupKeep,
		DialInterval: defaultDialInterval, LogFormat: "text", LogLevel: "info",
	}
}

func (c *Config) logLevel() (level slog.Level, _ error) {
	if level.UnmarshalText([]byte(cmp.Or(c.LogLevel, "info"))) != nil {
		return 0, config.Invalid(fmt.Errorf("the log level is debug, info, warn or error, not %q", c.LogLevel), "log-level")
	}
	return level, nil
}

// Logger returns a log in the format that c describes. [Run] sets its level.
func (c *Config) Logger(w io.Writer, level *slog.LevelVar) (*slog.Logger, error) {
	switch options := (&slog.HandlerOptions{Level: level}); c.LogFormat {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	default:
		return nil, config.Invalid(fmt.Errorf("the log format is text or json, not %q", c.LogFormat), "log-format")
	}
}

// DefaultDataDir returns the data folder that is used unless another is named.
func DefaultDataDir() string { return filepath.Join(xdg.DataHome, "sluice") }
