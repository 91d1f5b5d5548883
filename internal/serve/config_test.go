package serve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const clean = "[serve]\nlisten = ['irc://[::1]:1']\n"
	for text, wantErr := range map[string]string{
		clean:            "",
		"\ufeff" + clean: "",
		"\r\n# Title\r\n" + strings.ReplaceAll(clean, "\n", "\r\n"): "",
		clean + "lisen = 1\n": `:3: unknown key "serve.lisen"`,
		"Title\n" + clean:     ":1: ",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		config, err := LoadConfig(path)
		if wantErr == "" && (err != nil || len(config.Serve.Listen) != 1) || wantErr != "" && (err == nil || !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("%q gave %v, %v", text, config, err)
		}
	}
}

func TestDialIntervalInTheFile(t *testing.T) {
	for line, want := range map[string]string{
		"": "2s", "dial-interval = 0": "0s", "dial-interval = '30s'": "30s", "dial-interval = 5": "with its unit", "dial-interval = '-1s'": "with its unit",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[serve]\n"+line), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := LoadConfig(path)
		if err != nil {
			t.Fatal(err)
		}
		config := Override(file.Serve, DefaultConfig(), func(string) bool { return false })
		if got, err := config.dialInterval(); got.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, %v", line, got, err)
		}
	}
}
