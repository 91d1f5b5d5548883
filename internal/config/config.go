// Package config reads the config file, and says on which line a mistake is.
// Each command has a table in the file, and owns the type that holds it.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"example.com/sluice/internal/textio"
)

const maxSize = 1 << 20

// kinds says in a user's words what the decoder names by its Go type.
var kinds = map[string]string{"[]string": `a list, as in ["one", "two"]`, "string": "text in quotes", "bool": "true or false, with no quotes"}

// A File is a config file that has been read.
type File struct {
	path string
	text []byte
}

// Load decodes the TOML file at path into settings. An empty path means the default file, which need not exist.
func Load(path string, settings any) (*File, error) {
	optional := path == ""
	if optional {
		path = filepath.Join(xdg.ConfigHome, "sluice", "config.toml")
	}
	f, err := os.Open(path)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return &File{path: path}, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(textio.Reader(f), maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s is over 1 MiB, which is too large for a config file", path)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(settings)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: unknown key %q; see the help of serve for [serve], and of tui for [tui]",
			path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		if _, goType, ok := strings.Cut(err.Error(), " of type "); ok && kinds[goType] != "" {
			err = fmt.Errorf("this setting takes %s", kinds[goType])
		}
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{path, text}, nil
}

// A SettingError says what is wrong with the value of one setting.
type SettingError struct {
	// Key is the setting's path within its command's table.
	Key []string
	Err error
}

func (e *SettingError) Error() string { return e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

// Invalid returns a [SettingError], or nil if err is nil.
func Invalid(err error, key ...string) error {
	if err == nil {
		return nil
	}
	return &SettingError{key, err}
}

// Locate puts the file and line before err, if that is a [SettingError] about
// a key that the file has under table, and that no given flag has overridden.
func (f *File) Locate(table string, err error, given func(name string) bool) error {
	if invalid, ok := errors.AsType[*SettingError](err); ok && !given(invalid.Key[0]) {
		if line := f.lineOf(append([]string{table}, invalid.Key...)); line > 0 {
			return fmt.Errorf("%s:%d: %w", f.path, line, err)
		}
	}
	return err
}

// lineOf returns the line that sets key or the inline table that holds it, or zero.
func (f *File) lineOf(key []string) int {
	var parser unstable.Parser
	var table []string
	for parser.Reset(f.text); parser.NextExpression(); {
		expression, line := parser.Expression(), 0
		var path []string
		if expression.Kind == unstable.KeyValue {
			path = slices.Clone(table)
		}
		for parts := expression.Key(); parts.Next(); {
			path, line = append(path, string(parts.Node().Data)), parser.Shape(parts.Node().Raw).Start.Line
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		} else if slices.EqualFunc(path, key[:min(len(path), len(key))], strings.EqualFold) {
			return line
		}
	}
	return 0
}

// Override merges two structs of settings, whose TOML keys are the names of their flags.
// A flag that was given wins over the file, which wins over the flag's default.
func Override[T any](file, flags T, given func(name string) bool) T {
	from := reflect.ValueOf(flags)
	for field, value := range reflect.ValueOf(&file).Elem().Fields() {
		if given(field.Tag.Get("toml")) || value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			value.Set(from.FieldByIndex(field.Index))
		}
	}
	return file
}
