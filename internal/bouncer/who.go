package bouncer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/batcher"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// handleWho answers for our channels and their members from the state, so that
// attaching a device does not cost the upstream a WHO for each.
func (d *device) handleWho(r *reply, m *ircmsg.Message) {
	core := d.network.core
	q := batcher.ParseQuery(m.Params)
	channel, person := d.joined(q.Mask), core.State().Person(q.Mask)
	switch {
	case q.Filter != "" || strings.ContainsAny(q.Fields, "il"): // we hold no addresses or idle times
		d.forward(r, m)
	case channel != nil:
		d.fromState(r, m, core.Who(channel), func() {
			for member := range channel.Members() {
				d.sendWhoRow(r, q, channel.Name(), member)
			}
			endWho(r, q)
		})
	case person != nil && d.network.describes(person):
		d.sendWhoRow(r, q, "*", ircstate.Member{Person: person})
		endWho(r, q)
	default:
		d.forward(r, m)
	}
}

// describes reports whether the state holds all that WHO says of p, and keeps it current.
func (n *network) describes(p *ircstate.Person) bool {
	_, known := p.Realname()
	return known && p.Server() != "" && !n.core.State().IsNonMember(p) && n.core.HasCap("away-notify")
}

// withHighestFlag cuts down the upstream's WHOX row, in which only the query shows where the flags are.
func (d *device) withHighestFlag(row ircmsg.Message, q batcher.Query) ircmsg.Message {
	if at := 1 + strings.IndexByte(q.Fields, 'f'); at > 0 && at < len(row.Params) {
		row.Params = slices.Clone(row.Params)
		row.Params[at] = highestFlag(d.network.core.State().ISupport(), row.Params[at])
	}
	return row
}

func endWho(r *reply, q batcher.Query) { r.numeric(irc.RPL_ENDOFWHO, q.Mask, "End of WHO list") }

func (d *device) sendWhoRow(r *reply, q batcher.Query, channel string, member ircstate.Member) {
	user, host := member.UserHost()
	user, host = wire.Word(user), wire.Word(host)
	server := cmp.Or(member.Server(), d.network.core.Server().Name, serverName)
	realname, _ := member.Realname()
	account, _ := member.Account()
	flags := "H"
	if member.Away() {
		flags = "G"
	}
	flags += member.WhoFlags() + d.namesEntry(member.Prefixes, "")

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
