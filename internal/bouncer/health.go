package bouncer

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/public"
)

// A connection that ends within shortLife twice running is a standing fault.
// One drop is none: the next attempt is a second away, and fills the gap.
const shortLife = time.Minute

// health turns what happens to a network's connection into conditions.
type health struct {
	// fault is why the last attempt failed, while we are not connected.
	fault       string
	connectedAt time.Time // zero while not connected
	shortLives  int
	// unidentified is set if this connection's optional login has failed.
	unidentified bool
	cancelStable func()
	connections  int
}

func (n *network) noteConnected() {
	n.fault, n.connectedAt = "", n.core.Now()
	n.connections++
	n.publishState()
	n.clearCondition(connectionCondition, "", "Connected to "+n.name)
	if !n.unidentified && !n.core.AwaitsLogin() {
		n.clearCondition(loginCondition, "", "Logged in to "+n.name)
	}
	n.noteNick()
	n.cancelStable = n.after(shortLife, func() {
		n.shortLives = 0
		n.clearCondition(droppedCondition, "", "The connection to "+n.name+" is holding again")
	})
}

func (n *network) noteDisconnected(err error) {
	wasConnected := !n.connectedAt.IsZero()
	if wasConnected {
		n.cancelStable()
	}
	lived := n.core.Now().Sub(n.connectedAt)
	n.connectedAt, n.unidentified = time.Time{}, false
	defer n.publishState()
	if errors.Is(err, engine.ErrReconfigured) || errors.Is(err, engine.ErrRequested) {
		return
	}
	cause, remedy := n.diagnose(err)
	refusal, refused := errors.AsType[*engine.ServerError](err)
	switch {
	case refused && refusal.Throttled() && (n.stands(connectionCondition) || n.stands(droppedCondition)):
		// Our retries have brought that on, so the fault that caused them is the one to mend.
		n.fault = cmp.Or(n.fault, cause)
	case !wasConnected:
		n.fault = cause
		n.raiseCondition(connectionCondition, "", cause, faultText("Cannot connect to "+n.name, cause, remedy+" Sluice keeps trying."))
	case lived < shortLife:
		n.shortLives++
		if n.shortLives > 1 {
			if !refused {
				remedy = "The server gave no reason. Sluice reconnects, and joins your channels more slowly in case their member lists were too much at once."
			}
			n.raiseCondition(droppedCondition, "", cause, faultText(n.name+" keeps dropping the connection", cause, remedy))
		}
	}
}

// faultText cuts the cause, which others write, so that the remedy fits in the line.
func faultText(what, cause, remedy string) string {
	if room := max(maxOwnText-len(what+": …. "+remedy), 0); len(cause) > room {
		cause = ircmsg.TruncateUTF8Safe(cause, room) + "…"
	}
	return what + ": " + cause + ". " + remedy
}

// diagnose names why a connection ended, and what the user can do.
func (n *network) diagnose(err error) (cause, remedy string) {
	if round, ok := errors.AsType[*engine.RoundError](err); ok {
		cause, remedy = n.diagnose(round.Err)
		return round.URL + ": " + cause, remedy
	}
	set := "'network set " + n.name
	certErr, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	dnsErr, unknown := errors.AsType[*net.DNSError](err)
	opErr, isOp := errors.AsType[*net.OpError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	_, wrongPin := errors.AsType[*engine.PinError](err)
	refusal, refused := errors.AsType[*engine.ServerError](err)
	switch {
	case untrusted:
		return "its certificate is not trusted (" + certErr.Err.Error() + ")",
			"If you know it to be right: " + set + " --tls-pin " + engine.Fingerprint(certErr.UnverifiedCertificates[0]) + "'."
	case wrongPin:
		return err.Error(), "If it was renewed, give the new one with " + set + " --tls-pin'."
	case errors.Is(err, engine.ErrLogin):
		return err.Error(), loginRemedy(err, set)
	case errors.Is(err, engine.ErrNick):
		return err.Error(), "Choose another with " + set + " --nick'."
	case errors.Is(err, public.ErrPrivate):
		return public.ErrPrivate.Error(), "Only an administrator can set such a URL or proxy."
	case errors.As(err, new(*bindError)):
		return err.Error(), "An administrator can change it with " + set + " --bind'."
	case refused && refusal.Throttled():
		return err.Error(), "That passes after a few minutes without connecting."
	case refused:
		return err.Error(), "If that is a ban or a wrong server password, it needs you or the network's staff."
	case notTLS:
		cause = "that port does not speak TLS"
	case unknown:
		cause = "cannot find " + dnsErr.Name
	case isOp:
		cause = opErr.Err.Error()
	default:
		cause = err.Error()
	}
	return cause, "If the server is up, check the address with " + set + " --url'."
}

// loginRemedy takes the start of the command that changes the network.
func loginRemedy(err error, set string) string {
	switch {
	case errors.Is(err, engine.ErrNoSASL):
		return "Unless its services are just down, log in by message with " + set + " --identify nickserv' (q on QuakeNet, x on Undernet)."
	case errors.Is(err, engine.ErrMechanism):
		return "Choose one of those with " + set + " --sasl-mechanism'."
	case errors.Is(err, engine.ErrIdentify):
		return "Check the account and password, and give them with " + set + " --identify-user ACCOUNT --identify-password-stdin'."
	case errors.Is(err, engine.ErrNoService):
		return "Sluice tries again later. If this network has another service, name it with " + set + " --identify'."
	default:
		return "Check the account and password, and give them with " + set + " --sasl-user'."
	}
}

func (n *network) loginFailed(err error) {
	n.unidentified = true
	cause, remedy := n.diagnose(err)
	n.raiseCondition(loginCondition, "", cause, faultText("You are not logged in to "+n.name, cause, remedy))
}

func (n *network) loggedIn() {
	n.unidentified = false
	if n.core.Ready() {
		n.clearCondition(loginCondition, "", "Logged in to "+n.name)
	}
}

func (n *network) noteNick() {
	if wanted, taken := n.core.NickTaken(); taken {
		n.raiseCondition(nickCondition, "", wanted, fmt.Sprintf("The nick %s is taken on %s, so you are %s. Sluice takes it back when it is free, or /nick chooses another.",
			wanted, n.name, n.core.Nick()))
	} else {
		n.clearCondition(nickCondition, "", "Your nick on "+n.name+" is now "+n.core.Nick())
	}
}

func (n *network) joinFailed(e engine.JoinFailed) {
	n.log.Warn("cannot join", "channel", e.Channel, "reason", e.Reason)
	remedy := "Sluice keeps trying; ask the channel's operators, /join it with its key, or /part it to stop."
	if e.Forward != "" {
		remedy = "That often means that it needs a login. Sluice keeps trying; /part either channel to leave both."
	}
	n.raiseCondition(joinCondition, e.Channel, e.Reason, faultText("Cannot join "+e.Channel, e.Reason, remedy))
}

func (n *network) noteDisk(fault *error) {
	if fault == nil {
		n.clearCondition(diskCondition, "", "History is being saved again")
		return
	}
	cause := *fault
	if errno, ok := errors.AsType[syscall.Errno](cause); ok {
		cause = errno // without the path, which is no business of every user
	}
	n.raiseCondition(diskCondition, "", cause.Error(), fmt.Sprintf(
		"History is not being saved: %v. Messages are still relayed, and are saved once the bouncer's disk has room.", cause))
}
