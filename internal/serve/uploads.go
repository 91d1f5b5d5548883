package serve

import (
	"cmp"
	"log/slog"
	"net/http"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

// A Size is a number of bytes, such as "100MiB". It is text so that a mistake can be named.
type Size string

var defaultUploadLimit, defaultUploadQuota = Size(upload.FormatSize(upload.DefaultLimits.Size)), Size(upload.FormatSize(upload.DefaultLimits.Quota))

// UnmarshalText lets a file give a number without quotes.
func (s *Size) UnmarshalText(text []byte) error {
	*s = Size(text)
	return nil
}

// bytes returns 0 for no limit.
func (s Size) bytes(setting string) (int64, error) {
	limit, err := accounts.ParseSize(setting, string(s))
	return max(int64(limit), 0), config.Invalid(err, setting)
}

func (c *Config) uploadLimits() (storage.UploadLimits, error) {
	size, sizeErr := cmp.Or(c.UploadLimit, defaultUploadLimit).bytes("upload-limit")
	quota, quotaErr := cmp.Or(c.UploadQuota, defaultUploadQuota).bytes("upload-quota")
	expiry, err := network.ParseAge(c.UploadExpiry)
	if err != nil {
		err = config.Invalid(err, "upload-expiry")
	}
	return storage.UploadLimits{Size: size, Quota: quota, Expiry: expiry}, cmp.Or(sizeErr, quotaErr, err)
}

// serveUploads takes and serves files on router, at the bouncer's public URL.
func serveUploads(b *bouncer.Bouncer, router *http.ServeMux, log *slog.Logger) {
	b.Uploads.Site = b.Public.Site
	logIn := func(r *http.Request, login accounts.Credentials) (string, error) {
		id, err := b.Accounts.Authenticate(bouncer.AddressOf(r), login)
		if err != nil {
			log.With(b.Accounts.LogAttrs(login.Name)...).Warn("login failed", "peer", bouncer.AddressOf(r), "for", "upload", "err", err)
		}
		return id.User, err
	}
	upload.Server{Host: b.Uploads, LogIn: logIn, Log: log}.Mount(router)
}
