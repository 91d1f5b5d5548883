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

// Causes of a failed login that no other password would fix.
var (
	ErrNoSASL    = errors.New("the server does not offer SASL")
	ErrMechanism = errors.New("the server does not take that SASL mechanism")
)

// A saslLogin logs in by SASL, during registration or after it.
type saslLogin struct {
	*upstream
	writer *writer
	// ended is called after each exchange, however it went.
	ended func()

	login
}

// login is a saslLogin's state for one connection.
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

// ask begins a login that a caller wants, or leaves it until the capability is enabled.
func (l *saslLogin) ask(sasl SASL) error {
	switch err := (Config{Nick: l.cfg.Nick, SASL: &sasl}).Validate(); {
	case err != nil:
		return err
	case l.phase != ready:
		return ErrNotSent
	case !l.offers("sasl"):
		return ErrNoSASL
	case l.running() || l.asked != nil:
		return errors.New("another login is in progress")
	}
	l.asked = &sasl
	if l.HasCap("sasl") {
		l.start()
	}
	return nil
}

// start begins the login if one is wanted and has not been tried since SASL was offered.
func (l *saslLogin) start() {
	sasl := cmp.Or(l.asked, l.cfg.SASL)
	switch {
	case sasl == nil || l.running() || l.done && l.asked == nil:
		return
	case !l.HasCap("sasl"):
		l.tried = false
		l.failed(ErrNoSASL)
		return
	case l.tried && l.asked == nil:
		return
	}
	l.tried, l.reported = true, false
	mechanism := string(cmp.Or(sasl.Mechanism, Plain))
	if offered := l.caps.offered["sasl"]; offered != "" && !slices.Contains(strings.Split(offered, ","), mechanism) {
		l.failed(fmt.Errorf("%w: %s, only %s", ErrMechanism, mechanism, offered))
		return
	}
	l.exchange, l.deadline = newExchange(sasl), l.now.Add(loginTimeout)
	l.challenge = *ircutils.NewSASLBuffer(maxChallenge)
	l.writer.write(wire.New("AUTHENTICATE", mechanism))
}

func (l *saslLogin) onAuthenticate(in *incoming) {
	in.hidden = true
	if !l.running() {
		return
	}
	complete, challenge, err := l.challenge.Add(in.Params[0])
	var response string
	if err == nil && complete {
		response, err = l.exchange.respond(string(challenge))
	}
	switch {
	case errors.Is(err, errUnproven):
		l.fail(fmt.Errorf("%w: %w", ErrLogin, err))
	case err != nil:
		l.abort(err)
	case complete:
		for _, chunk := range ircutils.EncodeSASLResponse([]byte(response)) {
			l.writer.write(wire.New("AUTHENTICATE", chunk))
		}
	}
}

func (l *saslLogin) onSuccess(in *incoming) {
	switch {
	case !l.running():
		return
	case l.asked != nil && in.Command == irc.ERR_SASLALREADY:
		l.onFailure(in) // the server has not checked this password
		return
	case !l.exchange.verified():
		// Not even an optional login goes on with a server that may be an impostor.
		l.fail(fmt.Errorf("%w: %w", ErrLogin, errUnproven))
		return
	}
	in.hidden = true
	l.deadline, l.done = time.Time{}, true
	if l.asked != nil {
		l.cfg.SASL, l.cfg.Identify, l.asked = l.asked, nil, nil
		l.emit(Authenticated{})
	}
	l.ended()
}

func (l *saslLogin) onFailure(in *incoming) {
	in.hidden = l.cfg.SASL != nil || l.tried
	if l.running() {
		l.failed(errors.New(in.Text()))
		l.ended()
	}
}

func (l *saslLogin) tick() {
	if l.due(l.deadline) {
		l.abort(fmt.Errorf("no answer within %v; services may be down", loginTimeout))
	}
}

func (l *saslLogin) abort(cause error) {
	l.writer.write(wire.New("AUTHENTICATE", "*"))
	l.failed(cause)
	l.ended()
}

func (l *saslLogin) failed(cause error) {
	l.deadline = time.Time{}
	switch err := fmt.Errorf("%w: %w", ErrLogin, cause); {
	case l.asked != nil:
		l.asked = nil
		l.emit(Authenticated{err})
	case !l.cfg.SASL.Optional:
		l.fail(err)
	case !l.reported:
		l.reported = true
		l.emit(LoginFailed{err})
	}
}

// onLoggedIn takes a login by other means, after which SASL is not tried.
func (l *saslLogin) onLoggedIn() {
	// A login that we asked for counts only if its own exchange succeeds.
	if l.phase == ready && !l.running() {
		l.done = true
	}
}
