package bouncer

import (
	"errors"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A profileQuery is a device's LIST, GET or refresh, which the cache answers
// at once or after a lookup.
type profileQuery struct {
	reply *reply
	keys  []string // nil for all
}

func (d *device) askProfile(r *reply, m *ircmsg.Message, keys []string) {
	n, target := d.network, d.targetOf(m)
	support := n.core.State().ISupport()
	if n.core.Profiles().Dialect() != metadata.None && support.IsChannel(target) && n.core.State().Channel(target) == nil {
		d.forwardMetadata(r, m) // the cache holds only channels that we are in
		return
	}
	ask := n.core.Profiles().Ask
	if keys != nil {
		ask = n.core.Profiles().AskSubscribed // getKeys has forwarded a GET of any other key
	}
	d.lookUp(&profileQuery{reply: r, keys: keys}, target, ask)
}

// lookUp answers q by way of ask, now or when its lookup ends.
func (d *device) lookUp(q *profileQuery, target string, ask func(metadata.Asker, string) (metadata.Profile, bool, error)) {
	n := d.network
	if d.waiting >= maxWaiting {
		q.answer(target, nil, errTooManyWaiting)
		return
	}
	n.lastAsker++
	profile, wait, err := ask(n.lastAsker, target)
	if !wait {
		q.answer(target, profile, err)
		return
	}
	q.reply.later = true
	d.waiting++
	n.lookups[n.lastAsker] = q
}

func (n *network) lookedUp(answer metadata.Answer) {
	for _, asker := range answer.Askers {
		if q := n.lookups[asker]; q != nil {
			delete(n.lookups, asker)
			q.reply.device.waiting--
			q.answer(answer.Target, answer.Profile, answer.Err)
			q.reply.end()
		}
	}
}

func (n *network) withdrawLookups(d *device) {
	n.core.Profiles().Withdraw(d.viewer)
	for asker, q := range n.lookups {
		if q.reply.device == d {
			delete(n.lookups, asker)
			n.core.Profiles().Withdraw(asker)
		}
	}
}

func (q *profileQuery) answer(target string, profile metadata.Profile, err error) {
	r, target := q.reply, wire.Word(target)
	// Where there is no metadata, nobody has any keys.
	if err != nil && !errors.Is(err, metadata.ErrUnsupported) {
		refuseFor(r, target, err)
		return
	}
	profile = r.device.network.withPreferences(target, profile)
	r.batch(func() {
		if q.keys == nil {
			for _, entry := range profile {
				sendUpdate(r, target, metadata.Update{Entry: entry})
			}
		}
		for _, key := range q.keys {
			if entry, set := profile.Entry(key); metadata.ValidKey(key) {
				entry.Key = key
				sendUpdate(r, target, metadata.Update{Entry: entry, Deleted: !set})
			} else {
				refuse(r, metadata.InvalidKey, "Invalid key", key)
			}
		}
	}, "metadata", target)
}

// covers reports whether the answer to q will show u.
func (q *profileQuery) covers(u metadata.Update) bool {
	if q.keys == nil {
		return !u.Deleted
	}
	return slices.Contains(q.keys, u.Key)
}
