package device

import (
	"errors"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// profiles holds what a device has asked to be told about profiles: its subscriptions and its lookups.
type profiles struct {
	// keys are those that it subscribes to.
	keys []string
	// viewer is its name in the engine, for its subscriptions and visibility reports.
	viewer  metadata.Asker
	lookups map[metadata.Asker]*profileQuery
}

// A profileQuery is a device's LIST, GET or refresh, which the cache answers
// at once or after a lookup.
type profileQuery struct {
	reply *reply
	keys  []string // nil for all
}

func askProfile(n network.Locked, r *reply, m *ircmsg.Message, keys []string) {
	target := targetOf(r, m)
	support := n.Core.State().ISupport()
	if n.Core.Profiles().Dialect() != metadata.None && support.IsChannel(target) && n.Core.State().Channel(target) == nil {
		forwardMetadata(n, r, m) // the cache holds only channels that we are in
		return
	}
	ask := n.Core.Profiles().Ask
	if keys != nil {
		ask = n.Core.Profiles().AskSubscribed // getKeys has forwarded a GET of any other key
	}
	r.device.profiles.lookUp(n, &profileQuery{reply: r, keys: keys}, target, ask)
}

// lookUp answers q by way of ask, now or when its lookup ends.
func (p *profiles) lookUp(n network.Locked, q *profileQuery, target string, ask func(metadata.Asker, string) (metadata.Profile, bool, error)) {
	if q.reply.device.waiting >= maxWaiting {
		q.answer(n, target, nil, errTooManyWaiting)
		return
	}
	asker := n.Requests.NewAsker()
	profile, wait, err := ask(asker, target)
	if !wait {
		q.answer(n, target, profile, err)
		return
	}
	q.reply.later = true
	q.reply.device.waiting++
	if p.lookups == nil {
		p.lookups = map[metadata.Asker]*profileQuery{}
	}
	p.lookups[asker] = q
}

func (p *profiles) lookedUp(n network.Locked, answer metadata.Answer) {
	for _, asker := range answer.Askers {
		if q := p.lookups[asker]; q != nil {
			delete(p.lookups, asker)
			q.reply.device.waiting--
			q.answer(n, answer.Target, answer.Profile, answer.Err)
			q.reply.end()
		}
	}
}

// withdraw cancels the device's lookups and subscriptions.
func (p *profiles) withdraw(n network.Locked) {
	n.Core.Profiles().Withdraw(p.viewer)
	for asker := range p.lookups {
		n.Core.Profiles().Withdraw(asker)
	}
	p.lookups = nil
}

// requestKeys tells the engine which of the upstream's keys the device subscribes to.
func (p *profiles) requestKeys(n network.Locked) {
	n.Core.Profiles().Want(p.viewer, slices.DeleteFunc(slices.Clone(p.keys), func(key string) bool { return preferenceKeys[key] != 0 }))
}

// changed notifies d of the keys that it subscribes to, unless a reply is about to tell it the same.
func (p *profiles) changed(n network.Locked, d *device, e engine.ProfileChanged) {
	if n.Requests.TakesReplies(d, e.Request) {
		return
	}
	for _, u := range e.Updates {
		answered := slices.ContainsFunc(e.Askers, func(asker metadata.Asker) bool { return p.lookups[asker] != nil && p.lookups[asker].covers(u) })
		if slices.Contains(p.keys, u.Key) && !answered && preferenceKeys[u.Key] == 0 { // others cannot pin themselves
			pushMetadata(d.unsolicited(), e.Target, u)
		}
	}
}

func (q *profileQuery) answer(n network.Locked, target string, profile metadata.Profile, err error) {
	r, target := q.reply, wire.Word(target)
	// Where there is no metadata, nobody has any keys.
	if err != nil && !errors.Is(err, metadata.ErrUnsupported) {
		refuseFor(r, target, err)
		return
	}
	profile = withPreferences(n, target, profile)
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
				refuseMetadata(r, metadata.InvalidKey, "Invalid key", key)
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
