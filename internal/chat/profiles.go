package chat

import (
	"errors"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// These tell the engine who wants a lookup.
const (
	visibleAsker metadata.Asker = iota + 1
	whoisAsker
)

const (
	rplWhoisAccount  = "330"
	rplWhoisActually = "338"
)

// Profiles reads and refreshes what a network knows of people, and sets our own profile.
type Profiles struct {
	network *Network
	// latest is the only Whois that still waits for the engine's lookup.
	latest *Whois
}

// Of returns the cached profile of a nick or a channel. It causes no lookup.
func (p *Profiles) Of(name string) metadata.Profile {
	return withCore(p.network.conn, func(core *engine.Core) metadata.Profile { return cachedProfile(core, name) })
}

func cachedProfile(core *engine.Core, name string) metadata.Profile {
	if subject := core.State().Subject(name); subject != nil {
		return core.Profiles().Of(subject)
	}
	return nil
}

// DisplayName returns a profile's display name on one line and without formatting, or "".
func DisplayName(profile metadata.Profile) string {
	return strings.Join(strings.Fields(ircfmt.Strip(profile.Get(metadata.DisplayName))), " ")
}

// SetOwn sets a key of our own profile, or removes it if value is empty.
func (p *Profiles) SetOwn(key, value string, done func(error)) error {
	conn, params := p.network.conn, []string{"*", "SET", key}
	if !p.Supported() {
		return metadata.ErrUnsupported
	}
	if value != "" {
		params = append(params, value)
	}
	conn.query(wire.New("METADATA", params...), func(_ []engine.Message, err error) { done(err) })
	return nil
}

// Supported reports whether the network has profiles.
func (p *Profiles) Supported() bool {
	return withCore(p.network.conn, func(core *engine.Core) metadata.Dialect { return core.Profiles().Dialect() }) != metadata.None
}

// Whois asks about a person. The result fills in as the answers arrive.
func (p *Profiles) Whois(nick string) *Whois {
	n, w := p.network, &Whois{Nick: nick, Profile: p.Of(nick), Refreshing: true}
	n.conn.query(wire.New("WHOIS", nick), func(replies []engine.Message, _ error) {
		for i := range replies {
			w.replies = append(w.replies, whoisFacts(&replies[i])...)
		}
	})
	if !n.viaSluice {
		p.latest = w
		if err := withCore(n.conn, func(core *engine.Core) error { return core.Profiles().Refresh(whoisAsker, nick) }); err != nil {
			w.refreshed(nil, err)
		}
		return w
	}
	n.conn.query(wire.New("SLUICE", "REFRESH", nick), func(replies []engine.Message, err error) {
		var profile metadata.Profile
		for _, u := range updatesIn(replies) {
			profile = append(profile, u.Entry)
		}
		slices.SortFunc(profile, func(a, b metadata.Entry) int { return strings.Compare(a.Key, b.Key) })
		w.refreshed(profile, err)
	})
	return w
}

func (p *Profiles) lookedUp(a metadata.Answer) {
	if p.latest != nil && slices.Contains(a.Askers, whoisAsker) && p.network.buffers.mapping.Equal(p.latest.Nick, a.Target) {
		p.latest.refreshed(a.Profile, a.Err)
	}
}

// A Whois gathers one person's profile and WHOIS replies.
type Whois struct {
	Nick string
	// Profile is the cached one while Refreshing is set, and if the refresh has failed with Err.
	Profile    metadata.Profile
	Refreshing bool
	Err        error

	replies []Fact
}

// A Fact is one labelled thing that is known of a person.
type Fact struct {
	Label, Value string
}

// Facts returns the profile's entries and then the WHOIS replies.
func (w *Whois) Facts() (facts []Fact) {
	for _, entry := range w.Profile {
		if !strings.HasPrefix(entry.Key, "soju.im/") { // those are our own settings, kept by the bouncer
			facts = append(facts, Fact{entry.Key, entry.Value})
		}
	}
	return append(facts, w.replies...)
}

func (w *Whois) refreshed(profile metadata.Profile, err error) {
	w.Refreshing = false
	if err == nil {
		w.Profile = profile
	} else if !errors.Is(err, metadata.ErrUnsupported) {
		w.Err = err
	}
}

func whoisFacts(m *engine.Message) []Fact {
	param := func(i int) string { return wire.Param(&m.Message, i) }
	switch m.Command {
	case irc.RPL_WHOISUSER:
		return []Fact{{"real name", m.Text()}, {"address", param(2) + "@" + param(3)}}
	case irc.RPL_WHOISSERVER:
		return []Fact{{"server", param(2)}}
	case irc.RPL_WHOISCHANNELS:
		return []Fact{{"channels", m.Text()}}
	case irc.RPL_WHOISIDLE:
		facts := []Fact{{"idle", formatSeconds(param(2))}}
		if since := parseUnix(param(3)); !since.IsZero() {
			facts = append(facts, Fact{"online since", formatTime(since)})
		}
		return facts
	case rplWhoisActually:
		return []Fact{{"real address", formatParam(&m.Message, "middle", 0)}}
	case irc.ERR_NOSUCHNICK:
		return []Fact{{"offline", "/whowas " + param(1) + " shows who last had this nick"}}
	case irc.RPL_AWAY:
		return []Fact{{"away", m.Text()}}
	case rplWhoisAccount:
		return []Fact{{"account", param(2)}}
	case irc.RPL_ENDOFWHOIS, irc.RPL_WHOISKEYVALUE:
		return nil
	default:
		return []Fact{{"note", strings.Join(m.Params[min(2, len(m.Params)):], " ")}}
	}
}
