package ircstate

import "strings"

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

// applyTo returns r with the user, host, server, account and real name that the row gives.
func (row *WhoRow) applyTo(r record) record {
	if row.Fields&(WhoUser|WhoHost) != 0 {
		oldUser, oldHost := splitAddress(r.address)
		user, host := row.field(WhoUser, row.User, oldUser), row.field(WhoHost, row.Host, oldHost)
		if user != "" && host != "" && (user != oldUser || host != oldHost) {
			r.address = "!" + user + "@" + host
		}
	}
	r.server = row.field(WhoServer, row.Server, r.server)
	r.realname = row.field(WhoRealname, row.Realname, r.realname)
	r.account = row.field(WhoAccount, row.Account, r.account)
	if r.account == "*" {
		r.account = "" // as ACCOUNT and JOIN spell it
	}
	r.known |= row.Fields & (WhoAccount | WhoRealname)
	return r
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
			var held *ranks
			p, held = t.addMember(mask, c)
			if held != nil && row.Fields&WhoRanks != 0 {
				t.setRanks(held, row.Flags)
			}
		}
		if p != nil {
			t.applyWhoRow(p, row)
			people = append(people, p)
		}
	}
	t.store.compact(&t.people)
	return people
}

func (t *Tracker) applyWhoRow(p *Person, row *WhoRow) {
	p.update(func(r record) record {
		if row.Fields&WhoPresence != 0 && row.Flags != "" {
			r.away = row.Flags[0] == 'G'
			r.whoFlags = strings.Map(func(c rune) rune {
				if strings.ContainsRune(t.support.prefixSymbols, c) {
					return -1
				}
				return c
			}, row.Flags[1:])
		}
		return row.applyTo(r)
	})
}
