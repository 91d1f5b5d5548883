package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"example.com/sluice/metadata"
)

// Profiles returns the saved profiles of a network, oldest first.
func (ts Tables) Profiles() (profiles []metadata.Saved, err error) {
	savedAt := map[string]uint64{}
	err = ts.scan(profilesTable, func(name string, d *decoder) {
		savedAt[name] = d.uint()
		p := metadata.Saved{Name: name, Account: d.string(), Address: d.string(), Realname: d.string()}
		for d.more() {
			p.Profile = append(p.Profile, metadata.Entry{Key: d.string(), Visibility: d.string(), Value: d.string()})
		}
		profiles = append(profiles, p)
	})
	slices.SortStableFunc(profiles, func(a, b metadata.Saved) int { return cmp.Compare(savedAt[a.Name], savedAt[b.Name]) })
	return profiles, err
}

// QueueProfile saves a profile as of the given time, or deletes it if it is empty.
func (ts Tables) QueueProfile(p metadata.Saved, at time.Time) {
	var value []byte
	if len(p.Profile) > 0 {
		value = binary.AppendUvarint(nil, uint64(at.UnixMilli()))
		value = appendStrings(value, p.Account, p.Address, p.Realname)
		for _, entry := range p.Profile {
			value = appendStrings(value, entry.Key, entry.Visibility, entry.Value)
		}
	}
	ts.store.backlog.queue(row{ts.network, profilesTable, p.Name}, value)
}
