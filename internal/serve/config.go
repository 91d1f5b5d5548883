package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"

	"example.com/sluice/internal/textio"
)

// Config holds the settings of serve. Each has a flag of the same name.
type Config struct {
	Listen         []string `toml:"listen"`
	TLSCert        string   `toml:"tls-cert"`
	TLSKey         string   `toml:"tls-key"`
	Origins        []string `toml:"origin"`
	AllowPlaintext bool     `toml:"allow-plaintext"`
	DialInterval   Interval `toml:"dial-interval"`
	Metrics        string   `toml:"metrics"`
	LogFormat      string   `toml:"log-format"`
	LogLevel       string   `toml:"log-level"`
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
		return 0, fmt.Errorf("the dial interval is a time with its unit, such as 2s or 500ms, or 0 for none, not %q", c.DialInterval)
	}
	return interval, nil
}

// DefaultConfig returns the settings that apply unless a file or a flag overrides them.
func DefaultConfig() Config {
	return Config{Listen: []string{"irc://127.0.0.1:6667"}, DialInterval: defaultDialInterval, LogFormat: "text", LogLevel: "info"}
}

// ClientConfig holds the settings of tui. Each but the URL has a flag of the same name.
type ClientConfig struct {
	URL     string `toml:"url"`
	User    string `toml:"user"`
	Nick    string `toml:"nick"`
	TLSPin  string `toml:"tls-pin"`
	Avatars bool   `toml:"avatars"`
}

// A ConfigFile holds the settings of each command that has any.
type ConfigFile struct {
	Serve Config       `toml:"serve"`
	TUI   ClientConfig `toml:"tui"`
}

// Override merges settings: a flag that was given wins over the file, which wins over the flag's default.
func Override[T Config | ClientConfig](file, flags T, given func(name string) bool) T {
	from := reflect.ValueOf(flags)
	for field, value := range reflect.ValueOf(&file).Elem().Fields() {
		if given(field.Tag.Get("toml")) || value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			value.Set(from.FieldByIndex(field.Index))
		}
	}
	return file
}

// Logger returns the log that c describes.
func (c *Config) Logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(c.LogLevel)) != nil {
		return nil, fmt.Errorf("the log level is debug, info, warn or error, not %q", c.LogLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); c.LogFormat {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	default:
		return nil, fmt.Errorf("the log format is text or json, not %q", c.LogFormat)
	}
}

// DefaultDataDir returns the data folder that is used unless another is named.
func DefaultDataDir() string { return filepath.Join(xdg.DataHome, "sluice") }

// LoadConfig reads a TOML file. An empty path means the default file, which need not exist.
func LoadConfig(path string) (ConfigFile, error) {
	var file ConfigFile
	optional := path == ""
	if optional {
		path = filepath.Join(xdg.ConfigHome, "sluice", "config.toml")
	}
	f, err := os.Open(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return ConfigFile{}, nil
	}
	if err != nil {
		return ConfigFile{}, err
	}
	defer f.Close()
	err = toml.NewDecoder(textio.Reader(f)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return ConfigFile{}, fmt.Errorf("%s:%d: unknown key %q; the keys are the flags of serve, under [serve], and of tui, under [tui]",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return ConfigFile{}, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err != nil {
		return ConfigFile{}, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}
