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
	Secret             // a password, which the shell never takes as an argument
	File               // the contents of a file
	List               // any number of values; empty ones are dropped
)

// A SettingValue is the value of one setting, in a form that is safe to show. Kind says which field holds it.
type SettingValue struct {
	Name string
	Kind SettingKind
	Text string
	List []string
	// On is the state of a Switch, or whether a Secret or File is set.
	On bool
}

// A Setting describes one of a network's settings: its name for users, and how to change and show it.
type Setting struct {
	Name  string
	Kind  SettingKind
	Usage string
	// set is given at least one value.
	set func(n *storage.Network, values []string)
	// show fills in Text, List or On, and never includes a secret.
	show func(n *storage.Network) SettingValue
}

// textSetting returns a setting that is held in a string. Of a Secret or a File, only its presence is shown.
func textSetting(name string, kind SettingKind, usage string, field func(*storage.Network) *string) Setting {
	return Setting{
		Name: name, Kind: kind, Usage: usage,
		set: func(n *storage.Network, values []string) { *field(n) = values[0] },
		show: func(n *storage.Network) SettingValue {
			if kind != Text {
				return SettingValue{On: *field(n) != ""}
			}
			return SettingValue{Text: *field(n)}
		},
	}
}

func switchSetting(name, usage string, field func(*storage.Network) *bool) Setting {
	return Setting{
		Name: name, Kind: Switch, Usage: usage,
		set:  func(n *storage.Network, values []string) { *field(n) = values[0] == "true" },
		show: func(n *storage.Network) SettingValue { return SettingValue{On: *field(n)} },
	}
}

func listSetting(name, usage string, set func(*storage.Network, []string), show func(*storage.Network) []string) Setting {
	return Setting{
		Name: name, Kind: List, Usage: usage,
		set: func(n *storage.Network, values []string) {
			// An empty list is nil, as it is when read from the store.
			set(n, append([]string(nil), slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })...))
		},
		show: func(n *storage.Network) SettingValue { return SettingValue{List: show(n)} },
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
