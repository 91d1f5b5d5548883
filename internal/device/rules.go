package device

import (
	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/rules"
	"example.com/sluice/wire"
)

// A RuleStore keeps the users' highlights and ignores. No network's lock may be held in a call.
type RuleStore interface {
	List(user string) ([]rules.Rule, error)
	Add(user string, r rules.Rule) (rules.Rule, error)
	Remove(user string, r rules.Rule) (rules.Rule, error)
}

// handleRules serves SLUICE RULES, ADDRULE and DELRULE.
func handleRules(n network.Locked, r *reply, verb string, params []string) {
	d, name := r.device, n.Network.Name
	rule, complete := rules.FromParams(params, name)
	if !complete && verb != "RULES" {
		r.numeric(irc.ERR_NEEDMOREPARAMS, "SLUICE", "Not enough parameters")
		return
	}
	r.later = true
	d.jobs.Add(func() {
		var list []rules.Rule
		var err error
		switch store := d.server.Rules; verb {
		case "ADDRULE":
			_, err = store.Add(d.user, rule)
		case "DELRULE":
			_, err = store.Remove(d.user, rule)
		default:
			list, err = store.List(d.user)
		}
		d.do(func(network.Locked) {
			for _, listed := range list {
				if listed.HoldsIn(name, "") {
					r.send(wire.From(network.ServerName, "SLUICE", append([]string{"RULE"}, listed.Params()...)...))
				}
			}
			if err != nil {
				r.refuse("INVALID_RULE", notices.OneLine(err.Error()))
			}
			r.end()
		})
	})
}

// handleLevel serves SLUICE NOTIFY.
func handleLevel(n network.Locked, r *reply, m *ircmsg.Message) {
	if len(m.Params) < 2 {
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
		return
	}
	buffer := m.Params[1]
	if len(m.Params) > 2 {
		level, err := rules.ParseLevel(m.Params[2])
		if err == nil {
			err = n.Preferences.SetLevel(n, buffer, level)
		}
		if err != nil {
			r.refuse("INVALID_LEVEL", notices.OneLine(err.Error()))
			return
		}
	}
	r.send(wire.From(network.ServerName, "SLUICE", "NOTIFY", wire.Word(buffer), string(n.Preferences.Level(buffer))))
}
