package accounts

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
)

// namePattern keeps out the / @ and : that divide a login.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// CanonicalName returns the stored form of a user's or network's name.
func CanonicalName(name string) string { return strings.ToLower(name) }

// ValidName reports whether name can be a user's or a network's.
func ValidName(name string) bool { return namePattern.MatchString(name) }

// CheckName says why name cannot be that of a kind of thing, such as "user".
func CheckName(kind, name string) error {
	if !ValidName(name) {
		return fmt.Errorf("%q cannot be a %s's name: use up to 32 letters, digits, dots, dashes and underscores", name, kind)
	}
	return nil
}

var notInName = regexp.MustCompile(`[^a-z0-9._-]+`)

// Slug makes a user's or network's name of any text, or "" if nothing in it will do.
func Slug(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "._-")
	return name[:min(len(name), 32)]
}

// An Identity is the parts of a login name, and after a login, its proof.
type Identity struct {
	User, Network, Device string
	Proof                 Proof
}

// ParseIdentity reads user, user/network, user/network@device or user@device/network.
func ParseIdentity(s string) Identity {
	user, network, _ := strings.Cut(s, "/")
	user, early, _ := strings.Cut(user, "@")
	network, late, _ := strings.Cut(network, "@")
	return Identity{User: CanonicalName(user), Network: CanonicalName(network), Device: deviceName(cmp.Or(late, early))}
}

// deviceName returns the stored form of a device's name, which has no spaces.
func deviceName(name string) string {
	const longest = 64
	return strings.Clone(ircmsg.TruncateUTF8Safe(strings.ToLower(strings.Join(strings.Fields(name), "-")), longest))
}
