package main

import (
	"fmt"
	"slices"
	"strings"
)

type person struct {
	nick, user, host string
}

func (p person) String() string { return p.nick + "!" + p.user + "@" + p.host }

// A channel's members do not include the bouncer's user.
type channel struct {
	name    string
	members []person
}

// newChannels deals people into n channels of a size. If there is room, everyone is in at least one.
func newChannels(people []person, n, size int) []*channel {
	channels := make([]*channel, n)
	for i := range channels {
		c := &channel{name: fmt.Sprintf("#room%d", i)}
		for j := range size {
			c.members = append(c.members, people[(i*len(people)/n+j)%len(people)])
		}
		channels[i] = c
	}
	return channels
}

func (c *channel) appendJoin(b []byte, nick, stamp string) []byte {
	const namesPerLine = 25
	b = fmt.Appendf(b, "@time=%s :%[2]s!%[2]s@home.test JOIN %[3]s * :%[2]s\r\n", stamp, nick, c.name)
	b = fmt.Appendf(b, ":irc.test 353 %[1]s = %[2]s :%[1]s\r\n", nick, c.name)
	for members := range slices.Chunk(c.members, namesPerLine) {
		b = fmt.Appendf(b, ":irc.test 353 %s = %s :%s", nick, c.name, members[0].nick)
		for _, p := range members[1:] {
			b = append(append(b, ' '), p.nick...)
		}
		b = append(b, "\r\n"...)
	}
	return fmt.Appendf(b, ":irc.test 366 %s %s :End of NAMES\r\n", nick, c.name)
}

// who returns the rows that answer WHO, or WHOX if there are fields.
func (c *channel) who(nick, fields string) (b []byte) {
	const order = "tcuihsnfdlaor"
	fields, token, _ := strings.Cut(fields, ",")
	numeric := "354"
	if fields == "" {
		numeric, fields = "352", "cuhsnfr"
	}
	for _, p := range append([]person{{nick, nick, "home.test"}}, c.members...) {
		values := [len(order)]string{token, c.name, p.user, "192.0.2.1", p.host, "irc.test", p.nick, "H", "0", "0", "0", "0", ":"}
		b = append(append(append(append(b, ":irc.test "...), numeric...), ' '), nick...)
		for i, field := range order {
			if strings.ContainsRune(fields, field) {
				b = append(append(b, ' '), values[i]...)
			}
		}
		if numeric == "352" {
			b = append(b, "0 "...)
		}
		if strings.Contains(fields, "r") {
			b = append(b, p.nick...)
		}
		b = append(b, "\r\n"...)
	}
	return b
}
