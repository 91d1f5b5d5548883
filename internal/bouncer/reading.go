package bouncer

import (
	"example.com/sluice/internal/network"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
)

// Hidden returns the filter of what the user does not want to see of a history, or nil if there is nothing.
func (b *Bouncer) Hidden(h History) (hide func(*storage.Record) bool, err error) {
	nw, err := b.runningOrLoaded(h.Network)
	if err == nil {
		nw.Do(func(n network.Locked) { hide = n.Ignored() })
	}
	return hide, err
}

// DisplayNames returns the display names that are known for the senders of records, by nick.
func (b *Bouncer) DisplayNames(h History, records []storage.Record) (map[string]string, error) {
	nw, err := b.runningOrLoaded(h.Network)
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
