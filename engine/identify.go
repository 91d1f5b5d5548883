package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	// Joins wait for a login by message for identifyTimeout, and for one by certificate for certificateTimeout.
	identifyTimeout    = 20 * time.Second
	certificateTimeout = 5 * time.Second
	// loginModeTimeout is how long they then wait for the user mode that shows a login.
	loginModeTimeout = time.Second

	// While services are away, the wait between tries doubles between these.
	firstIdentifyRetry = time.Minute
	lastIdentifyRetry  = 30 * time.Minute
)

// Why a login by message has failed. Each comes in a [LoginFailed], along with [ErrLogin].
var (
	ErrIdentify  = errors.New("the service refused the login")
	ErrNoService = errors.New("the service cannot be reached")
)

// An identifier knows whether we are logged in, and logs in by a message to
// NickServ, Q or X on a network without SASL.
type identifier struct {
	*upstream
	requests *requestQueues
	startup  *startup
	joiner   *joiner

	identification
}

// identification is an identifier's state for one connection.
type identification struct {
	loggedIn bool
	// deadline is set while the verdict on an attempt is awaited.
	deadline time.Time
	sentAt   time.Time // of the last attempt; zero if there has been none
	// heard is set once the service has answered the attempt, in whatever words.
	heard bool
	// judged is set once it has said whether the password is right. Further verdicts answer the user.
	judged bool
	// refused is set after a wrong password, which is not tried again: services lock accounts for that.
	refused bool
	retryAt time.Time
	retries int
}

// holdsCommands reports whether the user's commands wait, since they may need the login too.
func (id *identification) holdsCommands() bool { return !id.deadline.IsZero() && id.retries == 0 }

func (id *identifier) awaitsLogin() bool { return id.cfg.Identify != nil && !id.loggedIn }

func (id *identifier) account() string { return cmp.Or(id.cfg.Identify.Account, id.cfg.Nick) }

// start begins whatever login is still to come after registration.
func (id *identifier) start() {
	switch {
	case id.loggedIn:
		id.startup.begin()
	case id.cfg.Identify != nil:
		id.attempt()
	case id.cfg.ClientCertificate && id.family.LateCertificateLogin:
		id.deadline = id.now.Add(certificateTimeout)
	default:
		id.startup.begin()
	}
}

// attempt sends the password by the safest route that the network has.
func (id *identifier) attempt() {
	id.deadline, id.sentAt, id.heard, id.retryAt = id.now.Add(identifyTimeout), id.now, false, time.Time{}
	id.judged = false
	service := quirks.ServiceNamed(string(id.cfg.Identify.Service))
	text := service.Login(id.family, id.account(), id.cfg.Identify.Password)
	if service.Address != "" {
		id.sendLogin(wire.New("PRIVMSG", service.Address, text), nil)
	} else {
		id.byAlias(service, service.Aliases, text)
	}
}

func (id *identifier) byAlias(service *quirks.Service, aliases []string, text string) {
	if len(aliases) == 0 {
		id.byAddress(service, text)
		return
	}
	id.sendLogin(wire.New(aliases[0], strings.Fields(text)...), func(refusal string) bool {
		if refusal == irc.ERR_UNKNOWNCOMMAND {
			id.byAlias(service, aliases[1:], text)
		}
		return refusal == irc.ERR_UNKNOWNCOMMAND
	})
}

// byAddress is for a server with no alias. Anyone can take a nick while
// services are away, so it first has WHOIS show that the holder is an operator, as services are.
func (id *identifier) byAddress(service *quirks.Service, text string) {
	var server string
	var operator bool
	whois := internalRequest(wire.New("WHOIS", service.Nick))
	whois.onReply = func(m *ircmsg.Message) bool {
		operator = operator || m.Command == irc.RPL_WHOISOPERATOR
		if m.Command == irc.RPL_WHOISSERVER {
			server = wire.Param(m, 2)
		}
		return false
	}
	byNick := func(string) bool { id.sendLogin(wire.New("PRIVMSG", service.Nick, text), nil); return true }
	whois.onDone = func(err error) {
		switch {
		case err != nil:
			id.serviceAway(err)
		case !operator:
			id.serviceAway(fmt.Errorf("whoever is called %s is not a service, so the password was not sent", service.Nick))
		case !wire.IsWord(server) || strings.ContainsAny(server, "*,"): // the network hides its servers
			byNick("")
		default:
			id.sendLogin(wire.New("PRIVMSG", service.Nick+"@"+server, text), byNick)
		}
	}
	id.requests.addSetup(whois)
}

// sendLogin sends a line that holds the password. If the server refuses it,
// fallback is given the numeric, and reports whether it has another way.
func (id *identifier) sendLogin(m ircmsg.Message, fallback func(refusal string) bool) {
	r := internalRequest(m)
	r.urgent = true
	id.startup.hideEcho(r)
	r.onDone = func(err error) {
		refusal, refused := errors.AsType[*ReplyError](err)
		if !refused || id.loggedIn || id.refused || id.phase != ready {
			return
		}
		id.heard = false // whatever the service has said was no answer to this
		if fallback == nil || !fallback(refusal.Reply.Command) {
			id.serviceAway(err)
		}
	}
	id.requests.addSetup(r)
}

func (id *identifier) serviceAway(cause error) {
	if id.phase != ready || !id.awaitsLogin() || id.refused {
		return
	}
	id.retryAt = id.now.Add(doubled(firstIdentifyRetry, lastIdentifyRetry, id.retries))
	id.emit(LoginFailed{fmt.Errorf("%w: %w: %w", ErrLogin, ErrNoService, cause)})
	id.end()
}

func (id *identifier) end() {
	id.deadline = time.Time{}
	id.startup.begin()
}

func (id *identifier) tick() {
	switch {
	case id.due(id.deadline) && (id.heard || id.sentAt.IsZero()):
		id.end() // the service's own words have reached the user
	case id.due(id.deadline):
		id.deadline = time.Time{}
		id.serviceAway(fmt.Errorf("no answer within %v", identifyTimeout))
	case id.due(id.retryAt):
		id.retries++
		id.attempt()
	}
}

// onService reads what a service says of our login, which the user may also have typed.
func (id *identifier) onService(in *incoming) {
	service := quirks.ServiceNamed(in.Nick())
	if service == nil || !id.state.IsSelf(in.Params[0]) {
		return
	}
	account := ""
	ours := id.cfg.Identify != nil && quirks.ServiceNamed(string(id.cfg.Identify.Service)) == service
	if ours {
		account = id.account()
	}
	verdict, text := quirks.ReadVerdict(in.Text(), account)
	// What is said on every connection is not passed on. A late verdict counts as well.
	awaited := ours && (id.phase != ready || id.now.Sub(id.sentAt) < firstIdentifyRetry)
	in.hidden = awaited && (verdict == quirks.LoginWanted || verdict != quirks.NoVerdict && !id.judged)
	id.judged = id.judged || awaited && (verdict == quirks.LoggedIn || verdict == quirks.LoginRefused)
	switch {
	case verdict == quirks.LoggedIn && !id.loggedIn && (ours || id.cfg.Identify == nil):
		id.noteLogin()
	case !ours || id.phase != ready:
	case verdict == quirks.LoginRefused && awaited && !id.refused && !id.loggedIn:
		id.refused, id.heard, id.retryAt = true, true, time.Time{}
		id.emit(LoginFailed{fmt.Errorf("%w: %w: %s", ErrLogin, ErrIdentify, strings.TrimSuffix(text, "."))})
		id.end()
	case verdict == quirks.LoginWanted && !awaited && !id.refused && (!id.loggedIn || id.state.IsSelf(account)):
		// Services have come back, and forgotten us.
		in.hidden, id.loggedIn = true, false
		id.retries++
		id.attempt()
	case verdict == quirks.NoVerdict && awaited:
		id.heard = true
	}
}

// onLoginMode takes the user mode that shows a login.
func (id *identifier) onLoginMode() {
	if !id.loggedIn {
		id.noteLogin()
		return
	}
	id.joiner.retryRefused()
	id.end()
}

// noteLogin takes a login by any means, such as SASL, NickServ or a certificate.
func (id *identifier) noteLogin() {
	id.loggedIn, id.retryAt, id.heard = true, time.Time{}, true
	account, _ := id.state.Self().Account()
	id.emit(LoggedIn{account})
	id.joiner.retryRefused()
	// Some servers admit to channels by the user mode, which can follow the service's word.
	if mode := id.family.LoginMode; mode != 0 && !id.deadline.IsZero() && !strings.ContainsRune(id.state.UserModes(), rune(mode)) {
		id.deadline = sooner(id.deadline, id.now.Add(loginModeTimeout))
		return
	}
	id.end()
}

// replaced gives up logging in by message, since a login by SASL has succeeded.
func (id *identifier) replaced() {
	if !id.loggedIn { // not every server sends 900
		id.noteLogin()
	}
	id.identification = identification{loggedIn: true}
	id.startup.begin()
}
