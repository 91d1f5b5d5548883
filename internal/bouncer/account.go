package bouncer

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// maxConnections bounds the connections of one user.
const maxConnections = 512

// An account is what one user's networks and devices share. Its lock may be
// taken from inside a network, and nothing is taken while holding it.
type account struct {
	user string

	mu sync.Mutex
	// devices holds those that have logged in, and whether each is told of changes to networks.
	devices  map[*device]bool
	networks map[storage.NetworkID]attributes
}

// attributes describe a network as soju.im/bouncer-networks does.
type attributes map[string]string

func (b *Bouncer) accountOf(user string) *account {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.accounts[user] == nil {
		b.accounts[user] = &account{user: user, devices: map[*device]bool{}, networks: map[storage.NetworkID]attributes{}}
	}
	return b.accounts[user]
}

func (a *account) enter(d *device) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.devices) >= maxConnections {
		return false
	}
	a.devices[d] = false
	return true
}

func (a *account) leave(d *device) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.devices, d)
}

func (a *account) logOut(reason string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for d := range a.devices {
		d.close(reason)
	}
}

// publish tells the devices that watch what has changed of a network. Nil removes it.
func (a *account) publish(id storage.NetworkID, now attributes) {
	a.mu.Lock()
	defer a.mu.Unlock()
	changes, old := maps.Clone(now), a.networks[id]
	maps.DeleteFunc(changes, func(name, value string) bool { return old[name] == value })
	text := changes.String()
	a.networks[id] = now
	if now == nil {
		delete(a.networks, id)
		text = "*"
	}
	for d, watches := range a.devices {
		if watches && text != "" {
			d.out.Queue(d.encode(networkMessage(id, text)))
		}
	}
}

func networkMessage(id storage.NetworkID, text string) ircmsg.Message {
	return wire.From(serverName, "BOUNCER", "NETWORK", netID(id), text)
}

func netID(id storage.NetworkID) string { return strconv.FormatUint(uint64(id), 10) }

func (attrs attributes) String() string {
	names := slices.Sorted(maps.Keys(attrs))
	for i, name := range names {
		if attrs[name] != "" {
			names[i] += "=" + ircmsg.EscapeTagValue(attrs[name])
		}
	}
	return strings.Join(names, ";")
}

// list sends d every network. The caller holds a.mu, so that no change overtakes it.
func (a *account) list(r *reply) {
	r.batch(func() {
		for _, id := range slices.Sorted(maps.Keys(a.networks)) {
			attrs := maps.Clone(a.networks[id])
			maps.DeleteFunc(attrs, func(_, value string) bool { return value == "" })
			r.send(networkMessage(id, attrs.String()))
		}
	}, "soju.im/bouncer-networks")
}

// watchNetworks starts or ends d's notifications, as its capabilities now say.
func (d *device) watchNetworks(r *reply) {
	if d.greeting != nil {
		return
	}
	a, wanted := d.account, d.caps.has(capNetworksNotify)
	a.mu.Lock()
	defer a.mu.Unlock()
	if wanted && !a.devices[d] {
		a.list(r)
	}
	a.devices[d] = wanted
}

// state returns connected, connecting or disconnected.
func (n *network) state() string {
	switch {
	case n.core.Ready():
		return "connected"
	case n.fault != "" || n.settings.Disabled || n.ctx == nil:
		return "disconnected"
	default:
		return "connecting"
	}
}

func (n *network) publishState() {
	s := &n.settings
	address, _ := engine.ParseURL(s.URL) // it was checked before it was stored
	tls := "0"
	if address.Secure {
		tls = "1"
	}
	n.account.publish(n.id, attributes{
		"name": s.Name, "state": n.state(), "error": ircmsg.TruncateUTF8Safe(oneLine(n.fault), 200),
		"host": address.Host, "port": address.Port, "tls": tls, "nickname": s.Nick, "username": s.Username, "realname": s.Realname,
	})
}
