package device

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/ergochat/irc-go/ircutils"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/wire"
)

const (
	maxSASLBytes    = 1024
	maxSASLFailures = 3
)

// A saslExchange is one AUTHENTICATE, from its mechanism to the last line of its response.
type saslExchange struct {
	mechanism string
	response  *ircutils.SASLBuffer
}

// stepSASL takes one AUTHENTICATE line of the exchange that *current holds. When the
// response is complete, it calls finish. mechanisms lists those on offer, with commas.
func stepSASL(r *reply, current **saslExchange, word, mechanisms string, finish func(mechanism string, response []byte, err error)) {
	switch exchange, mechanism := *current, strings.ToUpper(word); {
	case word == "*":
		*current = nil
		r.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted")
	case exchange == nil && slices.Contains(strings.Split(mechanisms, ","), mechanism):
		*current = &saslExchange{mechanism, ircutils.NewSASLBuffer(maxSASLBytes)}
		r.send(wire.New("AUTHENTICATE", "+"))
	case exchange == nil:
		r.numeric(irc.RPL_SASLMECHS, mechanisms, "are the available SASL mechanisms")
		r.numeric(irc.ERR_SASLFAIL, "SASL authentication failed")
	default:
		if done, response, err := exchange.response.Add(word); done {
			*current = nil
			finish(exchange.mechanism, response, err)
		}
	}
}

// handleAuthenticate logs in to the bouncer before registration. After it, as in
// soju, PLAIN logs in to the network and saves the login, and ANONYMOUS forgets it.
func handleAuthenticate(n network.Locked, r *reply, m *ircmsg.Message) {
	switch d := r.device; {
	case n.Exists():
		stepSASL(r, &d.upstreamSASL, m.Params[0], "PLAIN,ANONYMOUS", func(mechanism string, response []byte, err error) {
			if err == nil && mechanism == "ANONYMOUS" {
				forgetUpstreamLogin(r)
			} else {
				logInUpstream(n, r, response)
			}
		})
	case d.user != "":
		r.numeric(irc.ERR_SASLALREADY, "You have already authenticated")
	default:
		stepSASL(r, &d.registration.sasl, m.Params[0], "PLAIN,EXTERNAL", func(mechanism string, response []byte, err error) {
			d.registration.finishSASL(r, mechanism, response, err)
		})
	}
}

// parsePlain reads the response of SASL PLAIN. It refuses one that asks to act as another user.
func parsePlain(response []byte) (accounts.Credentials, bool) {
	parts := strings.Split(string(response), "\x00")
	if len(parts) != 3 || parts[0] != "" && parts[0] != parts[1] {
		return accounts.Credentials{}, false
	}
	return accounts.Credentials{Name: parts[1], Password: parts[2]}, true
}

func (g *registration) finishSASL(r *reply, mechanism string, response []byte, err error) {
	d := r.device
	var id accounts.Identity
	plain, ok := parsePlain(response)
	name := plain.Name
	switch {
	case err == nil && mechanism == "EXTERNAL":
		name = cmp.Or(string(response), g.username)
		id, err = d.server.Accounts.LogInByCertificate(d, g.peer.Certificate, string(response), g.username)
	case err != nil || !ok:
		r.numeric(irc.ERR_SASLFAIL, "Malformed SASL response")
		return
	default:
		id, err = d.server.Accounts.LogIn(d, g.address, plain)
	}
	if g.loggedIn(d, id, err, name) == nil {
		r.numeric(irc.RPL_LOGGEDIN, "*", id.User, "You are now logged in as "+id.User)
		r.numeric(irc.RPL_SASLSUCCESS, "SASL authentication successful")
		return
	}
	r.numeric(irc.ERR_SASLFAIL, "Cannot log in: "+err.Error())
	g.saslFailures++
	if g.saslFailures == maxSASLFailures {
		r.end()
		d.Close("Too many failed logins")
	}
}

func logInUpstream(n network.Locked, r *reply, response []byte) {
	name := n.Network.Name
	done := func(err error) {
		if err != nil {
			r.numeric(irc.ERR_SASLFAIL, notices.OneLine("Cannot log in to "+name+": "+err.Error()))
		} else {
			r.numeric(irc.RPL_SASLSUCCESS, "Logged in to "+name+"; Sluice logs in the same way from now on")
		}
		r.end()
	}
	r.later = true
	if plain, ok := parsePlain(response); !ok || plain.Name == "" {
		done(errors.New("malformed SASL response"))
	} else if err := n.Login.Begin(n, plain.Name, plain.Password, done); err != nil {
		done(err)
	}
}

// forgetUpstreamLogin removes the network's login, and reconnects without it.
func forgetUpstreamLogin(r *reply) {
	d := r.device
	r.later = true
	d.jobs.Add(func() {
		err := d.server.Networks.Update(d.user, d.network.Name, network.ForgetLogin, nil)
		d.do(func(network.Locked) {
			if err != nil {
				r.numeric(irc.ERR_SASLFAIL, notices.OneLine(err.Error()))
			} else {
				r.numeric(irc.RPL_SASLSUCCESS, "The login to "+d.network.Name+" is forgotten")
			}
			r.end()
		})
	})
}
