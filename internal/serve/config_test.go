package serve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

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
