package ircstate

import (
	"iter"
	"math"
	"strings"
	"unique"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Person is someone on the network. There is one record for them however many channels they
// share with us. The pointer stays the same through a change of nick, so other packages may
// use it as a key.
type Person struct {
	// text is the nick, the address, the account and the real name, in one
	// allocation: people are most of a bouncer's memory.
	text        string
	memberships membershipList
	shared      unique.Handle[sharedInfo]

	nickLen, addressLen, accountLen uint16

	away  bool
	known WhoFields // tells an empty account or real name from an unknown one
}

// An identity is Person.text split into its parts.
type identity struct {
	nick string
	// address is "!user@host", or "" while it is unknown.
	address           string
	account, realname string
}

// A sharedInfo holds the fields that are the same for many people, so that they are stored once.
type sharedInfo struct {
	slots    *[]*Channel // the Tracker's
	server   string
	whoFlags string // flags that are neither presence nor rank
}

// Name returns the person's nick.
func (p *Person) Name() string { return p.text[:p.nickLen] }

// Mask returns nick!user@host, or the nick alone while the rest is unknown.
func (p *Person) Mask() string { return p.text[:int(p.nickLen)+int(p.addressLen)] }

// UserHost returns the person's user name and host, which are empty until known.
func (p *Person) UserHost() (user, host string) {
	nuh, _ := ircmsg.ParseNUH(p.Mask())
	return nuh.User, nuh.Host
}

// Realname returns the person's real name and whether it is known.
func (p *Person) Realname() (name string, known bool) {
	return p.identity().realname, p.known&WhoRealname != 0
}

// Account returns the account that the person is logged in to, "" for none,
// and whether that is known.
func (p *Person) Account() (name string, known bool) {
	return p.identity().account, p.known&WhoAccount != 0
}

// Away reports whether the person was away when last heard of.
func (p *Person) Away() bool { return p.away }

// Server returns the server that WHO last placed the person on, if any.
func (p *Person) Server() string { return p.sharedInfo().server }

// WhoFlags returns the person's flags from the last WHO, other than presence and rank, such as
// * for an operator.
func (p *Person) WhoFlags() string { return p.sharedInfo().whoFlags }

// Channels yields the channels that the person shares with us.
func (p *Person) Channels() iter.Seq[*Channel] {
	return func(yield func(*Channel) bool) {
		for _, s := range p.memberships.all() {
			if !yield(p.channelAt(s)) {
				return
			}
		}
	}
}

func (p *Person) channelAt(m membership) *Channel { return (*p.sharedInfo().slots)[m.slot] }

func (p *Person) membershipIn(c *Channel) *membership {
	if at, found := p.memberships.search(c.slot); found && p.channelAt(p.memberships.all()[at]) == c {
		return &p.memberships.all()[at]
	}
	return nil
}

func (p *Person) address() string { return p.Mask()[p.nickLen:] }

func (p *Person) identity() identity {
	rest := p.text[len(p.Mask()):]
	return identity{p.Name(), p.address(), rest[:p.accountLen], rest[p.accountLen:]}
}

// setIdentity stores a copy of id, whose parts may be slices of a much longer line.
func (p *Person) setIdentity(id identity) {
	if id == p.identity() {
		return
	}
	// No line is long enough for these to cut anything.
	id.address = id.address[:min(len(id.address), math.MaxUint16)]
	id.account = id.account[:min(len(id.account), math.MaxUint16)]
	// Unlike +, Join copies even when all parts but one are empty.
	p.text = strings.Join([]string{id.nick, id.address, id.account, id.realname}, "")
	p.nickLen, p.addressLen, p.accountLen = uint16(len(id.nick)), uint16(len(id.address)), uint16(len(id.account))
}

func (p *Person) setMask(nick, address string) {
	id := p.identity()
	id.nick, id.address = nick, address
	p.setIdentity(id)
}

// learn takes those of a user, a host, an account and a real name that row gives.
func (p *Person) learn(row *WhoRow) {
	id := p.identity()
	if row.Fields&(WhoUser|WhoHost) != 0 {
		oldUser, oldHost := p.UserHost()
		user, host := row.field(WhoUser, row.User, oldUser), row.field(WhoHost, row.Host, oldHost)
		if user != "" && host != "" && (user != oldUser || host != oldHost) {
			id.address = "!" + user + "@" + host
		}
	}
	id.realname = row.field(WhoRealname, row.Realname, id.realname)
	id.account = row.field(WhoAccount, row.Account, id.account)
	if id.account == "*" {
		id.account = "" // as ACCOUNT and JOIN spell it
	}
	p.known |= row.Fields & (WhoAccount | WhoRealname)
	p.setIdentity(id)
}

func (p *Person) setUserHost(user, host string) {
	p.learn(&WhoRow{Fields: WhoUser | WhoHost, User: user, Host: host})
}

func (p *Person) setAccount(name string) { p.learn(&WhoRow{Fields: WhoAccount, Account: name}) }

func (p *Person) setRealname(name string) { p.learn(&WhoRow{Fields: WhoRealname, Realname: name}) }

func (p *Person) sharedInfo() sharedInfo {
	if p.shared == (unique.Handle[sharedInfo]{}) {
		return sharedInfo{}
	}
	return p.shared.Value()
}

// splitMask splits a message source into a nick and "!user@host".
func splitMask(mask string) (nick, address string) {
	for i := range len(mask) {
		if mask[i] == '!' || mask[i] == '@' {
			return mask[:i], mask[i:]
		}
	}
	return mask, ""
}
