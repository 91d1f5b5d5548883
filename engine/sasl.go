package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircutils"

	"example.com/sluice/internal/wire"
)

const (
	loginTimeout = 30 * time.Second
	// maxChallenge bounds what a server may send in one step of a login.
	maxChallenge = 8 << 10
)

// ErrLogin is wrapped by the reason for closing a connection on which we could not log in.
var ErrLogin = errors.New("login failed")

type login struct {
	deadline  time.Time // set while an exchange runs
	challenge ircutils.SASLBuffer
	exchange  exchange
	// tried keeps one offer of SASL to one attempt.
	tried    bool
	done     bool
	reported bool // a failure has been
}

func (l *login) running() bool { return !l.deadline.IsZero() }

// startLogin begins the login if one is wanted and has not been tried since SASL was offered.
func (c *Core) startLogin() {
	if c.cfg.SASL == nil || c.login.done || c.login.running() {
		return
	}
	if !c.HasCap("sasl") {
		c.login.tried = false
		c.loginFailed("the server does not offer SASL now")
		return
	}
	if c.login.tried {
		return
	}
	c.login = login{tried: true}
	mechanism := string(cmp.Or(c.cfg.SASL.Mechanism, Plain))
	if offered := c.caps.offered["sasl"]; offered != "" && !slices.Contains(strings.Split(offered, ","), mechanism) {
		c.loginFailed("the server does not take " + mechanism + ", only " + offered)
		return
	}
	c.login.exchange = newExchange(c.cfg.SASL)
	c.login.deadline = c.now.Add(loginTimeout)
	c.login.challenge.Initialize(maxChallenge)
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
		c.abortLogin(err.Error())
	case complete:
		for _, chunk := range ircutils.EncodeSASLResponse([]byte(response)) {
			c.write(wire.New("AUTHENTICATE", chunk))
		}
	}
}

// onLoggedIn takes a login by any means, such as NickServ or a certificate.
func (c *Core) onLoggedIn(*incoming) {
	// A login that we asked for counts only if its own exchange succeeds.
	if c.phase == ready && !c.login.running() {
		c.login.done = true
	}
	account, _ := c.state.Self().Account()
	c.emit(LoggedIn{account})
	c.retryJoins(func(attempt *joinAttempt) bool { return attempt.needsLogin })
}

func (c *Core) onAccount(in *incoming) {
	if in.Own && in.Params[0] != "*" {
		c.onLoggedIn(in)
	}
}

func (c *Core) onLoginSuccess(in *incoming) {
	if !c.login.running() {
		return
	}
	if !c.login.exchange.verified() {
		// Not even an optional login goes on with a server that may be an impostor.
		c.fail(fmt.Errorf("%w: %w", ErrLogin, errUnproven))
		return
	}
	in.hidden = true
	c.login.deadline, c.login.done = time.Time{}, true
	c.negotiate()
}

func (c *Core) onLoginFailure(in *incoming) {
	in.hidden = c.cfg.SASL != nil
	if c.login.running() {
		c.loginFailed(in.Text())
		c.negotiate()
	}
}

func (c *Core) tickLogin() {
	if c.due(c.login.deadline) {
		c.abortLogin(fmt.Sprintf("no answer within %v; services may be down", loginTimeout))
	}
}

func (c *Core) abortLogin(reason string) {
	c.write(wire.New("AUTHENTICATE", "*"))
	c.loginFailed(reason)
	c.negotiate()
}

func (c *Core) loginFailed(reason string) {
	c.login.deadline = time.Time{}
	if err := fmt.Errorf("%w: %s", ErrLogin, reason); !c.cfg.SASL.Optional {
		c.fail(err)
	} else if !c.login.reported {
		c.login.reported = true
		c.emit(LoginFailed{err})
	}
}
