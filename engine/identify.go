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
	// Joins wait for a login by message for identifyPatience, and for one by certificate for certificatePatience.
	identifyPatience    = 20 * time.Second
	certificatePatience = 5 * time.Second
	// modePatience is how long they then wait for the user mode that shows a login.
	modePatience = time.Second

	// While services are away, the wait between tries doubles between these.
	firstIdentifyRetry = time.Minute
	lastIdentifyRetry  = 30 * time.Minute
)

// Why a login by message has failed. Each comes in a [LoginFailed], along with [ErrLogin].
var (
	ErrIdentify  = errors.New("the service refused the login")
	ErrNoService = errors.New("the service cannot be reached")
)

// identification is the login by message on one connection.
type identification struct {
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

// AwaitsLogin reports whether a login by message or certificate is still to succeed on this connection.
func (c *Core) AwaitsLogin() bool { return c.cfg.Identify != nil && !c.loggedIn }

func (c *Core) identifyAccount() string { return cmp.Or(c.cfg.Identify.Account, c.cfg.Nick) }

// startIdentify begins whatever login is still to come after registration.
func (c *Core) startIdentify() {
	switch {
	case c.loggedIn:
		c.beginStartup()
	case c.cfg.Identify != nil:
		c.attemptIdentify()
	case c.cfg.ClientCertificate && c.family.LateCertificateLogin:
		c.identify.deadline = c.now.Add(certificatePatience)
	default:
		c.beginStartup()
	}
}

// attemptIdentify sends the password by the safest route that the network has.
func (c *Core) attemptIdentify() {
	id := &c.identify
	id.deadline, id.sentAt, id.heard, id.retryAt = c.now.Add(identifyPatience), c.now, false, time.Time{}
	id.judged = false
	service := quirks.ServiceNamed(string(c.cfg.Identify.Service))
	text := service.Login(c.family, c.identifyAccount(), c.cfg.Identify.Password)
	c.secrets[text] = true
	if service.Address != "" {
		c.sendLogin(wire.New("PRIVMSG", service.Address, text), nil)
	} else {
		c.identifyByAlias(service, service.Aliases, text)
	}
}

func (c *Core) identifyByAlias(service *quirks.Service, aliases []string, text string) {
	if len(aliases) == 0 {
		c.identifyByAddress(service, text)
		return
	}
	c.sendLogin(wire.New(aliases[0], strings.Fields(text)...), func(refusal string) bool {
		if refusal == irc.ERR_UNKNOWNCOMMAND {
			c.identifyByAlias(service, aliases[1:], text)
		}
		return refusal == irc.ERR_UNKNOWNCOMMAND
	})
}

// identifyByAddress is for a server with no alias. Anyone can take a nick while
// services are away, so it first has WHOIS show that the holder is an operator, as services are.
func (c *Core) identifyByAddress(service *quirks.Service, text string) {
	var server string
	var operator bool
	whois := c.ownRequest(wire.New("WHOIS", service.Nick))
	whois.onReply = func(m *ircmsg.Message) bool {
		operator = operator || m.Command == irc.RPL_WHOISOPERATOR
		if m.Command == irc.RPL_WHOISSERVER {
			server = wire.Param(m, 2)
		}
		return false
	}
	byNick := func(string) bool { c.sendLogin(wire.New("PRIVMSG", service.Nick, text), nil); return true }
	whois.onDone = func(err error) {
		switch {
		case err != nil:
			c.serviceAway(err)
		case !operator:
			c.serviceAway(fmt.Errorf("whoever is called %s is not a service, so the password was not sent", service.Nick))
		case !wire.IsWord(server) || strings.ContainsAny(server, "*,"): // the network hides its servers
			byNick("")
		default:
			c.sendLogin(wire.New("PRIVMSG", service.Nick+"@"+server, text), byNick)
		}
	}
	c.addSetup(whois)
}

// sendLogin sends a line that holds the password. If the server refuses it,
// fallback is given the numeric, and reports whether it has another way.
func (c *Core) sendLogin(m ircmsg.Message, fallback func(refusal string) bool) {
	r := c.ownRequest(m)
	r.urgent, r.onReply = true, c.isOwnChat
	r.onDone = func(err error) {
		refusal, refused := errors.AsType[*ReplyError](err)
		if !refused || c.loggedIn || c.identify.refused || c.phase != ready {
			return
		}
		c.identify.heard = false // whatever the service has said was no answer to this
		if fallback == nil || !fallback(refusal.Reply.Command) {
			c.serviceAway(err)
		}
	}
	c.addSetup(r)
}

func (c *Core) serviceAway(cause error) {
	if c.phase != ready || !c.AwaitsLogin() || c.identify.refused {
		return
	}
	c.identify.retryAt = c.now.Add(doubled(firstIdentifyRetry, lastIdentifyRetry, c.identify.retries))
	c.emit(LoginFailed{fmt.Errorf("%w: %w: %w", ErrLogin, ErrNoService, cause)})
	c.endIdentify()
}

func (c *Core) endIdentify() {
	c.identify.deadline = time.Time{}
	c.beginStartup()
}

func (c *Core) tickIdentify() {
	switch id := &c.identify; {
	case c.due(id.deadline) && (id.heard || id.sentAt.IsZero()):
		c.endIdentify() // the service's own words have reached the user
	case c.due(id.deadline):
		id.deadline = time.Time{}
		c.serviceAway(fmt.Errorf("no answer within %v", identifyPatience))
	case c.due(id.retryAt):
		id.retries++
		c.attemptIdentify()
	}
}

func (c *Core) onChat(in *incoming) {
	if len(in.Channels) > 0 {
		c.countOthers(in)
	} else if in.Own && c.secrets[in.Text()] {
		in.hidden = true
	} else if service := quirks.ServiceNamed(in.Nick()); service != nil && c.state.IsSelf(in.Params[0]) {
		c.onService(in, service)
	}
}

// onService reads what a service says of our login, which the user may also have typed.
func (c *Core) onService(in *incoming, service *quirks.Service) {
	id, account := &c.identify, ""
	ours := c.cfg.Identify != nil && quirks.ServiceNamed(string(c.cfg.Identify.Service)) == service
	if ours {
		account = c.identifyAccount()
	}
	verdict, text := quirks.ReadVerdict(in.Text(), account)
	// What is said on every connection is not passed on. A late verdict counts as well.
	awaited := ours && (c.phase != ready || c.now.Sub(id.sentAt) < firstIdentifyRetry)
	in.hidden = awaited && (verdict == quirks.LoginWanted || verdict != quirks.NoVerdict && !id.judged)
	id.judged = id.judged || awaited && (verdict == quirks.LoggedIn || verdict == quirks.LoginRefused)
	switch {
	case verdict == quirks.LoggedIn && !c.loggedIn && (ours || c.cfg.Identify == nil):
		c.noteLogin()
	case !ours || c.phase != ready:
	case verdict == quirks.LoginRefused && awaited && !id.refused && !c.loggedIn:
		id.refused, id.heard, id.retryAt = true, true, time.Time{}
		c.emit(LoginFailed{fmt.Errorf("%w: %w: %s", ErrLogin, ErrIdentify, strings.TrimSuffix(text, "."))})
		c.endIdentify()
	case verdict == quirks.LoginWanted && !awaited && !id.refused && (!c.loggedIn || c.state.IsSelf(account)):
		// Services have come back, and forgotten us.
		in.hidden, c.loggedIn = true, false
		id.retries++
		c.attemptIdentify()
	case verdict == quirks.NoVerdict && awaited:
		id.heard = true
	}
}

// onLoginMode takes the user mode that shows a login.
func (c *Core) onLoginMode() {
	if !c.loggedIn {
		c.noteLogin()
		return
	}
	c.retryJoins()
	c.endIdentify()
}

// noteLogin takes a login by any means, such as SASL, NickServ or a certificate.
func (c *Core) noteLogin() {
	c.loggedIn, c.identify.retryAt, c.identify.heard = true, time.Time{}, true
	account, _ := c.state.Self().Account()
	c.emit(LoggedIn{account})
	c.retryJoins()
	// Some servers admit to channels by the user mode, which can follow the service's word.
	if mode := c.family.LoginMode; mode != 0 && !c.identify.deadline.IsZero() && !strings.ContainsRune(c.state.UserModes(), rune(mode)) {
		c.identify.deadline = sooner(c.identify.deadline, c.now.Add(modePatience))
		return
	}
	c.endIdentify()
}
