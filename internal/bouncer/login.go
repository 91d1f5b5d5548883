package bouncer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"github.com/ergochat/irc-go/ircutils"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	maxSASLBytes    = 1024
	maxSASLFailures = 3
)

// A greeting is what a device has said before it is registered.
type greeting struct {
	nick, username, password string

	sasl         *ircutils.SASLBuffer // set during an exchange
	external     bool                 // whether that is EXTERNAL
	saslFailures int
	// bind is the id of the network that it has asked for, if any.
	bind string
	// identity is set once a login has been accepted.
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
	case g == nil && d.network != nil:
		d.authenticateUpstream(r, word)
	case g == nil || g.identity != nil:
		r.numeric(irc.ERR_SASLALREADY, "You have already authenticated")
	case word == "*":
		g.sasl = nil
		r.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted")
	case g.sasl == nil && (strings.EqualFold(word, "PLAIN") || strings.EqualFold(word, "EXTERNAL")):
		g.sasl, g.external = ircutils.NewSASLBuffer(maxSASLBytes), strings.EqualFold(word, "EXTERNAL")
		r.send(wire.New("AUTHENTICATE", "+"))
	case g.sasl == nil:
		r.numeric(irc.RPL_SASLMECHS, "PLAIN,EXTERNAL", "are the available SASL mechanisms")
		r.numeric(irc.ERR_SASLFAIL, "SASL authentication failed")
	default:
		if done, response, err := g.sasl.Add(word); done {
			g.sasl = nil
			d.finishSASL(r, response, err)
		}
	}
}

// parsePlain reads the response of SASL PLAIN. Nobody may act as another.
func parsePlain(response []byte) (credentials, bool) {
	parts := strings.Split(string(response), "\x00")
	if len(parts) != 3 || parts[0] != "" && parts[0] != parts[1] {
		return credentials{}, false
	}
	return credentials{parts[1], parts[2]}, true
}

func (d *device) finishSASL(r *reply, response []byte, err error) {
	g := d.greeting
	switch account, ok := parsePlain(response); {
	case err == nil && g.external:
		err = d.logInByCertificate(string(response))
	case err != nil || !ok:
		r.numeric(irc.ERR_SASLFAIL, "Malformed SASL response")
		return
	default:
		err = d.logIn(account)
	}
	if err == nil {
		r.numeric(irc.RPL_LOGGEDIN, "*", g.identity.user, "You are now logged in as "+g.identity.user)
		r.numeric(irc.RPL_SASLSUCCESS, "SASL authentication successful")
		return
	}
	d.log.Warn("login failed", "err", err)
	r.numeric(irc.ERR_SASLFAIL, "Cannot log in: "+err.Error())
	g.saslFailures++
	if g.saslFailures == maxSASLFailures {
		r.end()
		d.close("Too many failed logins")
	}
}

// logInByGreeting is for a device that has not used SASL. It tries PASS in
// ZNC's form, name:password, and as a password, which may itself hold a colon.
func (d *device) logInByGreeting() error {
	g := d.greeting
	switch name, password, hasName := strings.Cut(g.password, ":"); {
	case d.peer.Login != "":
		id := parseIdentity(d.peer.Login)
		u, err := d.bouncer.store.User(id.user)
		if err != nil {
			return err
		}
		return d.admit(id, u)
	case g.password == "":
		return d.logInByCertificate("")
	case hasName:
		return d.logIn(credentials{name, password}, credentials{g.username, g.password})
	default:
		return d.logIn(credentials{g.username, g.password})
	}
}

// register completes registration once the device has said all it needs to,
// and reports whether it has.
func (d *device) register() bool {
	g := d.greeting
	if g.nick == "" || g.username == "" || d.negotiating {
		return false
	}
	d.nick = g.nick
	if g.sasl != nil {
		d.send(d.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted"))
	}
	if g.identity == nil {
		if err := d.logInByGreeting(); err != nil {
			d.log.Warn("login failed", "err", err)
			d.send(d.numeric(irc.ERR_PASSWDMISMATCH, "Cannot log in: "+err.Error()))
			d.close("Log in as USER/NETWORK with your password, by SASL PLAIN or as the server password")
			return false
		}
	}
	id := *g.identity
	// A client may give its SASL name bare and put the rest in USER.
	if other := parseIdentity(g.username); other.user == id.user {
		id.network, id.device = cmp.Or(id.network, other.network), cmp.Or(id.device, other.device)
	}
	networks := d.bouncer.networksOf(id.user)
	n, ok := d.chooseNetwork(id, networks)
	if !ok {
		return false
	}
	d.greeting = nil
	if d.peer.admitted != nil {
		d.peer.admitted()
	}
	if n != nil {
		id.network = n.name
	}
	d.log.Info("device logged in", "user", id.user, "network", id.network, "device", id.device)
	if n != nil {
		d.network, d.name = n, id.device
		d.do(func() { n.attach(d) })
		return true
	}
	d.welcome(engine.Server{}, ownTokens)
	d.watchNetworks(d.unasked())
	if !d.caps.has(capNetworks) {
		d.send(d.notice(listNetworks(id.user, networks)))
	}
	return true
}

// chooseNetwork returns nil for a connection that is to have none. If the one asked for does not exist, it ends the connection.
func (d *device) chooseNetwork(id identity, networks []*network) (_ *network, ok bool) {
	bind := d.greeting.bind
	switch i := slices.IndexFunc(networks, func(n *network) bool { return netID(n.id) == bind || bind == "" && n.name == id.network }); {
	case i >= 0:
		return networks[i], true
	case bind != "":
		d.send(wire.From(serverName, "FAIL", "BOUNCER", "INVALID_NETID", "BIND", wire.Word(bind), "Network not found"))
		d.close("You have no such network")
		return nil, false
	case id.network != "":
		d.close(fmt.Sprintf("You have no network %q. %s", wire.Word(id.network), listNetworks(id.user, networks)))
		return nil, false
	case len(networks) == 1 && !d.caps.has(capNetworks):
		return networks[0], true
	default:
		return nil, true
	}
}

func listNetworks(user string, networks []*network) string {
	if len(networks) == 0 {
		return "Add a network with '/msg " + botNick + " network add NAME ircs://HOST', then connect again."
	}
	logins := make([]string, len(networks))
	for i, n := range networks {
		logins[i] = user + "/" + n.name
	}
	return "To choose a network, log in as one of: " + strings.Join(logins, ", ")
}
