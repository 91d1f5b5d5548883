package device

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// handleExtension serves the SLUICE command, which docs/extension.md specifies.
func handleExtension(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	core := n.Core
	switch verb := strings.ToUpper(m.Params[0]); verb {
	case "VISIBLE":
		core.Profiles().Visible(d.profiles.viewer, strings.Fields(strings.Join(m.Params[1:], " ")))
	case "REFRESH":
		if len(m.Params) < 2 {
			r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
			return
		}
		d.profiles.lookUp(n, &profileQuery{reply: r}, m.Params[1], func(asker metadata.Asker, target string) (metadata.Profile, bool, error) {
			err := core.Profiles().Refresh(asker, target)
			return nil, err == nil, err
		})
	case "QUEUE":
		r.note("QUEUE", fmt.Sprintf("Waiting to be sent: %d of your commands, %d lookups", n.Queue.Len(n), core.Profiles().Waiting()))
	case "STATUS":
		r.send(wire.From(network.ServerName, "SLUICE", "STATUS", strconv.FormatInt(core.Lag().Milliseconds(), 10), strconv.Itoa(n.Queue.Len(n))))
	case "CANCEL":
		r.note("CANCELLED", fmt.Sprintf("Dropped %d queued commands", n.Queue.Clear(n)))
	case "NOTICES":
		for _, notice := range n.Notices.Active() {
			r.send(wire.From(network.ServerName, "SLUICE", "NOTICE", notice.ID, notice.Kind, notice.Text))
		}
	case "DISMISS":
		n.Notices.Dismiss(n, wire.Param(m, 1))
	case "RULES", "ADDRULE", "DELRULE":
		handleRules(n, r, verb, m.Params[1:])
	case "NOTIFY":
		handleLevel(n, r, m)
	default:
		r.fail("UNKNOWN_COMMAND", fmt.Sprintf("SLUICE has no %s; it has VISIBLE, REFRESH, STATUS, QUEUE, CANCEL, NOTICES, DISMISS, RULES, ADDRULE, DELRULE and NOTIFY", wire.Word(verb)))
	}
}
