package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type settings struct {
	Serve struct {
		Listen []string          `toml:"listen"`
		Keys   map[string]string `toml:"keys"`
	} `toml:"serve"`
}

func load(t *testing.T, text string) (s settings, _ *File, _ error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path, &s)
	return s, file, err
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "[serve]\nlisten = ['irc://[::1]:1']\n"
	for text, wantErr := range map[string]string{
		clean:            "",
		"\ufeff" + clean: "",
		"\r\n# Title\r\n" + strings.ReplaceAll(clean, "\n", "\r\n"): "",
		clean + "lisen = 1\n":                 `:3: unknown key "serve.lisen"`,
		"[serve]\nlisten = 'irc://:1'":        ":2: this setting takes a list",
		"Title\n" + clean:                     ":1: ",
		clean + strings.Repeat("\n", maxSize): "too large",
	} {
		s, _, err := load(t, text)
		if wantErr == "" && (err != nil || len(s.Serve.Listen) != 1) || wantErr != "" && (err == nil || !strings.Contains(err.Error(), wantErr)) {
			t.Errorf("%.80q gave %v, %v", text, s, err)
		}
	}
}

func TestMistakeNamesItsLineHoweverTheKeyIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"[serve.keys]\r\nF1 = ''\r\n\r\n'Alt+x' = ''": "config.toml:4: bad",
		"[serve]\nlisten = []\nkeys.\"Alt+x\" = ''":   "config.toml:3: bad",
		"[serve]\nkeys = {'Alt+x' = ''}":              "config.toml:2: bad",
		"[serve]\nlisten = []":                        "bad",
	} {
		_, file, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if got := file.Locate("serve", Invalid(errors.New("bad"), "keys", "Alt+x"), func(string) bool { return false }); filepath.Base(got.Error()) != want {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

// FuzzLoad checks that a mistake names the file, and that a setting which was read is found on one of its lines.
func FuzzLoad(f *testing.F) {
	f.Add("\ufeff[serve]\r\nlisten = ['a', \"b\"] # c\n[serve.keys]\nk = '''v'''\n")
	f.Add("serve = {listen = ['a'], keys.k = 1}")
	path := filepath.Join(f.TempDir(), "config.toml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var s settings
		file, err := Load(path, &s)
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Errorf("%v does not name the file", err)
			}
			return
		}
		if line := file.lineOf([]string{"serve", "listen"}); len(s.Serve.Listen) > 0 && line == 0 || line > strings.Count(text, "\n")+1 {
			t.Errorf("listen is %q, on line %d", s.Serve.Listen, line)
		}
	})
}
