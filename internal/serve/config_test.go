package serve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"example.com/sluice/internal/config"
)

func TestDialIntervalInTheFile(t *testing.T) {
	for line, want := range map[string]string{
		"": "2s", "dial-interval = 0": "0s", "dial-interval = '30s'": "30s", "dial-interval = 5": "with its unit", "dial-interval = '-1s'": "with its unit",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[serve]\n"+line), 0o600); err != nil {
			t.Fatal(err)
		}
		var file struct{ Serve Config }
		if _, err := config.Load(path, &file); err != nil {
			t.Fatal(err)
		}
		settings := config.Override(file.Serve, DefaultConfig(), func(string) bool { return false })
		if got, err := settings.dialInterval(); got.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, %v", line, got, err)
		}
	}
}

// FuzzSettings checks that settings are either refused or within their bounds.
func FuzzSettings(f *testing.F) {
	f.Add("dial-interval = '2s'\nupload-limit = '1.5GB'\nupload-quota = 100\nupload-expiry = '30d'\nbackup-every = '6h'\nlog-level = 'warn'")
	f.Add("user-networks = 3\nuser-devices = 'unlimited'\nuser-history = '2 GiB'\noidc-issuer = 'https://id.test/a'\noidc-client-id = 'c'")
	f.Fuzz(func(t *testing.T, text string) {
		opts := Options{Config: DefaultConfig()}
		if err := toml.Unmarshal([]byte(text), &opts.Config); err != nil {
			return
		}
		opts.BackupDir, opts.OIDCSecretFile = "", "" // these would touch files
		s, err := parseLiveSettings(opts)
		least := min(int64(s.dialInterval), s.uploads.Size, s.uploads.Quota, int64(s.uploads.Expiry),
			int64(s.userLimits.Networks), int64(s.userLimits.Devices), int64(s.userLimits.History))
		if err == nil && least < 0 {
			t.Errorf("got %+v", s)
		}
	})
}
