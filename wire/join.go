package wire

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
)

// A Channel is a channel as JOIN names it.
type Channel struct {
	Name string
	// Key is empty for a channel that needs none.
	Key string
}

// JoinCommand returns the JOIN of channels, however long it may be.
func JoinCommand(channels []Channel) ircmsg.Message {
	// Keys pair with channels by position, so the channels that have one go first.
	var keyed, keys, open []string
	for _, channel := range channels {
		if channel.Key == "" {
			open = append(open, channel.Name)
		} else {
			keyed, keys = append(keyed, channel.Name), append(keys, channel.Key)
		}
	}
	join := New("JOIN", strings.Join(append(keyed, open...), ","))
	if len(keys) > 0 {
		join.Params = append(join.Params, strings.Join(keys, ","))
	}
	return join
}

// ParseJoin returns the channels that the parameters of a JOIN command name.
func ParseJoin(params []string) []Channel {
	m := ircmsg.Message{Params: params}
	keys := strings.Split(Param(&m, 1), ",")
	var channels []Channel
	for i, name := range strings.Split(Param(&m, 0), ",") {
		channel := Channel{Name: name}
		if i < len(keys) {
			channel.Key = keys[i]
		}
		if name != "" {
			channels = append(channels, channel)
		}
	}
	return channels
}
