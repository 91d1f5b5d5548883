package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"

	"example.com/sluice/internal/textfile"
)

// Config holds the settings of serve. Each has a flag of the same name.
type Config struct {
	Listen         []string `toml:"listen"`
	AllowPlaintext bool     `toml:"allow-plaintext"`
}

// DefaultListen is where the bouncer listens unless told otherwise.
const DefaultListen = "irc://127.0.0.1:6667"

// DefaultDataDir returns the data folder that is used unless another is named.
func DefaultDataDir() string { return filepath.Join(xdg.DataHome, "sluice") }

// LoadConfig reads the [serve] table of a TOML file. An empty path means the
// default file, which need not exist.
func LoadConfig(path string) (Config, error) {
	var file struct {
		Serve Config `toml:"serve"`
	}
	optional := path == ""
	if optional {
		path = filepath.Join(xdg.ConfigHome, "sluice", "config.toml")
	}
	f, err := os.Open(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	if err != nil {
		return Config{}, err
	}
	defer f.Close()
	err = toml.NewDecoder(textfile.Reader(f)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return Config{}, fmt.Errorf("%s:%d: unknown key %q; the keys are the flags of 'sluice serve', under [serve]",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return Config{}, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	return file.Serve, nil
}
