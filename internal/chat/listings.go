package chat

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

// fill sends a query, and gives each of its replies to add.
func (t *Table) fill(c *conn, query ircmsg.Message, add func(*ircmsg.Message)) *Table {
	t.Loading = true
	c.submit((*engine.Core).Send, query, request{
		reply: func(m *engine.Message) bool {
			add(&m.Message)
			return wire.IsReply(&m.Message)
		},
		done: func(err error) {
			if t.Loading = false; err != nil {
				t.Err = errors.New(explain(err))
			}
		},
	})
	return t
}

// ListChannels asks for the network's channels. The server reads the conditions, such as ">50".
func (n *Network) ListChannels(conditions ...string) *Table {
	t := newTable("Channels on "+n.Name, 1, Column{Title: "Channel", Share: 2}, Column{"Users", 1, true}, Column{Title: "Topic", Share: 6})
	return t.fill(n.conn, wire.New("LIST", conditions...), func(m *ircmsg.Message) {
		if name := wire.Param(m, 1); m.Command == irc.RPL_LIST && name != "*" { // that stands for a private channel
			users, _ := strconv.ParseInt(wire.Param(m, 2), 10, 64)
			t.add(name, users, name, wire.Param(m, 2), ircfmt.Strip(wire.Param(m, 3)))
		}
	})
}

// Who asks for the people in a channel, or those who match a mask.
func (n *Network) Who(mask string) *Table {
	t := newTable("People in or matching "+mask, 0,
		Column{Title: "Nick", Share: 3}, Column{Title: "Status", Share: 2}, Column{Title: "Account", Share: 2},
		Column{Title: "Address", Share: 5}, Column{Title: "Real name", Share: 4})
	query := wire.New("WHO", mask)
	if withCore(n.conn, func(core *engine.Core) bool { return core.State().ISupport().Has("WHOX") }) {
		query.Params = append(query.Params, "%cuhnfar")
	}
	return t.fill(n.conn, query, func(m *ircmsg.Message) {
		switch p := m.Params; {
		case len(p) < 8:
		case m.Command == irc.RPL_WHOREPLY:
			_, realname, _ := strings.Cut(p[7], " ") // after the count of hops
			t.add(p[5], 0, p[5], describeWhoFlags(p[6]), "", p[2]+"@"+p[3], ircfmt.Strip(realname))
		case m.Command == wire.RplWhoX:
			if p[6] == "0" {
				p = append(p[:6:6], "", p[7])
			}
			t.add(p[4], 0, p[4], describeWhoFlags(p[5]), p[6], p[2]+"@"+p[3], ircfmt.Strip(p[7]))
		}
	})
}

func describeWhoFlags(flags string) string {
	names := map[rune]string{'G': "away", '*': "IRCop", 'B': "bot", '~': "owner", '&': "admin", '@': "op", '%': "halfop", '+': "voice"}
	var words []string
	for _, flag := range flags {
		if name := names[flag]; name != "" {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}
