package network

import (
	"crypto/tls"
	"errors"
	"net"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network/notices"
)

// faultText composes a notice. It shortens the cause, which may be a server's long text, so that the remedy fits.
func faultText(what, cause, remedy string) string {
	if room := max(notices.MaxText-len(what+": …. "+remedy), 0); len(cause) > room {
		cause = ircmsg.TruncateUTF8Safe(cause, room) + "…"
	}
	return what + ": " + cause + ". " + remedy
}

// diagnose names why a connection ended, and what the user can do.
func diagnose(network string, err error) (cause, remedy string) {
	if round, ok := errors.AsType[*engine.RoundError](err); ok {
		cause, remedy = diagnose(network, round.Err)
		return round.URL + ": " + cause, remedy
	}
	set := "'network set " + network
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
	case errors.Is(err, dial.ErrPrivate):
		return dial.ErrPrivate.Error(), "Only an administrator can set such a URL or proxy."
	case errors.As(err, new(*dial.BindError)):
		return err.Error(), "An administrator can change it with " + set + " --bind'."
	case refused && refusal.Throttled():
		return err.Error(), "The throttling ends after a few minutes without connecting."
	case refused:
		return err.Error(), "If that is a ban or a wrong server password, correct the password or ask the network's staff."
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

// loginRemedy says what to do about a failed login. set is the start of the command that changes the network.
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
