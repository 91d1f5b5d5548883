package storage

import "example.com/sluice/wire"

func encodeChannel(c wire.Channel) []byte { return appendStrings(nil, c.Key) }

// Channels returns the channels of a network, sorted by name.
func (ts Tables) Channels() (channels []wire.Channel, err error) {
	err = ts.scan(channelsTable, func(name string, d *decoder) {
		channels = append(channels, wire.Channel{Name: name, Key: d.string()})
	})
	return channels, err
}

// QueueChannel adds a channel, or changes the one of exactly that name.
func (ts Tables) QueueChannel(c wire.Channel) {
	ts.store.backlog.queue(row{ts.network, channelsTable, c.Name}, encodeChannel(c))
}

// QueueChannelRemoval deletes the channel of exactly that name.
func (ts Tables) QueueChannelRemoval(name string) {
	ts.store.backlog.queue(row{ts.network, channelsTable, name}, nil)
}
