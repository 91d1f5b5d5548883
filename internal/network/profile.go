package network

import (
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"example.com/sluice/metadata"
)

// maxOwnValue is what fits in a line, and Ergo's limit.
const maxOwnValue = 320

// EditProfile sets keys of the user's own profile, now or when the network next
// connects. An empty value deletes its key. It returns the profile as it will then be.
func (n Locked) EditProfile(edits map[string]string) (map[string]string, error) {
	for key, value := range edits {
		if len(value) > maxOwnValue || !utf8.ValidString(value) || strings.ContainsAny(value, "\r\n\x00") {
			return nil, fmt.Errorf("%s must be one line of up to %d bytes of UTF-8", key, maxOwnValue)
		}
	}
	if n.Core.Ready() && n.Core.Profiles().Dialect() == metadata.None {
		return nil, fmt.Errorf("%s has no metadata, so there are no profiles on it", n.Network.Name)
	}
	held := n.Core.Profiles().Of(n.Core.State().Self())
	if !n.Core.Ready() {
		held, _, _ = n.Core.Profiles().Ask(0, metadata.Own) // there may be none saved
	}
	for key, value := range edits {
		n.edits.Set(n.Core, key, value)
	}
	profile := map[string]string{}
	for _, entry := range held {
		profile[entry.Key] = entry.Value
	}
	maps.Insert(profile, n.edits.All())
	return profile, nil
}
