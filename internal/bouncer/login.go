package bouncer

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/ergochat/irc-go/ircutils"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/wire"
)

const (
	maxSASLBytes    = 1024
	maxSASLFailures = 3
)

// A greeting is what a device has said before it is registered.
type greeting struct {
	nick, username, password string

	sasl         *ircutils.SASLBuffer // set during an exchange
	saslFailures int
	// identity is set once a password has been accepted.
	identity *identity
}

// An identity is who a device says it is.
type identity struct {
	user, network, device string
}

// parseIdentity reads user, user/network, user/network@device or user@device/network.
func parseIdentity(s string) identity {
	user, network, _ := strings.Cut(s, "/")
	user, early, _ := strings.Cut(user, "@")
	network, late, _ := strings.Cut(network, "@")
	return identity{user: canonicalName(user), network: canonicalName(network), device: deviceName(cmp.Or(late, early))}
}

// deviceName returns the stored form of a device's name, which is never that of unnamedReader.
func deviceName(name string) string {
	const longest = 64
	return strings.Clone(ircmsg.TruncateUTF8Safe(strings.ToLower(strings.Join(strings.Fields(name), "-")), longest))
}

func (d *device) stillGreeting(r *reply) bool {
	if d.greeting == nil {
		r.numeric(irc.ERR_ALREADYREGISTERED, "You may not reregister")
	}
	return d.greeting != nil
}

func (d *device) handlePass(r *reply, m *ircmsg.Message) {
	if d.stillGreeting(r) {
		// Some clients leave out the colon before a password with spaces.
		d.greeting.password = strings.Join(m.Params, " ")
	}
}

func (d *device) handleUser(r *reply, m *ircmsg.Message) {
	if d.stillGreeting(r) {
		d.greeting.username = m.Params[0]
	}
}

func (d *device) handleNick(r *reply, m *ircmsg.Message) {
	nick := m.Params[0]
	switch {
	case wire.Word(nick) != nick || nick == "*":
		r.numeric(irc.ERR_ERRONEUSNICKNAME, "*", "Erroneous nickname")
	case d.greeting != nil:
		d.greeting.nick = nick
	case d.network == nil:
		r.fail("NO_NETWORK", noNetworkText)
	case nick != d.nick || d.waiting > 0: // an earlier NICK may be on its way
		d.forward(r, m)
	}
}

func (d *device) handleAuthenticate(r *reply, m *ircmsg.Message) {
	g, word := d.greeting, m.Params[0]
	switch {
	case g == nil || g.identity != nil:
		r.numeric(irc.ERR_SASLALREADY, "You have already authenticated")
	case word == "*":
		g.sasl = nil
		r.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted")
	case g.sasl == nil && strings.EqualFold(word, "PLAIN"):
		g.sasl = ircutils.NewSASLBuffer(maxSASLBytes)
		r.send(wire.New("AUTHENTICATE", "+"))
	case g.sasl == nil:
		r.numeric(irc.RPL_SASLMECHS, "PLAIN", "are the available SASL mechanisms")
		r.numeric(irc.ERR_SASLFAIL, "SASL authentication failed")
	default:
		if done, response, err := g.sasl.Add(word); done {
			g.sasl = nil
			d.finishSASL(r, response, err)
		}
	}
}

func (d *device) finishSASL(r *reply, response []byte, err error) {
	g := d.greeting
	parts := bytes.Split(response, []byte{0})
	if err != nil || len(parts) != 3 || len(parts[0]) > 0 && !bytes.Equal(parts[0], parts[1]) {
		r.numeric(irc.ERR_SASLFAIL, "Malformed SASL PLAIN response")
		return
	}
	if d.logIn(string(parts[1]), string(parts[2])) {
		r.numeric(irc.RPL_LOGGEDIN, "*", g.identity.user, "You are now logged in as "+g.identity.user)
		r.numeric(irc.RPL_SASLSUCCESS, "SASL authentication successful")
		return
	}
	d.log.Warn("login failed")
	r.numeric(irc.ERR_SASLFAIL, "Wrong user name or password")
	if g.saslFailures++; g.saslFailures == maxSASLFailures {
		r.end()
		d.close("Too many failed logins")
	}
}

func (d *device) logIn(name, password string) bool {
	id := parseIdentity(name)
	if d.bouncer.authenticate(d, id.user, password) != nil {
		return false
	}
	d.greeting.identity = &id
	return true
}

// logInByPass tries PASS as a password and then in ZNC's form, name:password.
// A password may itself hold a colon.
func (d *device) logInByPass() bool {
	g := d.greeting
	name, password, hasName := strings.Cut(g.password, ":")
	return g.password != "" && (hasName && d.logIn(name, password) || d.logIn(g.username, g.password))
}

// register completes registration once the device has said all it needs to,
// and reports whether it has.
func (d *device) register() bool {
	g := d.greeting
	if g.nick == "" || g.username == "" || d.negotiating {
		return false
	}
	d.nick = g.nick
	if g.identity == nil && !d.logInByPass() {
		d.log.Warn("login failed")
		d.send(d.numeric(irc.ERR_PASSWDMISMATCH, "Wrong user name or password"))
		d.close("Log in as USER/NETWORK with your password, by SASL PLAIN or as the server password")
		return false
	}
	id := *g.identity
	// A client may give its SASL name bare and put the rest in USER.
	if other := parseIdentity(g.username); other.user == id.user {
		id.network, id.device = cmp.Or(id.network, other.network), cmp.Or(id.device, other.device)
	}
	networks := d.bouncer.networksOf(id.user)
	n := d.bouncer.network(id.user, id.network)
	if id.network == "" && len(networks) == 1 {
		n = networks[0]
	}
	if n == nil && id.network != "" {
		d.close(fmt.Sprintf("You have no network %q. %s", wire.Word(id.network), listNetworks(id.user, networks)))
		return false
	}
	d.greeting = nil
	d.log.Info("device logged in", "user", id.user, "network", id.network, "device", id.device)
	if n == nil {
		d.welcome(engine.Server{}, ownTokens)
		d.send(d.notice(listNetworks(id.user, networks)))
		return true
	}
	d.network, d.name = n, id.device
	d.do(func() { n.attach(d) })
	return true
}

func listNetworks(user string, networks []*network) string {
	if len(networks) == 0 {
		return "Add a network with 'sluice network add NAME ircs://HOST', then connect again."
	}
	logins := make([]string, len(networks))
	for i, n := range networks {
		logins[i] = user + "/" + n.name
	}
	return "To choose a network, log in as one of: " + strings.Join(logins, ", ")
}
