package ircstate

import (
	"strings"
	"unique"
)

// WhoFields is a set of the facts that a [WhoRow] can give.
type WhoFields uint8

// The facts in a WHO reply.
const (
	WhoUser WhoFields = 1 << iota
	WhoHost
	WhoServer
	WhoPresence // here or gone, and marks such as *, from Flags
	WhoRanks    // the membership prefixes, from Flags
	WhoAccount
	WhoRealname
)

// A WhoRow is what one 352 or 354 says of a person.
type WhoRow struct {
	// Fields says which of the facts below hold. Nick always does.
	Fields   WhoFields
	Nick     string
	User     string
	Host     string
	Server   string
	Flags    string
	Account  string // "" if logged out
	Realname string
}

// field returns value if the row has the field, and otherwise old.
func (row *WhoRow) field(field WhoFields, value, old string) string {
	if row.Fields&field != 0 {
		return value
	}
	return old
}

// ApplyWho takes rows about the members of a channel, adding any that were
// missing. If we are not in the channel, or it is "", only people already
// known are updated. It returns the people that the rows described.
func (t *Tracker) ApplyWho(channel string, rows []WhoRow) []*Person {
	c := t.channelOf(channel)
	people := make([]*Person, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		p, mask := t.Person(row.Nick), row.Nick
		if p != nil && t.IsNonMember(p) && row.Fields&WhoUser != 0 && row.Fields&WhoHost != 0 {
			mask += "!" + row.User + "@" + row.Host
			t.upsert(splitMask(mask))
		}
		if c != nil {
			var m *membership
			p, m = t.addMember(mask, c)
			if m != nil && row.Fields&WhoRanks != 0 {
				t.setRanks(m, row.Flags)
			}
		}
		if p != nil {
			t.applyWhoRow(p, row)
			people = append(people, p)
		}
	}
	return people
}

func (t *Tracker) applyWhoRow(p *Person, row *WhoRow) {
	p.learn(row)
	info := p.sharedInfo()
	info.server = row.field(WhoServer, row.Server, info.server)
	if row.Fields&WhoPresence != 0 && row.Flags != "" {
		p.away = row.Flags[0] == 'G'
		info.whoFlags = strings.Map(func(r rune) rune {
			if strings.ContainsRune(t.support.prefixSymbols, r) {
				return -1
			}
			return r
		}, row.Flags[1:])
	}
	p.shared = unique.Make(info)
}
