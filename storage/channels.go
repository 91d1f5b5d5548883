package storage

import "example.com/sluice/wire"

func encodeChannel(c wire.Channel) []byte { return appendStrings(nil, c.Key) }

// Channels returns the channels of a network, sorted by name.
func (s *Store) Channels(id NetworkID) (channels []wire.Channel, err error) {
	err = s.scan(id, channelsTable, func(name string, d *decoder) {
		channels = append(channels, wire.Channel{Name: name, Key: d.string()})
	})
	return channels, err
}

// QueueChannel adds a channel, or changes the one of exactly that name.
func (s *Store) QueueChannel(id NetworkID, c wire.Channel) {
	s.backlog.queue(row{id, channelsTable, c.Name}, encodeChannel(c))
}

// QueueChannelRemoval deletes the channel of exactly that name.
func (s *Store) QueueChannelRemoval(id NetworkID, name string) {
	s.backlog.queue(row{id, channelsTable, name}, nil)
}
