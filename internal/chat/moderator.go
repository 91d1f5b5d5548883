package chat

import (
	"fmt"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// A Moderator acts on the people in one channel. A target is a nick, a host or a mask.
type Moderator struct {
	Channel string
	// buffer is where the outcome is shown.
	buffer *Buffer
}

// Moderator returns one for a channel of the buffer's network.
func (b *Buffer) Moderator(channel string) Moderator { return Moderator{channel, b} }

func (m Moderator) conn() *conn { return m.buffer.Network.conn }

// A Standing is someone's place in a channel.
type Standing struct {
	Member, Operator, Voiced bool
	// Moderates is set for any rank above voice, and Promotes for any above half-operator.
	Moderates, Promotes bool
}

// Standing returns the place of nick in the channel.
func (m Moderator) Standing(nick string) Standing {
	return withCore(m.conn(), func(core *engine.Core) Standing {
		state := core.State()
		channel := state.Channel(m.Channel)
		if channel == nil {
			return Standing{}
		}
		member, in := channel.Member(state.Person(nick))
		ranks := member.Prefixes
		return Standing{
			Member: in, Operator: strings.Contains(ranks, "@"), Voiced: strings.Contains(ranks, "+"),
			Moderates: strings.Trim(ranks, "+") != "", Promotes: strings.Trim(ranks, "%+") != "",
		}
	})
}

// SetModes makes one change, such as "+o", for each argument, in as few lines as the server allows.
func (m Moderator) SetModes(change string, args []string) {
	var most, width int
	m.conn().client.Do(func(core *engine.Core) {
		support := core.State().ISupport()
		most, width = modesPerLine(support), wire.ListWidth-len(m.Channel)
	})
	for group := range wire.Pack(slices.Values(args), width-most, most) {
		modes := change[:1] + strings.Repeat(change[1:], len(group))
		m.buffer.Outbox.Send(wire.New("MODE", append([]string{m.Channel, modes}, group...)...))
	}
}

func modesPerLine(support *ircstate.ISupport) int {
	const (
		unadvertised = 3
		fitting      = 13 // the parameters that a line may have, after the channel and the modes
	)
	if value, advertised := support.Get("MODES"); advertised && value == "" {
		return fitting
	}
	return min(support.Int("MODES", unadvertised), fitting)
}

// Kick removes people from the channel. The reason may be empty.
func (m Moderator) Kick(nicks []string, reason string) {
	for _, nick := range nicks {
		kick := wire.New("KICK", m.Channel, nick)
		if reason != "" {
			kick.Params = append(kick.Params, reason)
		}
		m.buffer.Outbox.Send(kick)
	}
}

// Invite invites people to the channel.
func (m Moderator) Invite(nicks []string) {
	for _, nick := range nicks {
		m.buffer.Outbox.Send(wire.New("INVITE", nick, m.Channel))
	}
}

// Has reports whether the server keeps that kind of list.
func (m Moderator) Has(kind ListKind) bool {
	_, err := m.maskList(kind)
	return err == nil
}

func (m Moderator) maskList(kind ListKind) (maskList, error) {
	list := withCore(m.conn(), func(core *engine.Core) maskList { return maskListOf(core.State().ISupport(), kind) })
	if list.mode == 0 {
		return list, fmt.Errorf("this server has no %s list", kind)
	}
	return list, nil
}

func (m Moderator) self() hostmask.Person {
	return withCore(m.conn(), func(core *engine.Core) hostmask.Person { return personOf(core.State().Self()) })
}

// splitTargets returns the nicks among targets, and the rest as complete masks.
func splitTargets(targets []string) (nicks, masks []string) {
	for _, target := range targets {
		if hostmask.IsNick(target) {
			nicks = append(nicks, target)
		} else {
			masks = append(masks, hostmask.Complete(target))
		}
	}
	return nicks, masks
}

// Hazard returns why the user should confirm before targets are added to a list, or "".
func (m Moderator) Hazard(kind ListKind, targets []string) string {
	list, _ := m.maskList(kind)
	self := m.self()
	for _, target := range targets {
		switch mask := hostmask.Complete(target); {
		case strings.Trim(mask, "*!@") == "":
			return mask + " matches everyone."
		case list.Matches(mask, self):
			return mask + " matches you."
		}
	}
	return ""
}

// Add puts targets on a list, each nick by the mask that suits its person. It then calls added, if that is not nil.
func (m Moderator) Add(kind ListKind, targets []string, added func()) error {
	list, err := m.maskList(kind)
	if err != nil {
		return err
	}
	nicks, masks := splitTargets(targets)
	identifyAll(m.conn(), nicks, len(list.Account) > 0, func(people []hostmask.Person, err error) {
		if err != nil {
			m.buffer.ShowError(fmt.Sprintf("No %s was set: %s", kind, explain(err)))
			return
		}
		for _, p := range people {
			if p.Host == "" {
				m.buffer.ShowError(fmt.Sprintf("The server knows of no %s. For the nick itself, give the mask %[1]s!*@*", p.Nick))
			} else if mask := list.For(p, m.self()); !slices.Contains(masks, mask) {
				masks = append(masks, mask)
				m.reportOthers(list, mask, nicks)
			}
		}
		for i, mask := range masks {
			masks[i] = list.entry(mask)
		}
		m.SetModes("+"+string(list.mode), masks)
		if added != nil && len(masks) > 0 {
			added()
		}
	})
	return nil
}

// reportOthers says which members a mask covers, besides those for whom it was meant.
func (m Moderator) reportOthers(list maskList, mask string, meant []string) {
	const named = 5
	others := withCore(m.conn(), func(core *engine.Core) (others []string) {
		if channel := core.State().Channel(m.Channel); channel != nil {
			for member := range channel.Members() {
				isMeant := func(nick string) bool { return list.Mapping.Equal(nick, member.Name()) }
				if list.Matches(mask, personOf(member.Person)) && !slices.ContainsFunc(meant, isMeant) {
					others = append(others, member.Name())
				}
			}
		}
		return others
	})
	slices.Sort(others)
	if len(others) > named {
		others = append(others[:named], fmt.Sprintf("%d more", len(others)-named))
	}
	if len(others) > 0 {
		m.buffer.show(Info, mask+" also matches "+joinWords(others))
	}
}

// KickBan bans people and then kicks them, so that they cannot rejoin in between.
func (m Moderator) KickBan(nicks []string, reason string) error {
	if _, masks := splitTargets(nicks); len(masks) > 0 {
		return fmt.Errorf("only a nick can be kicked; use /ban for %s", masks[0])
	}
	return m.Add(Bans, nicks, func() { m.Kick(nicks, reason) })
}

// Remove takes masks off a list, and for a nick, every entry that matches its person.
func (m Moderator) Remove(kind ListKind, targets []string) error {
	list, err := m.maskList(kind)
	if err != nil {
		return err
	}
	nicks, _ := splitTargets(targets)
	failed := func(err error) bool {
		if err != nil {
			m.buffer.ShowError(fmt.Sprintf("No %s was removed: %s", kind, explain(err)))
		}
		return err != nil
	}
	identifyAll(m.conn(), nicks, len(list.Account) > 0, func(people []hostmask.Person, err error) {
		if failed(err) {
			return
		}
		m.conn().gather((*engine.Core).Send, wire.New("MODE", m.Channel, "+"+string(list.mode)), func(replies []engine.Message, err error) {
			if !failed(err) {
				m.SetModes("-"+string(list.mode), m.entriesFor(kind, list, targets, people, replies))
			}
		})
	})
	return nil
}

// entriesFor picks the entries that targets stand for, and reports any target that has none. people has the nicks among them.
func (m Moderator) entriesFor(kind ListKind, list maskList, targets []string, people []hostmask.Person, replies []engine.Message) (entries []string) {
	for _, target := range targets {
		covers := func(e listEntry) bool {
			return list.Mapping.Equal(e.text, target) || list.Mapping.Equal(e.mask, hostmask.Complete(target))
		}
		if hostmask.IsNick(target) {
			person := people[0]
			people, covers = people[1:], func(e listEntry) bool { return list.Matches(e.mask, person) }
		}
		found := false
		for i := range replies {
			if e, ok := list.read(&replies[i].Message); ok && covers(e) {
				if found = true; !slices.Contains(entries, e.text) {
					entries = append(entries, e.text)
				}
			}
		}
		if !found {
			m.buffer.ShowError(fmt.Sprintf("Nothing on the %s list of %s matches %s", kind, m.Channel, target))
		}
	}
	return entries
}
