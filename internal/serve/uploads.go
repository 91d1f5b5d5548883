package serve

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"net/http"

	"github.com/dustin/go-humanize"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/config"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

// A Size is a number of bytes, such as "100MiB". It is text so that a mistake can be named.
type Size string

const noLimit Size = "unlimited"

var defaultUploadLimit, defaultUploadQuota = Size(upload.FormatSize(upload.DefaultLimits.Size)), Size(upload.FormatSize(upload.DefaultLimits.Quota))

// UnmarshalText lets a file give a number without quotes.
func (s *Size) UnmarshalText(text []byte) error {
	*s = Size(text)
	return nil
}

// bytes returns 0 for no limit. It refuses "0", which could be meant as that or as its opposite.
func (s Size) bytes(setting string) (int64, error) {
	if s == noLimit {
		return 0, nil
	}
	n, err := humanize.ParseBytes(string(s))
	if err != nil || n == 0 || n > math.MaxInt64 {
		return 0, config.Invalid(fmt.Errorf("%s is a size such as 100MiB or 2GB, or %s, not %q", setting, noLimit, s), setting)
	}
	return int64(n), nil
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
		id, err := b.Authenticate(bouncer.AddressOf(r), login)
		return id.User, err
	}
	upload.Server{Host: b.Uploads, LogIn: logIn, Log: log}.Mount(router)
}
