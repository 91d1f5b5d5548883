package admin

import (
	"slices"

	"example.com/sluice/storage"
)

// A SettingKind says how a setting's value is given.
type SettingKind uint8

// The kinds of setting.
const (
	Text   SettingKind = iota
	Switch             // "true" or "false"
	Secret             // never an argument
	File               // the contents of a file that is named
	List               // any number of texts; empty ones are dropped
)

// A Setting is one of a network's settings, as users name it.
type Setting struct {
	Name  string
	Kind  SettingKind
	Usage string
	// set is given at least one value.
	set func(n *storage.Network, values []string)
	// show returns the value as a string, a bool or a []string, without any secret.
	show func(n *storage.Network) any
}

// textSetting returns a setting that is held in a string. Of a Secret or a File, only its presence is shown.
func textSetting(name string, kind SettingKind, usage string, field func(*storage.Network) *string) Setting {
	return Setting{
		Name: name, Kind: kind, Usage: usage,
		set: func(n *storage.Network, values []string) { *field(n) = values[0] },
		show: func(n *storage.Network) any {
			if kind != Text {
				return *field(n) != ""
			}
			return *field(n)
		},
	}
}

func switchSetting(name, usage string, field func(*storage.Network) *bool) Setting {
	return Setting{
		Name: name, Kind: Switch, Usage: usage,
		set:  func(n *storage.Network, values []string) { *field(n) = values[0] == "true" },
		show: func(n *storage.Network) any { return *field(n) },
	}
}

func listSetting(name, usage string, set func(*storage.Network, []string), show func(*storage.Network) []string) Setting {
	return Setting{
		Name: name, Kind: List, Usage: usage,
		set: func(n *storage.Network, values []string) {
			// An empty list is nil, as it is when read from the store.
			set(n, append([]string(nil), slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })...))
		},
		show: func(n *storage.Network) any { return append([]string{}, show(n)...) },
	}
}

// normalised returns s with its value passed through f before it is stored.
func (s Setting) normalised(f func(string) string) Setting {
	set := s.set
	s.set = func(n *storage.Network, values []string) { set(n, []string{f(values[0])}) }
	return s
}

// then returns s with f called after each change, for the fields that depend on it.
func (s Setting) then(f func(*storage.Network)) Setting {
	set := s.set
	s.set = func(n *storage.Network, values []string) {
		set(n, values)
		f(n)
	}
	return s
}
