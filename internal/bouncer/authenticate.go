package bouncer

import (
	"errors"
	"strings"

	"github.com/ergochat/irc-go/ircutils"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A saslExchange is a registered device's AUTHENTICATE, from its mechanism to its last line.
type saslExchange struct {
	anonymous bool
	response  *ircutils.SASLBuffer
}

// An upstreamLogin is a login that the network is checking, and that is saved if it is right.
type upstreamLogin struct {
	reply *reply
	sasl  engine.SASL
}

func (l *upstreamLogin) apply(n *storage.Network) {
	n.SASLUser, n.SASLPassword, n.SASLMechanism = l.sasl.Username, l.sasl.Password, string(l.sasl.Mechanism)
	n.Identify, n.IdentifyUser, n.IdentifyPassword = "", "", ""
}

// authenticateUpstream takes an AUTHENTICATE after registration, as soju does:
// PLAIN logs in to the network and saves the login, and ANONYMOUS forgets it.
func (d *device) authenticateUpstream(r *reply, word string) {
	exchange, mechanism := d.upstreamSASL, strings.ToUpper(word)
	switch {
	case word == "*":
		d.upstreamSASL = nil
		r.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted")
	case exchange == nil && (mechanism == "PLAIN" || mechanism == "ANONYMOUS"):
		d.upstreamSASL = &saslExchange{mechanism == "ANONYMOUS", ircutils.NewSASLBuffer(maxSASLBytes)}
		r.send(wire.New("AUTHENTICATE", "+"))
	case exchange == nil:
		r.numeric(irc.RPL_SASLMECHS, "PLAIN,ANONYMOUS", "are the available SASL mechanisms")
		r.numeric(irc.ERR_SASLFAIL, "SASL authentication failed")
	default:
		done, response, err := exchange.response.Add(word)
		if !done {
			return
		}
		d.upstreamSASL = nil
		if err == nil && exchange.anonymous {
			d.forgetLogin(r)
		} else if err := d.tryLogin(r, response); err != nil {
			r.numeric(irc.ERR_SASLFAIL, oneLine("Cannot log in to "+d.network.name+": "+err.Error()))
		}
	}
}

func (d *device) tryLogin(r *reply, response []byte) error {
	n := d.network
	account, ok := parsePlain(response)
	if !ok || account.name == "" {
		return errors.New("malformed SASL response")
	}
	login := &upstreamLogin{r, engine.SASL{Username: account.name, Password: account.password, Optional: n.settings.SASLOptional}}
	// Someone who has chosen SCRAM keeps the password from the server.
	if mechanism := engine.Mechanism(n.settings.SASLMechanism); mechanism != engine.External {
		login.sasl.Mechanism = mechanism
	}
	settings := n.settings
	login.apply(&settings)
	if err := checkLogin(settings); err != nil {
		return err
	}
	if err := n.core.Authenticate(login.sasl); err != nil {
		return err
	}
	n.authenticating, r.later = login, true
	return nil
}

func (n *network) finishAuthentication(err error) {
	login := n.authenticating
	if login == nil {
		return
	}
	n.authenticating = nil
	if err != nil {
		login.reply.numeric(irc.ERR_SASLFAIL, oneLine("Cannot log in to "+n.name+": "+err.Error()))
	} else {
		n.saveSetting(login.apply)
		n.loggedIn()
		login.reply.numeric(irc.RPL_SASLSUCCESS, "Logged in to "+n.name+"; Sluice logs in the same way from now on")
	}
	login.reply.end()
}

// forgetLogin removes the network's login, and reconnects without it.
func (d *device) forgetLogin(r *reply) {
	n := d.network
	r.later = true
	d.chore = func() {
		err := d.bouncer.UpdateNetwork(n.user, n.name, new(upstreamLogin).apply, nil)
		d.do(func() {
			if err != nil {
				r.numeric(irc.ERR_SASLFAIL, oneLine(err.Error()))
			} else {
				r.numeric(irc.RPL_SASLSUCCESS, "The login to "+n.name+" is forgotten")
			}
			r.end()
		})
	}
}
