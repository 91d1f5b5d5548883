package network

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
)

// Two connections in a row that end within shortLife are reported as a fault.
// A single drop is not: the next attempt is a second away, and fills the gap.
const shortLife = time.Minute

// health watches the upstream connection, and raises and clears the notices about it.
type health struct {
	// fault is why the last attempt failed, while we are not connected.
	fault       string
	connectedAt time.Time // zero while not connected
	shortLives  int
	// notLoggedIn is set if this connection's optional login has failed.
	notLoggedIn  bool
	cancelStable func()
	connections  int
}

func (h *health) connected(n Locked) {
	h.fault, h.connectedAt = "", n.Core.Now()
	h.connections++
	n.Network.env.Changed(n)
	n.Notices.clear(n, notices.Connection, "", "Connected to "+n.Network.Name)
	if !h.notLoggedIn && !n.Core.AwaitsLogin() {
		n.Notices.clear(n, notices.Login, "", "Logged in to "+n.Network.Name)
	}
	h.checkNick(n)
	h.awaitStable(n)
}

func (h *health) awaitStable(n Locked) {
	h.cancelStable = n.After(h.connectedAt.Add(shortLife).Sub(n.Core.Now()), func(n Locked) {
		h.shortLives = 0
		n.Notices.clear(n, notices.Dropped, "", "The connection to "+n.Network.Name+" is stable again")
	})
}

func (h *health) disconnected(n Locked, err error) {
	wasConnected := !h.connectedAt.IsZero()
	if wasConnected {
		h.cancelStable()
	}
	lived := n.Core.Now().Sub(h.connectedAt)
	h.connectedAt, h.notLoggedIn = time.Time{}, false
	defer n.Network.env.Changed(n)
	if errors.Is(err, engine.ErrReconfigured) || errors.Is(err, engine.ErrRequested) {
		return
	}
	cause, remedy := diagnose(n.Network.Name, err)
	refusal, refused := errors.AsType[*engine.ServerError](err)
	switch {
	case refused && refusal.Throttled() && (n.Notices.list.HasFault(notices.Connection) || n.Notices.list.HasFault(notices.Dropped)):
		// Our retries caused the throttling, so the fault that caused the retries stays the one reported.
		h.fault = cmp.Or(h.fault, cause)
	case !wasConnected:
		h.fault = cause
		n.Notices.raise(n, notices.Connection, "", cause, faultText("Cannot connect to "+n.Network.Name, cause, remedy+" Sluice keeps trying."))
	case lived < shortLife:
		h.shortLives++
		if h.shortLives > 1 {
			if !refused {
				remedy = "The server gave no reason. Sluice reconnects, and joins your channels more slowly in case their member lists were too much at once."
			}
			n.Notices.raise(n, notices.Dropped, "", cause, faultText(n.Network.Name+" keeps dropping the connection", cause, remedy))
		}
	}
}

func (h *health) loginFailed(n Locked, err error) {
	h.notLoggedIn = true
	cause, remedy := diagnose(n.Network.Name, err)
	n.Notices.raise(n, notices.Login, "", cause, faultText("You are not logged in to "+n.Network.Name, cause, remedy))
}

func (h *health) loggedIn(n Locked) {
	h.notLoggedIn = false
	if n.Core.Ready() {
		n.Notices.clear(n, notices.Login, "", "Logged in to "+n.Network.Name)
	}
}

func (*health) checkNick(n Locked) {
	if wanted, taken := n.Core.NickTaken(); taken {
		n.Notices.raise(n, notices.Nick, "", wanted, fmt.Sprintf("The nick %s is taken on %s, so you are %s. Sluice takes it back when it is free, or /nick chooses another.",
			wanted, n.Network.Name, n.Core.Nick()))
	} else {
		n.Notices.clear(n, notices.Nick, "", "Your nick on "+n.Network.Name+" is now "+n.Core.Nick())
	}
}

func (*health) joinFailed(n Locked, e engine.JoinFailed) {
	n.Network.Log.Warn("cannot join", "channel", e.Channel, "reason", e.Reason)
	remedy := "Sluice keeps trying; ask the channel's operators, /join it with its key, or /part it to stop."
	if e.Forward != "" {
		remedy = "That often means that it needs a login. Sluice keeps trying; /part either channel to leave both."
	}
	n.Notices.raise(n, notices.Join, e.Channel, e.Reason, faultText("Cannot join "+e.Channel, e.Reason, remedy))
}
