package zncconf

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// unimportant holds the keys that tune ZNC itself or its playback buffers,
// whose place Sluice's history takes.
var unimportant = strings.Fields(`
	version anoniplimit configwritedelay connectdelay hideversion maxbuffersize protectwebsessions serverthrottle
	pidfile skin sslcertfile sslkeyfile ssldhparamfile sslciphers sslprotocols
	altnick appendtimestamp prependtimestamp timestamp timestampformat timezoneoffset
	buffer chanbuffersize querybuffersize maxquerybuffers keepbuffer autoclearchanbuffer autoclearquerybuffer
	jointries maxjoins notraffictimeout denyloadmod denysetbindhost denysetctcpreplies denysetquitmsg`)

// defaults holds the values that ZNC writes unasked.
var defaults = map[string][]string{
	"authonlyviamodule": {"false"}, "multiclients": {"true"}, "maxnetworks": {"1"}, "statusprefix": {"*"},
	"quitmsg": {"%znc%"}, "floodburst": {"4", "9"}, "floodrate": {"1.00", "2.00"}, "joindelay": {"0"},
	"allow": {"*"}, "clientencoding": {"utf-8", "^utf-8"}, "ircconnectenabled": {"true"},
	"denysetident": {"false"}, "denysetnetwork": {"false"}, "denysetrealname": {"false"},
}

const noEquivalent = "Sluice has no such setting"

var advice = map[string]string{
	"allow":      "limit addresses with a firewall",
	"floodburst": "use --throttle",
	"floodrate":  "use --throttle",
}

// builtIn holds the modules whose work Sluice does anyway.
var builtIn = strings.Fields("chansaver controlpanel corecaps keepnick log route_replies saslplainauth savebuff simple_away")

func (c *converter) leave(where, what string) {
	// Names come from the file and go to a terminal.
	c.left = append(c.left, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, where+": "+what+"."))
}

func (c *converter) leaveList(where, what string, names []string, instead string) {
	if len(names) > 0 {
		c.leave(where, what+" left out ("+strings.Join(names, ", ")+"); "+instead)
	}
}

// modulesOf returns each module's arguments, which may be secret, by its name.
func modulesOf(b *block) map[string]string {
	modules := map[string]string{}
	for _, s := range b.all("LoadModule") {
		if name, arguments := cutWord(s.value); name != "" {
			modules[name] = arguments
		}
	}
	return modules
}

func (c *converter) leaveListeners(root *block) {
	var ports []string
	for _, b := range root.inner("listener") {
		port := cmp.Or(b.word("Port"), b.name)
		if b.flag("SSL", false) {
			port += " with TLS"
		}
		ports = append(ports, port)
	}
	for _, key := range []string{"Listen", "Listen4", "Listen6", "Listener", "Listener4", "Listener6"} {
		for _, s := range root.all(key) {
			ports = append(ports, s.value)
		}
	}
	c.leaveList("Global settings", "listeners", ports, "tell Sluice where to listen when you start it")
}

// leaveRest reports what nothing has taken from b, by name and never by value.
func (c *converter) leaveRest(where string, b *block, modules map[string]string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(modules)), func(m string) bool { return slices.Contains(builtIn, m) })
	c.leaveList(where, "modules", names, "Sluice loads none, so use its own settings or your client's")

	keys := map[string][]string{} // by advice
	for _, s := range b.settings {
		key, value := strings.ToLower(s.key), strings.ToLower(strings.Trim(s.value, blanks))
		if value == "" || slices.Contains(unimportant, key) || slices.Contains(defaults[key], value) {
			continue
		}
		instead := cmp.Or(advice[key], noEquivalent)
		keys[instead] = append(keys[instead], s.key)
	}
	for _, inner := range b.blocks {
		keys[noEquivalent] = append(keys[noEquivalent], "<"+inner.kind+">")
	}
	for _, instead := range slices.Sorted(maps.Keys(keys)) {
		slices.Sort(keys[instead])
		c.leaveList(where, "settings", slices.Compact(keys[instead]), instead)
	}
}
