package chat

import (
	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

func personOf(p *ircstate.Person) hostmask.Person {
	user, host := p.UserHost()
	account, _ := p.Account()
	return hostmask.Person{Nick: p.Name(), User: user, Host: host, Account: account}
}

// identify finds the address, and if withAccount is set the account, of whoever has or last had
// a nick. If the server knows of nobody, done gets a Person with only the nick.
func identify(c *conn, nick string, withAccount bool, done func(hostmask.Person, error)) {
	person := hostmask.Person{Nick: nick}
	current := withCore(c, func(core *engine.Core) bool {
		p := core.State().Person(nick)
		if p == nil || core.State().IsNonMember(p) { // the nick may have changed hands unseen
			return false
		}
		person = personOf(p)
		_, accountKnown := p.Account()
		return person.Host != "" && (!withAccount || accountKnown && core.HasCap("account-notify"))
	})
	if current {
		done(person, nil)
		return
	}
	ask := func(command ircmsg.Message, otherwise func()) {
		c.gather((*engine.Core).Send, command, func(replies []engine.Message, err error) {
			if found := personIn(replies); found.Host != "" {
				done(found, nil)
			} else if err == nil || isRefusal(err) {
				otherwise()
			} else {
				done(person, err)
			}
		})
	}
	ask(wire.New("WHOIS", nick), func() {
		ask(wire.New("WHOWAS", nick, "1"), func() { done(person, nil) })
	})
}

// identifyAll is like identify, and keeps the order of nicks.
func identifyAll(c *conn, nicks []string, withAccount bool, done func([]hostmask.Person, error)) {
	if len(nicks) == 0 {
		done(nil, nil)
		return
	}
	identify(c, nicks[0], withAccount, func(p hostmask.Person, err error) {
		if err != nil {
			done(nil, err)
			return
		}
		identifyAll(c, nicks[1:], withAccount, func(rest []hostmask.Person, err error) {
			done(append([]hostmask.Person{p}, rest...), err)
		})
	})
}

// personIn reads the first person in the replies to WHOIS or WHOWAS.
func personIn(replies []engine.Message) (p hostmask.Person) {
	for i := range replies {
		switch m := &replies[i].Message; m.Command {
		case irc.RPL_WHOISUSER, irc.RPL_WHOWASUSER:
			if p.Host != "" {
				return p
			}
			p.Nick, p.User, p.Host = wire.Param(m, 1), wire.Param(m, 2), wire.Param(m, 3)
		case rplWhoisAccount:
			p.Account = wire.Param(m, 2)
		}
	}
	return p
}
