package tui

import (
	"maps"
	"slices"
	"strings"
)

// showHelp lists the keys as they are bound, the commands and the aliases.
func showHelp(u *ui) {
	p := &page{title: "Help"}
	add := func(label, help, name string) {
		p.text = append(p.text, row{{padded(label, 23) + " ", bold}, {help, normal}, {name, faint}})
	}
	add(u.keys.hint("buffer-1")+" to "+u.keys.hint("buffer-10"), "the buffer with that number", "")
	for _, action := range keyActions() {
		if action.help != "" {
			add(strings.Join(u.keys.keysOf(action.name), ", "), action.help, "  "+action.name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(u.keys)) {
		if name := u.keys[key].name; strings.HasPrefix(name, "/") {
			add(key, name, "")
		}
	}
	p.text = append(p.text, nil)
	for _, c := range commands() {
		add("/"+c.name+" "+c.usage, c.help, "")
	}
	p.text = append(p.text, nil)
	for _, name := range slices.Sorted(maps.Keys(u.aliases)) {
		add("/"+name, u.aliases[name], "")
	}
	u.overlay = p
}
