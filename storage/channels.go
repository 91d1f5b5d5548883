package storage

// A Channel is a channel that is joined on every connection.
type Channel struct {
	Name string
	Key  string
}

func (c Channel) encode() []byte { return appendStrings(nil, c.Key) }

// Channels returns the channels of a network, sorted by name.
func (s *Store) Channels(id NetworkID) (channels []Channel, err error) {
	err = s.scan(id, channelsTable, func(name string, d *decoder) {
		channels = append(channels, Channel{Name: name, Key: d.string()})
	})
	return channels, err
}

// QueueChannel adds a channel, or changes the one of exactly that name.
func (s *Store) QueueChannel(id NetworkID, c Channel) {
	s.queue(row{id, channelsTable, c.Name}, c.encode())
}

// QueueChannelRemoval deletes the channel of exactly that name.
func (s *Store) QueueChannelRemoval(id NetworkID, name string) {
	s.queue(row{id, channelsTable, name}, nil)
}
