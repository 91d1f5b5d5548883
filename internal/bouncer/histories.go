package bouncer

import (
	"cmp"
	"sync"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/panics"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
)

// A History is the log of one of a user's networks.
type History struct {
	Network storage.Network
	*storage.Log
}

// Histories reads and changes stored history, whether or not its network is running.
type Histories struct {
	supervisor *supervisor
	store      *storage.Store
	limits     *Limits
	// importing is held by each import: two of one file at once would each take its records for new.
	importing sync.Mutex
}

// Of returns the history of a user's named network, or of all their networks if name is empty.
func (hs *Histories) Of(user, name string) ([]History, error) {
	networks, err := hs.store.Networks(user)
	if name != "" {
		networks = make([]storage.Network, 1)
		networks[0], err = settingsOf(hs.store, user, name)
	}
	if err != nil {
		return nil, err
	}
	histories := make([]History, len(networks))
	for i, n := range networks {
		histories[i].Network = n
		if histories[i].Log, err = hs.store.Log(n.ID); err != nil {
			return nil, err
		}
	}
	return histories, nil
}

// Select returns the named buffer if there is one, or all if name is empty, the most recent first.
func (h History) Select(name string) []*storage.Buffer { return network.BuffersToSearch(h.Log, name) }

// Import adds those of records that a buffer does not hold, and returns how many that was.
//
// It writes to the log itself, and not through the network's commit: an imported
// record is never published, and a file of millions must not hold the network's lock.
func (hs *Histories) Import(h History, buffer string, records []storage.Record) (int, error) {
	hs.importing.Lock()
	defer hs.importing.Unlock()
	records, err := h.Dedupe(buffer, records)
	if err == nil && len(records) > 0 {
		if err := hs.limits.CheckHistory(h.Network.User); err != nil {
			return 0, err
		}
	}
	for i := range records {
		records[i].Imported = true
		h.Append(&records[i], buffer)
	}
	hs.store.FlushAndThrottle()
	if fault := hs.supervisor.disk.fault(); fault != nil {
		err = fault
	}
	return len(records), err
}

// Compact applies retention and gives the database's free space back. It returns its size before and after.
func (hs *Histories) Compact() (before, after int64, err error) {
	if err := hs.trimAll(); err != nil {
		return 0, 0, err
	}
	return hs.store.Compact()
}

// Forget deletes what f selects of one of h's buffers, with the notices that quote it, and returns how many lines that was.
func (hs *Histories) Forget(h History, buffer *storage.Buffer, f storage.Filter) (int, error) {
	defer hs.supervisor.users.lock(h.Network.User)()
	defer hs.store.Flush()
	nw, err := hs.supervisor.runningOrLoaded(h.Network)
	if err != nil {
		return 0, err
	}
	return nw.Forget(buffer, f)
}

// Imports returns the list of imports that can be undone.
func (hs *Histories) Imports() storage.Imports { return storage.NewImports(hs.store) }

// Hidden returns the filter of what the user does not want to see of a history, or nil if there is nothing.
func (hs *Histories) Hidden(h History) (hide func(*storage.Record) bool, err error) {
	nw, err := hs.supervisor.runningOrLoaded(h.Network)
	if err == nil {
		nw.Do(func(n network.Locked) { hide = n.Preferences.Ignored(n) })
	}
	return hide, err
}

// DisplayNames returns the display names that are known for the senders of records, by nick.
func (hs *Histories) DisplayNames(h History, records []storage.Record) (map[string]string, error) {
	nw, err := hs.supervisor.runningOrLoaded(h.Network)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	nw.Do(func(n network.Locked) {
		for i := range records {
			nick := records[i].Nick()
			profile := n.Core.Profiles().Saved(nick)
			if person := n.Core.State().Person(nick); person != nil {
				profile = n.Core.Profiles().Of(person)
			}
			names[nick] = profile.Get(metadata.DisplayName)
		}
	})
	return names, nil
}

func (hs *Histories) trimAll() error {
	networks, err := hs.store.Networks("")
	for _, settings := range networks {
		if hs.supervisor.ctx.Err() == nil {
			err = cmp.Or(err, hs.trim(settings))
		}
	}
	return err
}

// trim applies retention to one network. It does not load one that keeps everything.
func (hs *Histories) trim(settings storage.Network) error {
	if settings.Keep == "" && settings.KeepMembership == "" {
		return nil
	}
	nw, err := hs.supervisor.runningOrLoaded(settings)
	if err != nil {
		return err
	}
	panicked := panics.Catch(func() { err = nw.Trim() })
	if err != nil && nw.Halted() != nil {
		// Its own settings may be the cause, and must not fail everyone's compaction.
		nw.Log.Error("cannot apply retention", "err", err)
		err = nil
	}
	return cmp.Or(panicked, err)
}
