package device

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/internal/network"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// handleWho answers for our channels and their members from the state, so that
// attaching a device does not cost the upstream a WHO for each.
func handleWho(n network.Locked, r *reply, m *ircmsg.Message) {
	core := n.Core
	q := batcher.ParseQuery(m.Params)
	channel, person := joined(n, q.Mask), core.State().Person(q.Mask)
	switch {
	case q.Filter != "" || strings.ContainsAny(q.Fields, "il"): // we hold no addresses or idle times
		forward(n, r, m)
	case channel != nil:
		fromState(n, r, m, core.Who(channel), func(n network.Locked) {
			for member := range channel.Members() {
				sendWhoRow(n, r, q, channel.Name(), member)
			}
			endWho(r, q)
		})
	case person != nil && canAnswerWho(n, person):
		sendWhoRow(n, r, q, "*", ircstate.Member{Person: person})
		endWho(r, q)
	default:
		forward(n, r, m)
	}
}

// canAnswerWho reports whether the state holds all that WHO says of p, and keeps it current.
func canAnswerWho(n network.Locked, p *ircstate.Person) bool {
	_, known := p.Realname()
	return known && p.Server() != "" && !n.Core.State().IsNonMember(p) && n.Core.HasCap("away-notify")
}

// withHighestFlag leaves one membership prefix in a WHOX row. The query says which field holds the flags.
func withHighestFlag(n network.Locked, row ircmsg.Message, q batcher.Query) ircmsg.Message {
	if at := 1 + strings.IndexByte(q.Fields, 'f'); at > 0 && at < len(row.Params) {
		row.Params = slices.Clone(row.Params)
		row.Params[at] = highestFlag(n.Core.State().ISupport(), row.Params[at])
	}
	return row
}

func endWho(r *reply, q batcher.Query) { r.numeric(irc.RPL_ENDOFWHO, q.Mask, "End of WHO list") }

func sendWhoRow(n network.Locked, r *reply, q batcher.Query, channel string, member ircstate.Member) {
	d := r.device
	user, host := member.UserHost()
	user, host = wire.Word(user), wire.Word(host)
	server := cmp.Or(member.Server(), n.Core.Server().Name, network.ServerName)
	realname, _ := member.Realname()
	account, _ := member.Account()
	flags := "H"
	if member.Away() {
		flags = "G"
	}
	flags += member.WhoFlags() + d.caps.namesEntry(member.Prefixes, "")

	row := d.numeric(irc.RPL_WHOREPLY, channel, user, host, server, member.Name(), flags, "0 "+realname)
	if q.Fields != "" {
		row.Command, row.Params = wire.RplWhoX, row.Params[:1]
	}
	for _, field := range q.Fields {
		value := "0" // the hop count and the op level, which the specification tells clients to ignore
		switch field {
		case 't':
			value = wire.Word(q.Token)
		case 'c':
			value = channel
		case 'u':
			value = user
		case 'h':
			value = host
		case 's':
			value = server
		case 'n':
			value = member.Name()
		case 'f':
			value = flags
		case 'a':
			value = cmp.Or(account, "0")
		case 'r':
			value = realname
			row.ForceTrailing()
		}
		row.Params = append(row.Params, value)
	}
	r.send(row)
}
