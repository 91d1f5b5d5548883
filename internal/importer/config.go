package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A ConfigResult is what importing one bouncer's users and networks did.
type ConfigResult struct {
	Items []ConfigItem
	// NotImported has a sentence for each thing that was left out or needs attention.
	NotImported []string
}

// A ConfigItem is an imported network, or an imported user if Network is empty.
type ConfigItem struct {
	User, Network string
	Channels      int
	// Existed is set if Sluice already had it, and so left it unchanged.
	Existed bool
	// SojuID is that of the network in soju's database, if it came from there.
	SojuID int64
}

// A configImport adds another bouncer's users and networks, and notes what it did.
type configImport struct {
	destination
	ConfigResult
	// taken holds the user/network names that this import has used.
	taken names
	// admins holds the users of this import who are administrators here, or in a dry run would be.
	admins names
}

func newConfigImport(env admin.Env, t ticket) *configImport {
	return &configImport{destination: destination{env.Bouncer, t}, taken: names{}, admins: names{}}
}

// noteRole records a user's role here. One who existed keeps theirs, whatever the other bouncer says.
func (im *configImport) noteRole(name string, admin, existed bool) {
	if existed {
		u, err := im.bouncer.Accounts.User(name)
		admin = err == nil && u.Admin
	}
	im.admins[name] = admin
}

func (im *configImport) warn(format string, args ...any) {
	im.NotImported = append(im.NotImported, fmt.Sprintf(format, args...))
}

type importedChannel struct {
	engine.Channel
	detached bool
}

func (im *configImport) addNetwork(ctx context.Context, user string, settings storage.Network, imported []importedChannel) error {
	settings.User, settings.Name = user, accounts.Slug(settings.Name)
	settings.Restricted = !im.admins[user] // the addresses in another bouncer's files are the user's own choice
	if err := im.taken.claim(user + "/" + settings.Name); err != nil {
		return err
	}
	channels := make([]engine.Channel, len(imported))
	for i, c := range imported {
		channels[i] = c.Channel
	}
	caveats := []string{protectPasswords(&settings), reviewBind(ctx, &settings)}
	caveats = append(caveats, reviewPrivate(settings))
	_, err := im.AddNetwork(settings, channels)
	if errors.Is(err, storage.ErrExists) {
		im.Items = append(im.Items, ConfigItem{User: user, Network: settings.Name, Existed: true})
		return nil
	}
	if err != nil {
		return err
	}
	im.Items = append(im.Items, ConfigItem{User: user, Network: settings.Name, Channels: len(channels)})
	for _, caveat := range caveats {
		if caveat != "" {
			im.warn("%s", caveat)
		}
	}
	for _, c := range imported {
		if c.detached {
			err = cmp.Or(err, im.DetachChannel(user, settings.Name, c.Name))
		}
	}
	return err
}

// protectPasswords drops the servers that would be sent a password in clear. If
// that is all of them, it disables the network instead. It returns what it did, or "".
func protectPasswords(n *storage.Network) string {
	var safe, exposed []string
	for _, url := range n.URLs() {
		if network.ExposesPassword(*n, url) {
			exposed = append(exposed, url)
		} else {
			safe = append(safe, url)
		}
	}
	switch {
	case len(exposed) == 0:
		return ""
	case len(safe) == 0:
		n.PlainPasswords, n.Disabled = true, true
		return fmt.Sprintf("%s/%s would send a password without TLS, so it is disabled; give it an ircs:// --url, then run 'sluice network set %[2]s --user %[1]s --disabled=false'.", n.User, n.Name)
	default:
		n.SetURLs(safe)
		for _, url := range exposed {
			delete(n.ServerPasswords, url)
		}
		return fmt.Sprintf("The servers of %s/%s that would be sent a password without TLS (%s); to use them, give --url and --plain-passwords.", n.User, n.Name, strings.Join(exposed, ", "))
	}
}

// reviewBind returns what is wrong with a network's bind address, or "". An address that this
// machine lacks is kept, because connecting without it would reveal a different address to the network.
func reviewBind(ctx context.Context, n *storage.Network) string {
	if err := dial.ValidateBind(n.Bind); err != nil {
		n.Bind = ""
		return fmt.Sprintf("The BindHost of %s/%s: %v.", n.User, n.Name, err)
	}
	// A name is not looked up until the network connects.
	if net.ParseIP(n.Bind) != nil {
		if err := dial.CheckBind(ctx, *n); err != nil {
			return fmt.Sprintf("%s/%s cannot connect yet: %v.", n.User, n.Name, err)
		}
	}
	return ""
}

// reviewPrivate says how to allow a restricted network's private server, or returns "". Only a
// literal address or localhost is noticed, since a name is not looked up until the network connects.
func reviewPrivate(n storage.Network) string {
	isPrivate := func(url string) bool {
		address, err := engine.ParseURL(url)
		return err == nil && dial.IsPrivateHost(address.Host)
	}
	if !n.Restricted || !slices.ContainsFunc(n.URLs(), isPrivate) {
		return ""
	}
	return fmt.Sprintf("Of %s/%s, the right to reach a private address; allow it with 'sluice network set %[2]s --user %[1]s --url %[3]s'.",
		n.User, n.Name, strings.Join(n.URLs(), " --url "))
}
