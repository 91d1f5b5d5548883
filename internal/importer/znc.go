package importer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/importer/zncconf"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

// isZNCConfig reports whether path is a file that begins like a znc.conf.
func isZNCConfig(path string) bool { return zncconf.Recognise(headOf(path)) }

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

// storeConfig is the command that adds the users and networks of a znc.conf. It changes none that exists.
type storeConfig struct {
	Ticket ticket
	Config zncconf.Config
}

// Run implements [admin.Command].
func (c storeConfig) Run(ctx context.Context, env admin.Env) (ConfigResult, error) {
	if !env.Caller.Admin {
		return ConfigResult{}, admin.ErrNotAdmin
	}
	im := newConfigImport(env, c.Ticket)
	named := nameUsers(c.Config.Users, func(u zncconf.User) string { return u.Name })
	for i, u := range c.Config.Users {
		if err := im.addZNCUser(named[i], u); err != nil {
			im.warn("The user %s, with their networks: %v.", u.Name, err)
			continue
		}
		for _, n := range u.Networks {
			var channels []importedChannel
			for _, c := range n.Channels {
				channels = append(channels, importedChannel{engine.Channel{Name: c.Name, Key: c.Key}, c.Detached})
			}
			if err := im.addNetwork(ctx, named[i].name, n.Settings, channels); err != nil {
				im.warn("The network %s of %s: %v.", n.Settings.Name, u.Name, err)
			}
		}
	}
	im.NotImported = append(im.NotImported, c.Config.Left...)
	return im.ConfigResult, nil
}

func (im *configImport) addZNCUser(n userName, u zncconf.User) error {
	if err := im.checkName(n); err != nil {
		return err
	}
	name := n.name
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
		return err
	}
	im.noteUser(u.Name, n, err != nil)
	im.noteRole(name, u.Admin, err != nil)
	return nil
}
