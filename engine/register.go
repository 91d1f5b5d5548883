package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"errors"
	"slices"
	"time"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	registerTimeout = 90 * time.Second
	// motdTimeout is how long a server may be silent after 001 before we stop
	// waiting for the end of its MOTD.
	motdTimeout = 2 * time.Second
	// capsTimeout is how long a password waits for a server that may not know CAP.
	capsTimeout = 5 * time.Second

	maxNickAttempts = 12
	// shortNick is the length that every server accepts.
	shortNick = 9
)

// Server is how a server described itself in 004.
type Server struct {
	Name    string
	Version string
	// Modes holds the remaining parameters, which list its user and channel modes.
	Modes []string
	// ClockOffset is how far its clock was ahead of ours when it welcomed us. It is zero without server-time.
	ClockOffset time.Duration
}

// A registrationListener is told of the progress of a [registration].
type registrationListener interface {
	capsChanged()
	// registered is called when commands may be sent.
	registered()
}

// A registration takes a connection from CAP LS to the end of the MOTD, and
// goes on negotiating capabilities after that.
type registration struct {
	*upstream
	writer   *writer
	sasl     *saslLogin
	sts      *stsPolicies
	listener registrationListener
	// timeout bounds the wait for the welcome.
	timeout time.Duration

	registrationState
}

// registrationState is a registration's state for one connection.
type registrationState struct {
	// identityAt is set while PASS, NICK and USER are held back.
	identityAt   time.Time
	refusedNicks int
	capsListed   bool // the last line of CAP LS has come
	capRequests  int  // that are not yet answered
	capsEnded    bool // CAP END has gone
}

func newRegistration(w *writer, listener registrationListener) *registration {
	reg := &registration{upstream: w.upstream, writer: w, sts: &stsPolicies{upstream: w.upstream}, listener: listener, timeout: registerTimeout}
	reg.sasl = &saslLogin{upstream: w.upstream, writer: w, ended: reg.negotiate}
	return reg
}

func (reg *registration) reset() {
	reg.registrationState, reg.sasl.login, reg.sts.stsState = registrationState{}, login{}, stsState{}
}

// start begins registration on a connection that has just been made to address.
func (reg *registration) start(address Address) {
	reg.sts.address = address
	reg.phase, reg.phaseSince, reg.lastHeard = registering, reg.now, reg.now
	reg.writer.write(wire.New("CAP", "LS", "302"))
	// The answer may tell us to use TLS, and then the password must not have gone without.
	if reg.cfg.Password != "" && reg.sts.mayUpgrade() {
		reg.identityAt = reg.now.Add(capsTimeout)
		return
	}
	reg.sendIdentity()
}

func (reg *registration) sendIdentity() {
	reg.identityAt = time.Time{}
	if reg.cfg.Password != "" {
		reg.writer.write(wire.New("PASS", reg.cfg.Password))
	}
	reg.writer.write(wire.New("NICK", reg.cfg.Nick))
	user := wire.New("USER", reg.cfg.Username, "0", "*", reg.cfg.Realname)
	user.ForceTrailing()
	reg.writer.write(user)
}

func (reg *registration) onWelcome(in *incoming) {
	if reg.phase != registering {
		return
	}
	reg.phase, reg.family = welcomed, quirks.Detect(in.Source, reg.server.Version)
	if reg.cfg.SASL != nil && !reg.sasl.done {
		cause := errors.New("the server let us in without a login")
		if !reg.offers("sasl") {
			cause = ErrNoSASL
		}
		reg.sasl.failed(cause)
	}
}

func (reg *registration) onMyInfo(in *incoming) {
	if reg.phase != ready {
		reg.server = Server{Name: in.Params[1], Version: in.Params[2], Modes: slices.Clone(in.Params[3:]), ClockOffset: in.Time.Sub(reg.now)}
		reg.family = quirks.Detect(reg.server.Name, reg.server.Version)
	}
}

func (reg *registration) onMOTDEnd(in *incoming) {
	if reg.phase == welcomed {
		in.hidden = true
		reg.finish()
	}
}

func (reg *registration) onRefused(in *incoming) {
	if reg.phase == registering {
		reg.fail(&ServerError{in.Text()})
	}
}

// finish ends registration.
func (reg *registration) finish() {
	reg.phase, reg.phaseSince = ready, reg.now
	reg.listener.registered()
}

func (reg *registration) deadline() time.Time {
	switch {
	case reg.phase == ready || !reg.quitBy.IsZero():
		return time.Time{}
	case !reg.identityAt.IsZero():
		return reg.identityAt
	case reg.phase == registering:
		return reg.phaseSince.Add(reg.timeout)
	default:
		return reg.lastHeard.Add(motdTimeout)
	}
}

func (reg *registration) tick() {
	switch {
	case !reg.due(reg.deadline()):
	case !reg.identityAt.IsZero():
		reg.sendIdentity()
	case reg.phase == registering:
		reg.fail(fmt.Errorf("%w: no welcome within %v", ErrDeadLink, reg.timeout))
	default:
		reg.finish()
	}
}

func (reg *registration) onNickRefused(in *incoming) {
	if reg.phase != registering {
		return
	}
	reg.refusedNicks++
	n := reg.refusedNicks
	// A nick that is too long is "erroneous" on ngIRCd, and others cut it
	// silently, so later attempts are short.
	base, suffix := reg.cfg.Nick, strings.Repeat("_", n)
	if n > 2 || in.Command == irc.ERR_ERRONEUSNICKNAME {
		suffix = strconv.Itoa(reg.cfg.Rand.IntN(900) + 100)
		base = ircmsg.TruncateUTF8Safe(base, shortNick-len(suffix))
	}
	if n > maxNickAttempts {
		reg.fail(fmt.Errorf("%w: %s", ErrNick, in.Text()))
		return
	}
	reg.writer.write(wire.New("NICK", base+suffix))
}

// ErrNick is wrapped by the reason for closing a connection on which no nick was accepted.
var ErrNick = errors.New("the server accepts none of our nicks")

// authenticate logs in by SASL after registration.
func (reg *registration) authenticate(sasl SASL) error {
	err := reg.sasl.ask(sasl)
	if err == nil && !reg.HasCap("sasl") {
		reg.requestCaps([]string{"sasl"})
	}
	return err
}
