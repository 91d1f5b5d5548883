package ircstate

import (
	"iter"
	"strings"
	"unique"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Person is someone on the network. There is one record for them however
// many channels they share with us, and it keeps its address through a change
// of nick, so other packages may hang data on the pointer.
type Person struct {
	mask     string // nick!user@host, or as much of it as is known
	realname string
	account  string
	seats    []seat
	slots    *[]*Channel // the State's, once the person has had a seat
	listing  unique.Handle[listing]
	nickLen  uint16
	away     bool
	// hasAccount and hasRealname tell an empty value from an unknown one.
	hasAccount, hasRealname bool
}

// A listing is what WHO says alike of many people.
type listing struct {
	server string
	marks  string // flags that are neither presence nor rank
}

// A seat is a person's place in one channel. Seats are most of a large
// network's memory, so one names its channel by a number and not a pointer.
type seat struct {
	index int32 // in the channel's members
	slot  uint16
	ranks ranks
}

// Name returns the person's nick.
func (p *Person) Name() string { return p.mask[:p.nickLen] }

// Mask returns nick!user@host, or the nick alone while the rest is unknown.
func (p *Person) Mask() string { return p.mask }

// UserHost returns the person's user name and host, which are empty until known.
func (p *Person) UserHost() (user, host string) {
	nuh, _ := ircmsg.ParseNUH(p.mask)
	return nuh.User, nuh.Host
}

// Realname returns the person's real name and whether it is known.
func (p *Person) Realname() (name string, known bool) { return p.realname, p.hasRealname }

// Account returns the account that the person is logged in to, "" for none,
// and whether that is known.
func (p *Person) Account() (name string, known bool) { return p.account, p.hasAccount }

// Away reports whether the person was away when last heard of.
func (p *Person) Away() bool { return p.away }

// Server returns the server that WHO last placed the person on, if any.
func (p *Person) Server() string { return p.listed().server }

// Marks returns the flags that WHO last gave the person beyond presence and
// rank, such as * for an operator.
func (p *Person) Marks() string { return p.listed().marks }

// Channels yields the channels that the person shares with us.
func (p *Person) Channels() iter.Seq[*Channel] {
	return func(yield func(*Channel) bool) {
		for _, s := range p.seats {
			if !yield(p.channelAt(s)) {
				return
			}
		}
	}
}

func (p *Person) channelAt(s seat) *Channel { return (*p.slots)[s.slot] }

func (p *Person) seatIn(c *Channel) *seat {
	// The latest seat is the likeliest, above all while a channel is being listed.
	for i := len(p.seats) - 1; i >= 0; i-- {
		if p.channelAt(p.seats[i]) == c {
			return &p.seats[i]
		}
	}
	return nil
}

// address returns "!user@host", or "" while it is unknown.
func (p *Person) address() string { return p.mask[p.nickLen:] }

func (p *Person) setMask(nick, address string) {
	if nick != p.Name() || address != p.address() {
		// Joining with an empty string would share, and so pin, the whole line.
		p.mask, p.nickLen = strings.Clone(nick), uint16(len(nick))
		p.mask += address
	}
}

func (p *Person) setUserHost(user, host string) {
	if oldUser, oldHost := p.UserHost(); user != oldUser || host != oldHost {
		p.setMask(p.Name(), "!"+user+"@"+host)
	}
}

// setAccount takes an account as any of the protocol's messages spell it.
func (p *Person) setAccount(name string) {
	if name == "*" {
		name = ""
	}
	keep(&p.account, name)
	p.hasAccount = true
}

func (p *Person) setRealname(name string) {
	keep(&p.realname, name)
	p.hasRealname = true
}

// keep stores a copy of value, which may be a slice of a much longer line.
func keep(field *string, value string) {
	if *field != value {
		*field = strings.Clone(value)
	}
}

func (p *Person) listed() listing {
	if p.listing == (unique.Handle[listing]{}) {
		return listing{}
	}
	return p.listing.Value()
}

// splitMask splits a message source into a nick and "!user@host".
func splitMask(mask string) (nick, address string) {
	if i := strings.IndexAny(mask, "!@"); i >= 0 {
		return mask[:i], mask[i:]
	}
	return mask, ""
}
