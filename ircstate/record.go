package ircstate

import (
	"encoding/binary"
	"slices"
	"strings"
	"unique"
)

// People are most of a bouncer's memory, so what is known of each is packed
// into a page of text that many share. A Go object for each person's text
// would take half as much again, and double the garbage collector's work.

// pageSize is also the most memory that a caller keeps alive by keeping a nick.
const pageSize = 2048

// A record is what is known of a person, apart from their channels.
type record struct {
	nick string
	// address is "!user@host", or "" while it is unknown.
	address           string
	account, realname string
	server            string
	whoFlags          string    // flags that are neither presence nor rank
	known             WhoFields // tells an empty account or real name from an unknown one
	away              bool
}

// A packed record is a byte of flags, and then these, with each number as a uvarint:
//
//	len(nick) len(mask) mask len(account) account len(realname) realname len(whoFlags) whoFlags server
//
// The flags are the known fields and the two below. The server is an index into the page's.
const (
	flagAway           = 1 << 0
	flagRealnameIsNick = 1 << 1 // as many clients have it; the real name is then stored as empty
	flagsKnown         = byte(WhoAccount | WhoRealname)
)

// A page holds packed records. It is only appended to, so the strings cut from it never change.
type page struct {
	store   *store
	text    strings.Builder
	servers []unique.Handle[string]
}

// A store holds the records and the memberships of one connection's people.
type store struct {
	last *page // which new records go to
	// used counts the bytes of current records, and wasted those of the records that they replaced.
	used, wasted int
	// grown is set when a page is added, until the next check for waste.
	grown bool
	membershipTable
}

func newStore() *store {
	s := &store{membershipTable: newMembershipTable()}
	s.last = &page{store: s}
	return s
}

// newPerson returns a person who has r as their record, and is in no table or channel.
func (s *store) newPerson(r record) *Person {
	p := &Person{}
	s.write(p, r)
	return p
}

// write gives p a copy of r, whose parts may be slices of a much longer line.
func (s *store) write(p *Person, r record) {
	flags := byte(r.known) & flagsKnown
	if r.away {
		flags |= flagAway
	}
	if r.realname == r.nick {
		flags, r.realname = flags|flagRealnameIsNick, ""
	}
	packed := append(make([]byte, 0, 256), flags)
	packed = binary.AppendUvarint(packed, uint64(len(r.nick)))
	packed = binary.AppendUvarint(packed, uint64(len(r.nick)+len(r.address)))
	packed = append(append(packed, r.nick...), r.address...)
	for _, field := range [...]string{r.account, r.realname, r.whoFlags} {
		packed = append(binary.AppendUvarint(packed, uint64(len(field))), field...)
	}

	to := s.pageFor(len(packed) + binary.MaxVarintLen16)
	packed = binary.AppendUvarint(packed, uint64(to.serverIndex(r.server)))
	p.page, p.offset = to, uint16(to.text.Len())
	to.text.Write(packed)
	s.used += len(packed)
}

// pageFor returns a page with room for size bytes. A record larger than pageSize gets a page to itself.
func (s *store) pageFor(size int) *page {
	if s.last.text.Cap() == 0 || s.last.text.Len()+size > pageSize {
		s.last, s.grown = &page{store: s}, true
		s.last.text.Grow(max(size, pageSize))
	}
	return s.last
}

// serverIndex returns the number by which the page's records refer to a server. Zero means none.
func (g *page) serverIndex(name string) int {
	if name == "" {
		return 0
	}
	i := slices.IndexFunc(g.servers, func(h unique.Handle[string]) bool { return h.Value() == name })
	if i < 0 {
		i, g.servers = len(g.servers), append(g.servers, unique.Make(name))
	}
	return i + 1
}

// discard counts a record of a size as waste. It stays readable for as long as a Person refers to it.
func (s *store) discard(size int) { s.used, s.wasted = s.used-size, s.wasted+size }

// compact moves everyone's record to new pages if over an eighth of the old ones is waste,
// and fits the table to its people. The cost is thus a constant for each change, on average.
// It waits until a page has been added, so that a netsplit, which adds none, is not slowed.
func (s *store) compact(people *nickTable) {
	grown := s.grown
	if s.grown = false; !grown || s.wasted <= max(s.used/8, pageSize) {
		return
	}
	people.resize(people.count)
	s.last, s.used, s.wasted = &page{store: s}, 0, 0
	for p := range people.all() {
		r, _ := p.unpack()
		s.write(p, r)
	}
}

// packed returns the text of p's page from their record on.
func (p *Person) packed() string {
	if p.page == nil {
		return "\x00\x00\x00\x00\x00\x00\x00" // the zero Person has an empty record
	}
	return p.page.text.String()[p.offset:]
}

// mask returns nick!user@host, the length of the nick, and what follows in the page.
func (p *Person) mask() (mask string, nickLen int, rest string) {
	nickLen, rest = cutNumber(p.packed()[1:])
	mask, rest = cutField(rest)
	return mask, nickLen, rest
}

// unpack returns p's record, and its size when packed.
func (p *Person) unpack() (r record, size int) {
	packed := p.packed()
	flags := packed[0]
	mask, nickLen, rest := p.mask()
	r = record{nick: mask[:nickLen], address: mask[nickLen:], known: WhoFields(flags & flagsKnown), away: flags&flagAway != 0}
	r.account, rest = cutField(rest)
	r.realname, rest = cutField(rest)
	r.whoFlags, rest = cutField(rest)
	server, rest := cutNumber(rest)
	if server > 0 {
		r.server = p.page.servers[server-1].Value()
	}
	if flags&flagRealnameIsNick != 0 {
		r.realname = r.nick
	}
	return r, len(packed) - len(rest)
}

func (p *Person) record() record {
	r, _ := p.unpack()
	return r
}

// update applies a change to p's record.
func (p *Person) update(change func(record) record) {
	old, size := p.unpack()
	if r := change(old); r != old {
		p.page.store.discard(size)
		p.page.store.write(p, r)
	}
}

func cutNumber(s string) (n int, rest string) {
	if s[0] < 0x80 {
		return int(s[0]), s[1:]
	}
	long, size := binary.Uvarint([]byte(s[:min(len(s), binary.MaxVarintLen64)]))
	return int(long), s[size:]
}

func cutField(s string) (field, rest string) {
	n, rest := cutNumber(s)
	return rest[:n], rest[n:]
}
