package ircstate

import (
	"iter"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Person is someone on the network. There is one record for them however many channels they
// share with us. The pointer stays the same through a change of nick, so other packages may
// use it as a key.
type Person struct {
	// The fields are ordered to fit in 16 bytes.
	page   *page // which holds their record
	index  int32 // with slot, their memberships: see membershipTable
	slot   uint16
	offset uint16 // of the record
}

// Name returns the person's nick.
func (p *Person) Name() string {
	if packed := p.packed(); packed[1]|packed[2] < 0x80 { // both lengths have one byte, as they nearly always do
		return packed[3 : 3+int(packed[1])]
	}
	mask, nickLen, _ := p.mask()
	return mask[:nickLen]
}

// Mask returns nick!user@host, or the nick alone while the rest is unknown.
func (p *Person) Mask() string {
	mask, _, _ := p.mask()
	return mask
}

// UserHost returns the person's user name and host, which are empty until known.
func (p *Person) UserHost() (user, host string) { return splitAddress(p.address()) }

// Realname returns the person's real name and whether it is known.
func (p *Person) Realname() (name string, known bool) {
	r := p.record()
	return r.realname, r.known&WhoRealname != 0
}

// Account returns the account that the person is logged in to, "" for none,
// and whether that is known.
func (p *Person) Account() (name string, known bool) {
	r := p.record()
	return r.account, r.known&WhoAccount != 0
}

// Away reports whether the person was away when last heard of.
func (p *Person) Away() bool { return p.packed()[0]&flagAway != 0 }

// Server returns the server that WHO last placed the person on, if any.
func (p *Person) Server() string { return p.record().server }

// WhoFlags returns the person's flags from the last WHO, other than presence and rank, such as
// * for an operator.
func (p *Person) WhoFlags() string { return p.record().whoFlags }

// Channels yields the channels that the person shares with us.
func (p *Person) Channels() iter.Seq[*Channel] {
	return func(yield func(*Channel) bool) {
		for i := range p.channelCount() {
			if !yield(p.channel(i)) {
				return
			}
		}
	}
}

func (p *Person) address() string {
	mask, nickLen, _ := p.mask()
	return mask[nickLen:]
}

func (p *Person) setMask(nick, address string) {
	p.update(func(r record) record {
		r.nick, r.address = nick, address
		return r
	})
}

func (p *Person) setAway(away bool) {
	p.update(func(r record) record {
		r.away = away
		return r
	})
}

func (p *Person) setUserHost(user, host string) {
	p.learn(&WhoRow{Fields: WhoUser | WhoHost, User: user, Host: host})
}

func (p *Person) setAccount(name string) { p.learn(&WhoRow{Fields: WhoAccount, Account: name}) }

func (p *Person) setRealname(name string) { p.learn(&WhoRow{Fields: WhoRealname, Realname: name}) }

// learn takes those of a user, a host, a server, an account and a real name that row gives.
func (p *Person) learn(row *WhoRow) { p.update(row.applyTo) }

// splitMask splits a message source into a nick and "!user@host".
func splitMask(mask string) (nick, address string) {
	for i := range len(mask) {
		if mask[i] == '!' || mask[i] == '@' {
			return mask[:i], mask[i:]
		}
	}
	return mask, ""
}

func splitAddress(address string) (user, host string) {
	nuh, _ := ircmsg.ParseNUH(address)
	return nuh.User, nuh.Host
}
