package chat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/internal/quirks"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// A ListKind is one of a channel's lists of masks.
type ListKind string

// The lists.
const (
	Bans       ListKind = "ban"
	Quiets     ListKind = "quiet"
	Invites    ListKind = "invite"
	Exceptions ListKind = "exception"
)

// A maskList says how a server keeps one kind of list.
type maskList struct {
	hostmask.Syntax
	// mode is zero if the server has no such list.
	mode byte
	// Where quiets are kept among the bans, mute has the prefixes that mark them, and muted says which of the two this is.
	mute  []string
	muted bool
}

func isListMode(support *ircstate.ISupport, mode byte) bool {
	changes := support.ParseModes([]string{"+" + string(mode)})
	return len(changes) == 1 && changes[0].Kind == ircstate.ListMode
}

func maskListOf(support *ircstate.ISupport, kind ListKind) maskList {
	token := func(name string) string { value, _ := support.Get(name); return value }
	extbans := quirks.ReadExtbans(token("EXTBAN"), token("ACCOUNTEXTBAN"), isListMode(support, 'q'))
	l := maskList{Syntax: hostmask.Syntax{Mapping: support.CaseMapping(), Account: extbans.Account}}
	switch {
	case kind == Invites:
		l.mode = cmp.Or(token("INVEX"), "I")[0]
	case kind == Exceptions:
		l.mode = cmp.Or(token("EXCEPTS"), "e")[0]
	case kind == Quiets && isListMode(support, 'q'):
		l.mode = 'q'
	case kind == Bans || len(extbans.Mute) > 0:
		l.mode, l.mute, l.muted = 'b', extbans.Mute, kind == Quiets
	}
	if !isListMode(support, l.mode) {
		l.mode = 0
	}
	return l
}

// entry returns a mask as the list holds it.
func (l maskList) entry(mask string) string {
	if _, marked := hostmask.CutPrefix(mask, l.mute); l.muted && !marked {
		return l.mute[0] + mask
	}
	return mask
}

// A listEntry is one row of a list's reply.
type listEntry struct {
	// text is the entry as the server has it, and mask the same without a prefix that makes it a quiet.
	text, mask string
	setter     string
	set        time.Time
}

// parseListEntry reads a row of any of the lists.
func parseListEntry(m *ircmsg.Message) (e listEntry, ok bool) {
	first := 2
	switch m.Command {
	case wire.RplQuietList:
		first++ // after the mode's letter
	case irc.RPL_BANLIST, irc.RPL_INVITELIST, irc.RPL_EXCEPTLIST, wire.RplReopList: // the last is OFTC's quiet list
	default:
		return e, false
	}
	e.text, e.mask = wire.Param(m, first), wire.Param(m, first)
	e.setter, _, _ = strings.Cut(wire.Param(m, first+1), "!")
	e.set = parseUnix(wire.Param(m, first+2))
	return e, e.text != ""
}

// read returns the entry in m, if it belongs to this list.
func (l maskList) read(m *ircmsg.Message) (listEntry, bool) {
	e, ok := parseListEntry(m)
	var muted bool
	e.mask, muted = hostmask.CutPrefix(e.text, l.mute)
	return e, ok && muted == l.muted
}

// parseUnix returns the zero time unless text is a positive number of seconds.
func parseUnix(text string) time.Time {
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds > 0 {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}

// A MaskTable shows one of a channel's lists.
type MaskTable struct {
	*Table
	moderator Moderator
	list      maskList
}

// List asks for one of the channel's lists.
func (m Moderator) List(kind ListKind) (*MaskTable, error) {
	list, err := m.maskList(kind)
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("The %s list of %s", kind, m.Channel), 2, Column{Title: "Mask", Share: 5}, Column{Title: "Set by", Share: 2}, Column{"When", 3, true})
	t.fill(m.conn(), wire.New("MODE", m.Channel, "+"+string(list.mode)), func(reply *ircmsg.Message) {
		if e, ok := list.read(reply); ok {
			when := ""
			if !e.set.IsZero() {
				when = e.set.Local().Format("2006-01-02 15:04")
			}
			t.add(e.text, e.set.Unix(), e.mask, e.setter, when)
		}
	})
	return &MaskTable{t, m, list}, nil
}

// Remove takes an entry off the list, by its row's key. The row goes once the server has agreed.
func (t *MaskTable) Remove(key string) {
	t.Err = nil
	t.moderator.conn().submit((*engine.Core).Send, wire.New("MODE", t.moderator.Channel, "-"+string(t.list.mode), key), request{done: func(err error) {
		if err != nil {
			t.Err = fmt.Errorf("not removed: %s", explain(err))
		} else {
			t.remove(key)
		}
	}})
}
