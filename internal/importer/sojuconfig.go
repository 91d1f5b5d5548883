package importer

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer/sojudb"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// storeSojuConfig is the command that adds soju's users and networks. It changes none that exists.
type storeSojuConfig struct {
	Ticket ticket
	Users  []sojudb.User
	// Rename, if set, is the name for the only user.
	Rename string
}

// Run implements [admin.Command].
func (c storeSojuConfig) Run(ctx context.Context, env admin.Env) (ConfigResult, error) {
	if !env.Caller.Admin {
		return ConfigResult{}, admin.ErrNotAdmin
	}
	im := newConfigImport(env, c.Ticket)
	named := nameUsers(c.Users, func(u sojudb.User) string { return cmp.Or(c.Rename, u.Name) })
	for i, u := range c.Users {
		if err := ctx.Err(); err != nil {
			return im.ConfigResult, err
		}
		name := named[i].name
		if err := im.addSojuUser(named[i], u); err != nil {
			im.warn("The user %s, with their networks and history: %v.", u.Name, err)
			continue
		}
		for _, n := range u.Networks {
			if err := im.addSojuNetwork(ctx, name, u, n); err != nil {
				im.warn("The network %s of %s, with its history: %v.", cmp.Or(n.Name, n.Addr), u.Name, err)
			}
		}
	}
	return im.ConfigResult, nil
}

func (im *configImport) addSojuUser(n userName, u sojudb.User) error {
	if err := im.checkName(n); err != nil {
		return err
	}
	name := n.name
	stored := storage.User{Name: name, PasswordHash: u.Password, Admin: u.Admin, Disabled: !u.Enabled}
	if u.MaxNetworks >= 0 { // soju lets a user keep more than their limit
		stored.Limits.Networks = storage.Limit(max(u.MaxNetworks, len(u.Networks)))
	}
	_, hashErr := bcrypt.Cost([]byte(u.Password))
	if hashErr != nil {
		var err error
		if stored.PasswordHash, err = accounts.HashPassword(rand.Text()); err != nil {
			return err
		}
	}
	err := im.add(stored)
	existed := errors.Is(err, storage.ErrExists)
	if err != nil && !existed {
		return err
	}
	im.noteUser(u.Name, n, existed)
	im.noteRole(name, u.Admin, existed)
	if existed {
		return nil
	}
	if hashErr != nil {
		im.warn("The password of %s, since soju has none; set one with 'sluice user passwd %[1]s'.", name)
	}
	if u.MaxNetworks == 0 && len(u.Networks) == 0 {
		im.warn("The limit of no networks for %s; the least that 'sluice user set' takes is 1.", name)
	}
	if u.Certificates > 0 {
		im.warn("The certificates with which %s logs in, since soju keeps another kind of fingerprint; add them with 'sluice user cert'.", name)
	}
	return nil
}

// addSojuNetwork adds a network of u, who is called user here.
func (im *configImport) addSojuNetwork(ctx context.Context, user string, u sojudb.User, n sojudb.Network) error {
	settings, left := sojuSettings(u, n)
	address, err := engine.ParseURL(settings.URL)
	if err != nil {
		return err
	}
	if settings.Name = accounts.Slug(cmp.Or(n.Name, address.Host)); n.Name == "" && im.taken[user+"/"+settings.Name] {
		settings.Name = fmt.Sprintf("%.24s-%d", settings.Name, n.ID)
	}
	var channels []importedChannel
	for _, c := range n.Channels {
		channels = append(channels, importedChannel{engine.Channel{Name: c.Name, Key: c.Key}, c.Detached})
	}
	listed := len(im.Items)
	err = im.addNetwork(ctx, user, settings, channels)
	if len(im.Items) == listed {
		return err
	}
	im.Items[listed].SojuID = n.ID
	if im.Items[listed].Existed {
		return nil
	}
	if !im.DryRun {
		err = cmp.Or(err, im.bouncer.Networks.Named(user, settings.Name).Do(func(nw network.Locked) error { return restoreSojuState(nw, n) }))
	}
	if err != nil {
		left = append(left, fmt.Sprintf("some read markers or channel settings (%v)", err))
	}
	for _, what := range left {
		im.warn("Of %s/%s, %s.", user, settings.Name, what)
	}
	return nil
}

// sojuSettings returns those of a network but for its name, and a phrase for each that it has to leave out.
func sojuSettings(u sojudb.User, n sojudb.Network) (settings storage.Network, left []string) {
	settings = storage.Network{
		URL: sojuURL(n.Addr), Nick: cmp.Or(n.Nick, u.Nick), Username: n.Username, Realname: cmp.Or(n.Realname, u.Realname), ServerPassword: n.Password,
		Disabled: !n.Enabled, NoAutoAway: !n.AutoAway,
	}
	if settings.Nick == "" && (engine.Config{Nick: u.Name}).Validate() == nil {
		settings.Nick = u.Name
	}
	if strings.HasPrefix(settings.URL, "ircs://") { // soju ignores a fingerprint otherwise
		settings.TLSPin = n.CertFP[strings.Index(n.CertFP, ":")+1:] // after sha-256: or sha-512:
	}
	// soju stays connected after a failed login.
	switch mechanism := engine.Mechanism(n.SASLMechanism); {
	case mechanism == engine.Plain && n.SASLUsername != "" && n.SASLPassword != "":
		settings.SASLMechanism, settings.SASLOptional = n.SASLMechanism, true
		settings.SASLUser, settings.SASLPassword = n.SASLUsername, n.SASLPassword
	case mechanism == engine.External && len(n.Certificate) > 0:
		settings.SASLMechanism, settings.SASLOptional = n.SASLMechanism, true
		settings.TLSIdentity = string(slices.Concat(
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.Certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: n.Key})))
	case mechanism != "":
		left = append(left, "the SASL login, which is incomplete")
	}
	for i, line := range n.ConnectCommands {
		if _, err := engine.ParseOnConnect(line); err != nil {
			left = append(left, fmt.Sprintf("connect command %d (%v)", i+1, err))
		} else {
			settings.OnConnect = append(settings.OnConnect, line)
		}
	}
	return settings, left
}

// sojuURL returns a server's address as Sluice writes it.
func sojuURL(addr string) string {
	switch scheme, rest, found := strings.Cut(addr, "://"); {
	case !found:
		return "ircs://" + addr
	case scheme == "irc+insecure":
		return "irc://" + rest
	default:
		return addr
	}
}

var triggers = map[sojudb.Filter]storage.Trigger{
	sojudb.FilterNone: storage.OnNone, sojudb.FilterHighlight: storage.OnHighlight, sojudb.FilterMessage: storage.OnMessage,
}

// restoreSojuState gives a new network its read markers, preferences and channel settings.
func restoreSojuState(nw network.Locked, n sojudb.Network) (err error) {
	for name, read := range n.ReadUntil {
		nw.Markers.Advance(name, storage.At(read), time.Now())
	}
	for _, t := range n.Targets {
		nw.Preferences.Set(t.Name, storage.Pinned, t.Pinned)
		nw.Preferences.Set(t.Name, storage.Muted, t.Muted)
		nw.Preferences.Set(t.Name, storage.Blocked, t.Blocked)
	}
	for _, c := range n.Channels {
		auto := storage.AutoDetach{After: c.DetachAfter, ResetOn: triggers[c.DetachOn], ReattachOn: triggers[c.ReattachOn]}
		if auto != (storage.AutoDetach{}) {
			_, setErr := nw.Channels.SetAutoDetach(nw, c.Name, func(a *storage.AutoDetach) { *a = auto })
			err = cmp.Or(err, setErr)
		}
	}
	return err
}
