package device

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/wire"
)

// A registration is what a device has said before it is registered.
type registration struct {
	// log names only the peer.
	log     *slog.Logger
	peer    Peer
	address netip.Addr
	// host is the address as the user is shown it.
	host                     string
	nick, username, password string
	// away is the reason, if any, that it has given (draft/pre-away).
	away string
	// bind is the id of the network that it has asked for, if any.
	bind string

	sasl         *saslExchange // set during an exchange
	saslFailures int
	// identity is who it has logged in as, once it has.
	identity accounts.Identity
}

// stillRegistering refuses the command, and reports false, if the device has registered.
func stillRegistering(r *reply) bool {
	d := r.device
	if d.registration == nil {
		r.numeric(irc.ERR_ALREADYREGISTERED, "You may not reregister")
	}
	return d.registration != nil
}

func handlePass(_ network.Locked, r *reply, m *ircmsg.Message) {
	if stillRegistering(r) {
		// Some clients leave out the colon before a password with spaces.
		r.device.registration.password = strings.Join(m.Params, " ")
	}
}

func handleUser(_ network.Locked, r *reply, m *ircmsg.Message) {
	if stillRegistering(r) {
		r.device.registration.username = m.Params[0]
	}
}

func handleNick(n network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	nick := m.Params[0]
	switch {
	case wire.Word(nick) != nick || nick == "*":
		r.numeric(irc.ERR_ERRONEUSNICKNAME, "*", "Erroneous nickname")
	case d.registration != nil:
		d.registration.nick = nick
	case !n.Exists():
		r.fail("NO_NETWORK", noNetworkText)
	case nick != d.nick || d.waiting > 0: // an earlier NICK may be on its way
		forward(n, r, m)
	}
}

// loggedIn takes the outcome of a login, and returns its error. names are those that it may have been under.
func (g *registration) loggedIn(d *device, id accounts.Identity, err error, names ...string) error {
	if err == nil {
		g.identity, d.user, d.proof = id, id.User, id.Proof
		g.nameInLog(d, id)
	} else {
		g.log.With(d.server.Accounts.LogAttrs(names...)...).Warn("login failed", "err", err)
	}
	return err
}

// nameInLog has every further line about d say whose it is.
func (g *registration) nameInLog(d *device, id accounts.Identity) {
	d.out.logger.Store(g.log.With("user", id.User, "network", id.Network, "device", id.Device))
}

// namesWithoutSASL returns the names that [registration.logInWithoutSASL] reads.
func (g *registration) namesWithoutSASL() []string {
	if name, _, hasName := strings.Cut(g.password, ":"); hasName {
		return []string{g.peer.Login, name, g.username}
	}
	return []string{g.peer.Login, g.username}
}

// logInWithoutSASL tries PASS in ZNC's form, name:password, and as a password, which may itself hold a colon.
func (g *registration) logInWithoutSASL(d *device) (accounts.Identity, error) {
	users, plain := d.server.Accounts, accounts.Credentials{Name: g.username, Password: g.password}
	switch name, password, hasName := strings.Cut(g.password, ":"); {
	case g.peer.Login != "":
		return users.LogInTrusted(d, g.peer.Login)
	case g.password == "":
		return users.LogInByCertificate(d, g.peer.Certificate, "", g.username)
	case hasName:
		return users.LogIn(d, g.address, accounts.Credentials{Name: name, Password: password}, plain)
	default:
		return users.LogIn(d, g.address, plain)
	}
}

// complete registers d once it has said all it needs to, and reports whether it has.
func (g *registration) complete(d *device) bool {
	if g.nick == "" || g.username == "" || d.negotiation.open {
		return false
	}
	d.nick = g.nick
	if g.sasl != nil {
		d.out.send(d.numeric(irc.ERR_SASLABORTED, "SASL authentication aborted"))
	}
	if d.user == "" {
		if id, err := g.logInWithoutSASL(d); g.loggedIn(d, id, err, g.namesWithoutSASL()...) != nil {
			d.out.send(d.numeric(irc.ERR_PASSWDMISMATCH, "Cannot log in: "+err.Error()))
			d.Close("Log in as USER/NETWORK with your password, by SASL PLAIN or as the server password")
			return false
		}
	}
	id := g.identity
	// A client may give its SASL name bare and put the rest in USER.
	if other := accounts.ParseIdentity(g.username); other.User == id.User {
		id.Network, id.Device = cmp.Or(id.Network, other.Network), cmp.Or(id.Device, other.Device)
	}
	networks := d.server.Networks.Running(id.User)
	chosen, ok := g.chooseNetwork(d, id, networks)
	if !ok {
		return false
	}
	if chosen != nil {
		id.Network = chosen.Name
	}
	g.nameInLog(d, id)
	if err := d.server.Accounts.Attach(d, id.User, accounts.Attachment{Device: id.Device, Network: id.Network, Address: g.host, Since: time.Now().UTC()}); err != nil {
		d.out.log().Warn("refused a device", "err", err)
		d.Close("Cannot log in: " + err.Error())
		return false
	}
	d.registration, d.network, d.stream.name = nil, chosen, id.Device
	if g.peer.Registered != nil {
		g.peer.Registered()
	}
	d.out.log().Info("device logged in")
	d.jobs.Add(func() {
		if err := d.server.Host.DeviceAttached(d.user); err != nil {
			d.out.log().Error("cannot tell the broadcasts", "err", err)
		}
	})
	if chosen != nil {
		chosen.Do(func(n network.Locked) { attach(n, d, g.away) })
		return true
	}
	welcome(network.Locked{}, d, engine.Server{}, ownTokens)
	watchNetworks(d.unsolicited())
	if !d.caps.has(capNetworks) {
		d.out.send(d.notice(listNetworks(id.User, networks)))
	}
	return true
}

// chooseNetwork returns nil for a connection that is to have none. If the one asked for does not exist, it ends the connection.
func (g *registration) chooseNetwork(d *device, id accounts.Identity, networks []*network.Network) (_ *network.Network, ok bool) {
	bind := g.bind
	switch i := slices.IndexFunc(networks, func(n *network.Network) bool { return netID(n.ID) == bind || bind == "" && n.Name == id.Network }); {
	case i >= 0:
		return networks[i], true
	case bind != "":
		d.out.send(wire.From(network.ServerName, "FAIL", "BOUNCER", "INVALID_NETID", "BIND", wire.Word(bind), "Network not found"))
		d.Close("You have no such network")
		return nil, false
	case id.Network != "":
		d.Close(fmt.Sprintf("You have no network %q. %s", wire.Word(id.Network), listNetworks(id.User, networks)))
		return nil, false
	case len(networks) == 1 && !d.caps.has(capNetworks):
		return networks[0], true
	default:
		return nil, true
	}
}

func listNetworks(user string, networks []*network.Network) string {
	if len(networks) == 0 {
		return "Add a network with '/msg " + network.BotNick + " network add NAME ircs://HOST', then connect again."
	}
	logins := make([]string, len(networks))
	for i, n := range networks {
		logins[i] = user + "/" + n.Name
	}
	return "To choose a network, log in as one of: " + strings.Join(logins, ", ")
}
