package network

import (
	"math/bits"

	"example.com/sluice/internal/network/notices"
)

// An overflow is something that is dropped at a limit, where no source can be slowed instead.
type overflow struct {
	what string
	// told follows the network's name in the notice.
	told string
}

var (
	positionOverflow  = overflow{"positions", "has too many device names, so Sluice forgets the one that is furthest behind. That device will be treated as new."}
	noticeOverflow    = overflow{"notices", "has too many notices, so the oldest leave the list. Their headlines stay in your conversation with " + BotNick + "."}
	redactionOverflow = overflow{"redactions", "is deleting messages faster than Sluice can look for their copies, so parts of some may stay in history."}
	ctcpOverflow      = overflow{"CTCP requests", "is sending you CTCP requests too fast, so Sluice ignores some. Messages, actions and file offers are not affected."}
)

// overflowed is the kind of notice that tells of an overflow.
const overflowed notices.Kind = "limit"

// countOverflow counts one drop, and tells the user of the first. It logs
// the count each time that has doubled, so that a flood cannot fill the log.
func (ns *Notices) countOverflow(n Locked, o overflow) {
	if ns.overflows == nil {
		ns.overflows = map[overflow]uint{}
	}
	ns.overflows[o]++
	count := ns.overflows[o]
	if bits.OnesCount(count) == 1 {
		n.Network.Log.Warn("dropping at a limit", "what", o.what, "dropped", count)
	}
	if count == 1 {
		ns.raise(n, overflowed, o.what, "", n.Network.Name+" "+o.told)
	}
}
