package main

import "runtime/debug"

// release is the version number. The top heading of CHANGELOG.md must agree.
const release = "0.3.0"

// version returns the release, and the commit if Go has recorded one: "v1.2.3" or "v1.2.3+0a1b2c3".
// Go records none outside a git checkout, under "go run", or with -buildvcs=false.
func version() string {
	var settings []debug.BuildSetting
	if info, ok := debug.ReadBuildInfo(); ok {
		settings = info.Settings
	}
	return "v" + release + commitSuffix(settings)
}

// commitSuffix has no space, because the version is a parameter of RPL_MYINFO and a field that scripts cut out.
func commitSuffix(settings []debug.BuildSetting) string {
	var commit string
	var modified bool
	for _, s := range settings {
		switch s.Key {
		case "vcs.revision":
			commit = s.Value[:min(len(s.Value), 7)]
		case "vcs.modified":
			modified = s.Value == "true"
		}
	}
	switch {
	case commit == "":
		return ""
	case modified:
		return "+" + commit + ".dirty"
	}
	return "+" + commit
}
