package tui

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/sluice/internal/config"
)

// Settings are what the user can change in the config file, which docs/tui.md describes. The zero value has the defaults.
type Settings struct {
	Layout     string `toml:"layout"`
	NameWidth  int    `toml:"name-width"`
	TimeFormat string `toml:"time-format"`
	HideJoins  bool   `toml:"hide-joins"`

	Pictures   string            `toml:"pictures"`
	Theme      string            `toml:"theme"`
	Colors     map[string]string `toml:"colors"`
	NickColors []string          `toml:"nick-colors"`

	// Alerts is nil for all of them.
	Alerts        *[]string `toml:"alerts"`
	NotifyCommand []string  `toml:"notify-command"`

	Keys    map[string]string `toml:"keys"`
	Aliases map[string]string `toml:"aliases"`
}

// preferences are Settings that have been checked, in the form that the parts of the screen use.
type preferences struct {
	lines    lineFormat
	theme    *theme
	pictures pictureSetting
	alerts   alertSettings
	keys     keymap
	aliases  aliases
}

// Validate returns the first mistake as a [config.SettingError].
func (s *Settings) Validate() error {
	_, err := s.parse()
	return err
}

func (s *Settings) parse() (p preferences, _ error) {
	var errs [6]error
	p.lines, errs[0] = parseLineFormat(s)
	p.theme, errs[1] = parseTheme(s)
	p.alerts, errs[2] = parseAlerts(s)
	p.keys, errs[3] = parseKeymap(s.Keys)
	p.aliases, errs[4] = parseAliases(s.Aliases)
	p.pictures, errs[5] = parsePictures(s)
	return p, cmp.Or(errs[:]...)
}

// choose returns the choice that a setting names.
func choose[T any](key, name string, choices map[string]T) (T, error) {
	choice, ok := choices[strings.ToLower(name)]
	if !ok {
		return choice, config.Invalid(fmt.Errorf("%s cannot be %q; the choices are %s", key, name, namesOf(choices)), key)
	}
	return choice, nil
}

func namesOf[T any](choices map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(choices)), ", ")
}

// eachEntry calls use with each entry of one of the file's tables, and returns the first error with its key.
func eachEntry(table string, entries map[string]string, use func(key, value string) error) error {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := use(key, entries[key]); err != nil {
			return config.Invalid(err, table, key)
		}
	}
	return nil
}

var errNoSlash = errors.New("a command begins with a slash")
