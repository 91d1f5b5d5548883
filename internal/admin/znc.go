package admin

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
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/importer/zncconf"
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

func (im Import) importConfig(ctx context.Context, s *Session, path string, out io.Writer) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	config, err := zncconf.Read(f, os.DirFS(filepath.Join(filepath.Dir(path), "..")))
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case im.User != "" && len(config.Users) != 1:
		return fmt.Errorf("%s has %s, so --user cannot stand for them", path, textio.Count(len(config.Users), "user"))
	case im.User != "":
		config.Users[0].Name = im.User
	}
	return s.Run(ctx, importZNC{config}, out)
}

// importZNC adds the users and networks of a znc.conf. It changes none that exists.
type importZNC struct {
	Config zncconf.Config
}

// A zncImport is the outcome so far.
type zncImport struct {
	*bouncer.Bouncer
	told strings.Builder
	left []string
	// taken holds the names that this import has given out.
	taken map[string]bool
}

// Run implements [Command].
func (c importZNC) Run(ctx context.Context, env Env) error {
	if err := env.needAdmin(); err != nil {
		return err
	}
	im := zncImport{Bouncer: env.Bouncer, taken: map[string]bool{}}
	for _, u := range c.Config.Users {
		name, err := im.addUser(u)
		if err != nil {
			im.leave("The user %s, with their networks: %v.", u.Name, err)
			continue
		}
		for _, n := range u.Networks {
			if err := im.addNetwork(ctx, name, n); err != nil {
				im.leave("The network %s of %s: %v.", n.Settings.Name, u.Name, err)
			}
		}
	}
	im.left = append(im.left, c.Config.Left...)
	if len(im.left) > 0 {
		im.tell("Not carried over:")
	}
	for _, line := range im.left {
		im.tell("  - %s", line)
	}
	_, err := io.WriteString(env.Out, im.told.String())
	return err
}

func (im *zncImport) tell(format string, args ...any) {
	fmt.Fprintln(&im.told, textio.Escape(fmt.Sprintf(format, args...)))
}

func (im *zncImport) leave(format string, args ...any) {
	im.left = append(im.left, fmt.Sprintf(format, args...))
}

var errNameTaken = errors.New("its name differs from another's only in case or punctuation; rename it and import again")

func (im *zncImport) claim(name string) error {
	if im.taken[name] {
		return errNameTaken
	}
	im.taken[name] = true
	return nil
}

func (im *zncImport) addUser(u zncconf.User) (string, error) {
	name := bouncer.Slug(u.Name)
	if err := im.claim(name); err != nil {
		return "", err
	}
	var err error
	hash, known := bouncer.ForeignHash(u.Password.Method, u.Password.Salt, u.Password.Hash)
	switch {
	case u.Password.Method == "plain":
		err = im.AddUser(name, u.Password.Hash, u.Admin)
	case known:
		err = im.AddHashedUser(name, hash, u.Admin)
	default:
		if err = im.AddUser(name, rand.Text(), u.Admin); err == nil {
			im.leave("The password of %s; set one with 'sluice user passwd %[1]s'.", name)
		}
	}
	if errors.Is(err, storage.ErrExists) {
		im.tell("The user %s is here already, and keeps their password and role.", name)
		return name, nil
	}
	if err == nil {
		im.tell("Added the user %s.", name)
	}
	return name, err
}

func (im *zncImport) addNetwork(ctx context.Context, user string, n zncconf.Network) error {
	settings := n.Settings
	settings.User, settings.Name = user, bouncer.Slug(settings.Name)
	login := user + "/" + settings.Name
	if err := im.claim(login); err != nil {
		return err
	}
	channels := make([]engine.Channel, len(n.Channels))
	for i, c := range n.Channels {
		channels[i] = engine.Channel{Name: c.Name, Key: c.Key}
	}
	caveats := []string{protectPasswords(&settings), reviewBind(ctx, &settings)}
	_, err := im.AddNetwork(settings, channels)
	if errors.Is(err, storage.ErrExists) {
		im.tell("The network %s is here already, and is unchanged.", login)
		return nil
	}
	if err != nil {
		return err
	}
	im.tell("Added the network %s, with %s.", login, textio.Count(len(channels), "channel"))
	for _, caveat := range caveats {
		if caveat != "" {
			im.leave("%s", caveat)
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
		if bouncer.ExposesPassword(*n, url) {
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
		return fmt.Sprintf("%s/%s would send a password without TLS, so it is disabled; see to its --url, then 'sluice network set %[2]s --user %[1]s --disabled=false'.", n.User, n.Name)
	default:
		n.SetURLs(safe)
		for _, url := range exposed {
			delete(n.ServerPasswords, url)
		}
		return fmt.Sprintf("The servers of %s/%s that would be sent a password without TLS (%s); to use them, give --url and --plain-passwords.", n.User, n.Name, strings.Join(exposed, ", "))
	}
}

// reviewBind returns what is wrong with a network's bind address, or "". One that
// this machine lacks is kept, since connecting from another would show that to the network.
func reviewBind(ctx context.Context, n *storage.Network) string {
	if err := bouncer.ValidateBind(n.Bind); err != nil {
		n.Bind = ""
		return fmt.Sprintf("The BindHost of %s/%s: %v.", n.User, n.Name, err)
	}
	// A name is not looked up until the network connects.
	if net.ParseIP(n.Bind) != nil {
		if err := bouncer.CheckBind(ctx, *n); err != nil {
			return fmt.Sprintf("%s/%s cannot connect yet: %v.", n.User, n.Name, err)
		}
	}
	return ""
}
