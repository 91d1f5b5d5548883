package importer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/importer/zncconf"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

// isZNCConfig reports whether path is a file that begins like a znc.conf.
func isZNCConfig(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false // it is then tried as a log, which reports why
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 8<<10))
	return zncconf.Recognise(head)
}

func readZNCConfig(path string) (zncconf.Config, error) {
	f, err := os.Open(path)
	if err != nil {
		return zncconf.Config{}, err
	}
	defer f.Close()
	config, err := zncconf.Read(f, os.DirFS(filepath.Join(filepath.Dir(path), "..")))
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return config, err
}

// importConfig imports a znc.conf, or that of ZNC's data folder.
func (im Import) importConfig(ctx context.Context, path string) (ConfigResult, error) {
	whole := isZNCFolder(path)
	if whole {
		path = zncConfigIn(path)
	}
	config, err := readZNCConfig(path)
	switch {
	case err != nil:
		return ConfigResult{}, err
	case whole && im.Network+im.Buffer != "":
		return ConfigResult{}, errors.New("in ZNC's data folder each log's path gives its network and buffer; leave out --network and --buffer")
	case im.User != "" && len(config.Users) != 1:
		return ConfigResult{}, fmt.Errorf("%s has %s, but --user can rename only one; leave it out", path, textio.Count(len(config.Users), "user"))
	case im.User != "":
		config.Users[0].Name = im.User
	}
	if dir := filepath.Join(filepath.Dir(path), ".."); !whole && isZNCFolder(dir) && len(zncLogFolders(dir)) > 0 {
		config.Left = append(config.Left, "The logs; to bring them too, import the whole of "+dir+".")
	}
	return im.run.addConfig(ctx, storeConfig{im.run.ticket, config})
}

// A ConfigResult is what importing one znc.conf did.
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

// storeConfig is the command that adds the users and networks of a znc.conf. It changes none that exists.
type storeConfig struct {
	Ticket ticket
	Config zncconf.Config
}

// A zncImport is a [storeConfig] in progress.
type zncImport struct {
	destination
	ConfigResult
	// taken holds the user and user/network names that this import has used.
	taken names
}

// Run implements [admin.Command].
func (c storeConfig) Run(ctx context.Context, env admin.Env) (ConfigResult, error) {
	if !env.Caller.Admin {
		return ConfigResult{}, admin.ErrNotAdmin
	}
	im := zncImport{destination: destination{env.Bouncer, c.Ticket}, taken: names{}}
	for _, u := range c.Config.Users {
		name, err := im.addUser(u)
		if err != nil {
			im.warn("The user %s, with their networks: %v.", u.Name, err)
			continue
		}
		for _, n := range u.Networks {
			if err := im.addNetwork(ctx, name, n); err != nil {
				im.warn("The network %s of %s: %v.", n.Settings.Name, u.Name, err)
			}
		}
	}
	im.NotImported = append(im.NotImported, c.Config.Left...)
	return im.ConfigResult, nil
}

func (im *zncImport) warn(format string, args ...any) {
	im.NotImported = append(im.NotImported, fmt.Sprintf(format, args...))
}

var errNameTaken = errors.New("its name differs from another's only in case or punctuation; rename it and import again")

// names is a set of names, each of which goes to the first that claims it.
type names map[string]bool

func (taken names) claim(name string) error {
	if taken[name] {
		return errNameTaken
	}
	taken[name] = true
	return nil
}

func (im *zncImport) addUser(u zncconf.User) (string, error) {
	name := accounts.Slug(u.Name)
	if err := im.taken.claim(name); err != nil {
		return "", err
	}
	var err error
	hash, known := accounts.ForeignHash(u.Password.Method, u.Password.Salt, u.Password.Hash)
	switch {
	case u.Password.Method == "plain":
		err = im.AddUser(name, u.Password.Hash, u.Admin)
	case known:
		err = im.AddHashedUser(name, hash, u.Admin)
	default:
		if err = im.AddUser(name, rand.Text(), u.Admin); err == nil {
			im.warn("The password of %s; set one with 'sluice user passwd %[1]s'.", name)
		}
	}
	if err != nil && !errors.Is(err, storage.ErrExists) {
		return "", err
	}
	im.Items = append(im.Items, ConfigItem{User: name, Existed: err != nil})
	return name, nil
}

func (im *zncImport) addNetwork(ctx context.Context, user string, n zncconf.Network) error {
	settings := n.Settings
	settings.User, settings.Name = user, accounts.Slug(settings.Name)
	if err := im.taken.claim(user + "/" + settings.Name); err != nil {
		return err
	}
	channels := make([]engine.Channel, len(n.Channels))
	for i, c := range n.Channels {
		channels[i] = engine.Channel{Name: c.Name, Key: c.Key}
	}
	caveats := []string{protectPasswords(&settings), reviewBind(ctx, &settings)}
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
	for _, c := range n.Channels {
		if c.Detached {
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
