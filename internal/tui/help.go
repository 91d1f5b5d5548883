package tui

import "fmt"

var keyHelp = [][2]string{
	{"Ctrl+K", "find a buffer by part of its name"},
	{"Ctrl+N, Ctrl+P", "next and previous buffer"},
	{"Alt+↓ ↑ 1-9", "next, previous or numbered buffer"},
	{"Alt+A", "next buffer with something unread"},
	{"PgUp, PgDn", "scroll; Esc returns to the end"},
	{"Alt+PgUp, PgDn", "scroll the member list"},
	{"Ctrl+O", "open a member's profile"},
	{"Ctrl+↑, Ctrl+↓", "select a message to reply or react to"},
	{"Ctrl+F", "search history"},
	{"Tab", "complete a name, channel or command"},
	{"↑, ↓", "earlier and later input"},
	{"Ctrl+B", "start or end bold"},
	{"F2, F3", "show or hide the buffer list, the member list"},
	{"Ctrl+C", "clear the input, or quit"},
}

func showHelp(u *ui) {
	p := &page{title: "Help"}
	for _, key := range keyHelp {
		p.text = append(p.text, row{{fmt.Sprintf("%-16s", key[0]), bold}, {key[1], normal}})
	}
	p.text = append(p.text, nil)
	for _, c := range commands() {
		p.text = append(p.text, row{{fmt.Sprintf("%-23s", "/"+c.name+" "+c.usage), bold}, {c.help, normal}})
	}
	u.overlay = p
}
