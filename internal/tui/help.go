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
			add(key, withoutSecrets(name), "")
		}
	}
	p.text = append(p.text, nil)
	for _, c := range commands() {
		add("/"+c.name+" "+c.usage, c.help, "")
	}
	p.text = append(p.text, nil)
	for _, name := range slices.Sorted(maps.Keys(u.aliases)) {
		add("/"+name, withoutSecrets(u.aliases[name]), "")
	}
	u.overlay = p
}

// withoutSecrets leaves out the arguments of a command that may take them to a service or the server, since one may be a password.
func withoutSecrets(line string) string {
	name, args, _ := strings.Cut(line[1:], " ")
	name = strings.ToLower(name)
	isOwn := slices.ContainsFunc(commands(), func(c command) bool { return c.name == name })
	if args == "" || isOwn && !slices.Contains([]string{"ns", "cs", "msg", "notice", "quote"}, name) {
		return line
	}
	return "/" + name + " …"
}
