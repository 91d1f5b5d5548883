package replay

import (
	"slices"
	"strings"

	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
)

// A Snapshot is the state of a network as plain data. Its lists are sorted by name.
type Snapshot struct {
	// Nick is empty if the log never showed it.
	Nick     string    `json:"nick"`
	Channels []Channel `json:"channels"`
	Users    []User    `json:"users"`
}

// A Channel is one that we are in.
type Channel struct {
	Name     string            `json:"name"`
	Topic    string            `json:"topic"`
	Members  []Member          `json:"members"`
	Metadata map[string]string `json:"metadata"`
}

// A Member is a person in a [Channel].
type Member struct {
	Nick     string `json:"nick"`
	Prefixes string `json:"prefixes"`
}

// A User is a person whom we know of, ourselves included. What is unknown is empty.
type User struct {
	Nick     string            `json:"nick"`
	Username string            `json:"username"`
	Host     string            `json:"host"`
	Realname string            `json:"realname"`
	Account  string            `json:"account"`
	Away     bool              `json:"away"`
	Metadata map[string]string `json:"metadata"`
}

// Snapshot returns the present state.
func (s *Session) Snapshot() Snapshot {
	state, profiles := s.core.State(), s.core.Profiles()
	snapshot := Snapshot{Nick: state.Self().Name(), Channels: []Channel{}, Users: []User{}}
	for _, c := range state.Channels() {
		channel := Channel{Name: c.Name(), Topic: c.Topic().Text, Members: []Member{}, Metadata: toMap(profiles.Of(c))}
		for _, member := range sortedMembers(c) {
			channel.Members = append(channel.Members, Member{member.Name(), member.Prefixes})
		}
		snapshot.Channels = append(snapshot.Channels, channel)
	}
	for p := range state.People() {
		user := User{Nick: p.Name(), Away: p.Away(), Metadata: toMap(profiles.Of(p))}
		user.Username, user.Host = p.UserHost()
		user.Realname, _ = p.Realname()
		user.Account, _ = p.Account()
		// A nick that was only asked about may be nobody's.
		if !state.IsNonMember(p) || user.Host != "" || len(user.Metadata) > 0 {
			snapshot.Users = append(snapshot.Users, user)
		}
	}
	slices.SortFunc(snapshot.Users, func(a, b User) int { return strings.Compare(a.Nick, b.Nick) })
	return snapshot
}

func sortedMembers(channel *ircstate.Channel) []ircstate.Member {
	return slices.SortedFunc(channel.Members(), func(a, b ircstate.Member) int { return strings.Compare(a.Name(), b.Name()) })
}

func toMap(profile metadata.Profile) map[string]string {
	values := make(map[string]string, len(profile))
	for _, entry := range profile {
		values[entry.Key] = entry.Value
	}
	return values
}
