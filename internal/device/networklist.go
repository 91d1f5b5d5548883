package device

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// attributes describe a network as soju.im/bouncer-networks does.
type attributes map[string]string

func (attrs attributes) String() string {
	names := slices.Sorted(maps.Keys(attrs))
	for i, name := range names {
		if attrs[name] != "" {
			names[i] += "=" + ircmsg.EscapeTagValue(attrs[name])
		}
	}
	return strings.Join(names, ";")
}

func netID(id storage.NetworkID) string { return strconv.FormatUint(uint64(id), 10) }

func networkMessage(id storage.NetworkID, text string) ircmsg.Message {
	return wire.From(network.ServerName, "BOUNCER", "NETWORK", netID(id), text)
}

// A networkList is one user's networks as soju.im/bouncer-networks shows them, and the
// devices that watch it. Its lock may be taken under a network's, and no other under it.
type networkList struct {
	mu       sync.Mutex
	networks map[storage.NetworkID]attributes
	watchers []*device
}

// networkLists holds each user's networkList.
type networkLists struct {
	mu     sync.Mutex
	byUser map[string]*networkList
}

func (ls *networkLists) of(user string) *networkList {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.byUser == nil {
		ls.byUser = map[string]*networkList{}
	}
	if ls.byUser[user] == nil {
		ls.byUser[user] = &networkList{networks: map[storage.NetworkID]attributes{}}
	}
	return ls.byUser[user]
}

// NetworkChanged tells the user's devices of a network's present state and settings.
func (s *Server) NetworkChanged(n network.Locked) {
	settings := &n.Settings
	address, _ := engine.ParseURL(settings.URL) // it was checked before it was stored
	tls := "0"
	if address.Secure {
		tls = "1"
	}
	s.lists.of(n.Network.User).update(n.Network.ID, attributes{
		"name": settings.Name, "state": n.ConnectionState(), "error": ircmsg.TruncateUTF8Safe(notices.OneLine(n.Fault()), 200),
		"host": address.Host, "port": address.Port, "tls": tls, "nickname": settings.Nick, "username": settings.Username, "realname": settings.Realname,
	})
}

// NetworkRemoved tells a user's devices that a network is gone.
func (s *Server) NetworkRemoved(user string, id storage.NetworkID) { s.lists.of(user).update(id, nil) }

// update tells the watchers what has changed of a network. Nil removes it.
func (l *networkList) update(id storage.NetworkID, now attributes) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes, old := maps.Clone(now), l.networks[id]
	maps.DeleteFunc(changes, func(name, value string) bool { return old[name] == value })
	text := changes.String()
	l.networks[id] = now
	if now == nil {
		delete(l.networks, id)
		text = "*"
	}
	for _, d := range l.watchers {
		if text != "" {
			d.out.writer.Queue(d.out.encode(networkMessage(id, text)))
		}
	}
}

// send lists every network.
func (l *networkList) send(r *reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sendLocked(r)
}

func (l *networkList) sendLocked(r *reply) {
	r.batch(func() {
		for _, id := range slices.Sorted(maps.Keys(l.networks)) {
			attrs := maps.Clone(l.networks[id])
			maps.DeleteFunc(attrs, func(_, value string) bool { return value == "" })
			r.send(networkMessage(id, attrs.String()))
		}
	}, "soju.im/bouncer-networks")
}

// watch starts or ends a device's notifications. They start with the whole list, which no change can overtake.
func (l *networkList) watch(r *reply, wanted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch i := slices.Index(l.watchers, r.device); {
	case wanted && i < 0:
		l.sendLocked(r)
		l.watchers = append(l.watchers, r.device)
	case !wanted && i >= 0:
		l.watchers = slices.Delete(l.watchers, i, i+1)
	}
}

// watchNetworks makes a registered device a watcher or not, as its capabilities now say.
func watchNetworks(r *reply) {
	if d := r.device; d.registration == nil {
		d.server.lists.of(d.user).watch(r, d.caps.has(capNetworksNotify))
	}
}
