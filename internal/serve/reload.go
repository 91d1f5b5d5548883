package serve

import (
	"io"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
	"example.com/sluice/storage"
)

// A Reloader gives a running bouncer new settings.
type Reloader struct {
	Requests <-chan os.Signal
	// Load reads the settings again and calls use with them. It returns its own error or that of use.
	Load func(use func(Config) error) error
}

// startupKeys are the settings that a reload cannot change.
var startupKeys = []string{
	"acme", "acme-email", "acme-http", "acme-directory", "public-url", "web-client", "web-client-listen",
	"identd", "source-prefix", "metrics", "log-format",
}

// liveSettings are the others, apart from those of the listeners, once they have been checked.
type liveSettings struct {
	logLevel     slog.Level
	dialInterval time.Duration
	uploads      storage.UploadLimits
	backups      backupSchedule
	userLimits   storage.Limits
	authCommand  *accounts.AuthCommand
	openID       *accounts.OpenID
}

func parseLiveSettings(opts Options) (s liveSettings, err error) {
	if s.logLevel, err = opts.logLevel(); err != nil {
		return s, err
	}
	if s.dialInterval, err = opts.dialInterval(); err != nil {
		return s, err
	}
	if s.uploads, err = opts.uploadLimits(); err != nil {
		return s, err
	}
	if s.backups, err = opts.backupSchedule(); err != nil {
		return s, err
	}
	if s.userLimits, err = opts.userLimits(); err != nil {
		return s, err
	}
	if s.openID, err = opts.openID(); err != nil {
		return s, err
	}
	if opts.AuthCommand != "" {
		s.authCommand, err = accounts.NewAuthCommand(opts.AuthCommand, opts.AuthCreateUsers, opts.Log)
	}
	return s, config.Invalid(err, "auth-command")
}

func (s liveSettings) apply(b *bouncer.Bouncer, opts Options) {
	if opts.Level != nil {
		opts.Level.Set(s.logLevel)
	}
	b.PaceDials(s.dialInterval)
	b.Accounts.SetAuthCommand(s.authCommand)
	b.Accounts.OpenID.Current.Store(s.openID)
	if s.openID != nil && b.Public.Site == nil {
		opts.Log.Warn("OpenID Connect logs in only to the web pages, which need an http or https listener")
	}
	if err := b.Limits.SetDefaults(s.userLimits); err != nil {
		opts.Log.Warn("cannot save the default limits", "err", err)
	}
	if err := b.Uploads.SetLimits(s.uploads); err != nil {
		opts.Log.Warn("cannot save the limits on uploads", "err", err)
	}
}

// reload applies all of c or, after an error, none of it.
func (in *instance) reload(c Config) error {
	l, opts := in.listeners, in.opts
	opts.Config = c
	waiting := keepKeys(&opts.Config, in.opts.Config, startupKeys)
	live, err := parseLiveSettings(opts)
	if err != nil {
		return err
	}
	// The format waits for the next start, which a wrong one would stop.
	if _, err := c.Logger(io.Discard, opts.Level); err != nil {
		return err
	}
	if _, err := l.update(c, opts.Log); err != nil {
		return err
	}
	live.apply(in.bouncer, opts)
	in.opts, in.live = opts, live
	if _, hasPages := l.first("https", "http"); hasPages && l.public == nil {
		waiting = append(waiting, "the web pages")
	}
	var addresses []string
	for _, listener := range l.bound {
		addresses = append(addresses, listener.URL.String())
	}
	opts.Log.Info("reloaded the settings", "listening", strings.Join(addresses, " "))
	if len(waiting) > 0 {
		opts.Log.Warn("some changes take effect only at the next upgrade or start", "settings", strings.Join(waiting, ", "))
	}
	return nil
}

// keepKeys gives next the old settings of some keys, and returns those that differed.
func keepKeys(next *Config, old Config, keys []string) (changed []string) {
	for field, value := range reflect.ValueOf(old).Fields() {
		key, nextValue := field.Tag.Get("toml"), reflect.ValueOf(next).Elem().FieldByIndex(field.Index)
		if slices.Contains(keys, key) && !value.Equal(nextValue) {
			changed = append(changed, key)
			nextValue.Set(value)
		}
	}
	return changed
}
