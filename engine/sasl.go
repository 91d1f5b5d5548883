package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircutils"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

const (
	loginTimeout = 30 * time.Second
	// maxChallenge bounds what a server may send in one step of a login.
	maxChallenge = 8 << 10
)

// ErrLogin is wrapped by the reason for closing a connection on which we could not log in.
var ErrLogin = errors.New("login failed")

// Causes of a failed login that no other password would mend.
var (
	ErrNoSASL    = errors.New("the server does not offer SASL")
	ErrMechanism = errors.New("the server does not take that SASL mechanism")
)

type login struct {
	deadline  time.Time // set while an exchange runs
	challenge ircutils.SASLBuffer
	exchange  exchange
	// tried keeps one offer of SASL to one attempt.
	tried    bool
	done     bool
	reported bool // a failure has been
	// asked is set from [Core.Authenticate] until its outcome.
	asked *SASL
}

func (l *login) running() bool { return !l.deadline.IsZero() }

// Authenticate logs in by SASL on a connection that is already registered.
// [Authenticated] reports the outcome. A login that succeeds replaces
// Config.SASL and Config.Identify.
func (c *Core) Authenticate(sasl SASL) error {
	switch err := (Config{Nick: c.cfg.Nick, SASL: &sasl}).Validate(); {
	case err != nil:
		return err
	case c.phase != ready:
		return ErrNotSent
	case !c.offers("sasl"):
		return ErrNoSASL
	case c.login.running() || c.login.asked != nil:
		return errors.New("another login is in progress")
	}
	c.login.asked = &sasl
	if c.HasCap("sasl") {
		c.startLogin()
	} else {
		c.requestCaps([]string{"sasl"})
	}
	return nil
}

// startLogin begins the login if one is wanted and has not been tried since SASL was offered.
func (c *Core) startLogin() {
	l := &c.login
	sasl := cmp.Or(l.asked, c.cfg.SASL)
	switch {
	case sasl == nil || l.running() || l.done && l.asked == nil:
		return
	case !c.HasCap("sasl"):
		l.tried = false
		c.loginFailed(ErrNoSASL)
		return
	case l.tried && l.asked == nil:
		return
	}
	l.tried, l.reported = true, false
	mechanism := string(cmp.Or(sasl.Mechanism, Plain))
	if offered := c.caps.offered["sasl"]; offered != "" && !slices.Contains(strings.Split(offered, ","), mechanism) {
		c.loginFailed(fmt.Errorf("%w: %s, only %s", ErrMechanism, mechanism, offered))
		return
	}
	l.exchange, l.deadline = newExchange(sasl), c.now.Add(loginTimeout)
	l.challenge = *ircutils.NewSASLBuffer(maxChallenge)
	c.write(wire.New("AUTHENTICATE", mechanism))
}

func (c *Core) onAuthenticate(in *incoming) {
	in.hidden = true
	if !c.login.running() {
		return
	}
	complete, challenge, err := c.login.challenge.Add(in.Params[0])
	var response string
	if err == nil && complete {
		response, err = c.login.exchange.respond(string(challenge))
	}
	switch {
	case errors.Is(err, errUnproven):
		c.fail(fmt.Errorf("%w: %w", ErrLogin, err))
	case err != nil:
		c.abortLogin(err)
	case complete:
		for _, chunk := range ircutils.EncodeSASLResponse([]byte(response)) {
			c.write(wire.New("AUTHENTICATE", chunk))
		}
	}
}

func (c *Core) onLoggedIn(*incoming) {
	// A login that we asked for counts only if its own exchange succeeds.
	if c.phase == ready && !c.login.running() {
		c.login.done = true
	}
	c.noteLogin()
}

func (c *Core) onLoggedOut(*incoming) { c.loggedIn = false }

func (c *Core) onAccount(in *incoming) {
	switch {
	case !in.Own:
	case in.Params[0] == "*":
		c.onLoggedOut(in)
	default:
		c.onLoggedIn(in)
	}
}

func (c *Core) onLoginSuccess(in *incoming) {
	l := &c.login
	switch {
	case !l.running():
		return
	case l.asked != nil && in.Command == irc.ERR_SASLALREADY:
		c.onLoginFailure(in) // the server has not checked this password
		return
	case !l.exchange.verified():
		// Not even an optional login goes on with a server that may be an impostor.
		c.fail(fmt.Errorf("%w: %w", ErrLogin, errUnproven))
		return
	}
	in.hidden = true
	l.deadline, l.done = time.Time{}, true
	if l.asked != nil {
		c.cfg.SASL, c.cfg.Identify, l.asked = l.asked, nil, nil
		if !c.loggedIn { // not every server sends 900
			c.noteLogin()
		}
		c.identify = identification{}
		c.emit(Authenticated{})
		c.beginStartup()
	}
	c.negotiate()
}

func (c *Core) onLoginFailure(in *incoming) {
	in.hidden = c.cfg.SASL != nil || c.login.tried
	if c.login.running() {
		c.loginFailed(errors.New(in.Text()))
		c.negotiate()
	}
}

func (c *Core) tickLogin() {
	if c.due(c.login.deadline) {
		c.abortLogin(fmt.Errorf("no answer within %v; services may be down", loginTimeout))
	}
}

func (c *Core) abortLogin(cause error) {
	c.write(wire.New("AUTHENTICATE", "*"))
	c.loginFailed(cause)
	c.negotiate()
}

func (c *Core) loginFailed(cause error) {
	l := &c.login
	l.deadline = time.Time{}
	switch err := fmt.Errorf("%w: %w", ErrLogin, cause); {
	case l.asked != nil:
		l.asked = nil
		c.emit(Authenticated{err})
	case !c.cfg.SASL.Optional:
		c.fail(err)
	case !l.reported:
		l.reported = true
		c.emit(LoginFailed{err})
	}
}
