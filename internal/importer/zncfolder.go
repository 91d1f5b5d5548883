package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/internal/importer/zncconf"
)

func zncConfigIn(dir string) string { return filepath.Join(dir, "configs", "znc.conf") }

// isZNCFolder reports whether dir is ZNC's data folder, such as ~/.znc.
func isZNCFolder(dir string) bool {
	_, err := os.Stat(zncConfigIn(dir))
	return err == nil || errors.Is(err, fs.ErrPermission) && isDir(filepath.Join(dir, "configs"))
}

// zncFolderAbove returns ZNC's data folder if path is among its modules' files, or "".
func zncFolderAbove(path string) string {
	path, _ = filepath.Abs(path) // "" if there is no working directory
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if name := filepath.Base(path); (name == "users" || name == "moddata") && isZNCFolder(parent) {
			return parent
		}
	}
	return ""
}

// zncLogFolders returns the folders of the log module: the global one, the users' and the networks'.
func zncLogFolders(dir string) (folders []string) {
	for _, scope := range []string{"", "users/*/", "users/*/networks/*/"} {
		matches, _ := fs.Glob(os.DirFS(dir), scope+"moddata/log") // the pattern is well formed
		for _, match := range matches {
			folders = append(folders, filepath.Join(dir, match))
		}
	}
	return folders
}

// A zncFolder is what a znc.conf says of the logs beside it.
type zncFolder struct {
	// whole is set if the command named the data folder itself, so that each user gets their own logs.
	whole bool
	users map[string]zncUser
}

type zncUser struct {
	// name is the user's in Sluice, or "" if the user was not imported.
	name string
	// networks holds each one's name in Sluice likewise.
	networks map[string]string
	// zone is nil if the user chose none, or zoneErr is set.
	zone    *time.Location
	zoneErr error
}

func (im Import) readZNCFolder(dir string, whole bool) (*zncFolder, error) {
	config, err := readZNCConfig(zncConfigIn(dir))
	if err != nil {
		return nil, err
	}
	folder, taken := &zncFolder{whole, map[string]zncUser{}}, names{}
	named := nameUsers(config.Users, func(u zncconf.User) string { return cmp.Or(im.User, u.Name) })
	for i, u := range config.Users {
		user := zncUser{name: named[i].name, networks: map[string]string{}}
		if named[i].err != nil || !im.run.users[user.name] {
			user.name = ""
		}
		for _, n := range u.Networks {
			name := accounts.Slug(n.Settings.Name)
			if taken.claim(user.name+"/"+name) != nil {
				name = ""
			}
			user.networks[n.Settings.Name] = name
		}
		if u.Timezone != "" {
			user.zone, user.zoneErr = zncconf.Location(u.Timezone)
		}
		if im.hasZone() {
			user.zoneErr = nil
		}
		folder.users[u.Name] = user
	}
	return folder, nil
}

// identify gives a log its user's zone. If the whole folder is imported, it also gives the
// log's user and network their names in Sluice. It does nothing if z is nil.
func (z *zncFolder) identify(log *chatlog.Reader) error {
	if z == nil {
		return nil
	}
	if log.User == "" {
		z.splitOldName(&log.Origin)
	}
	user, known := z.users[log.User]
	network, listed := user.networks[log.Network]
	log.Zone = cmp.Or(user.zone, log.Zone)
	switch {
	case user.zoneErr != nil:
		return fmt.Errorf("%w; give the zone with --tz", user.zoneErr)
	case !z.whole:
		return nil
	case !known:
		return errors.New("its path names no user of znc.conf; import it separately, with --user")
	case user.name == "" || listed && network == "":
		return errors.New("its user or network was not imported")
	}
	log.User = user.name
	return nil
}

// splitOldName reads USER_NETWORK, or from before networks USER, unless it can be read in two ways.
func (z *zncFolder) splitOldName(o *chatlog.Origin) {
	var readings []chatlog.Origin
	for name, user := range z.users {
		network, ok := strings.CutPrefix(o.Network, name+"_")
		if o.Network == name {
			readings = append(readings, chatlog.Origin{User: name, Buffer: o.Buffer})
		} else if _, listed := user.networks[network]; ok && listed {
			readings = append(readings, chatlog.Origin{User: name, Network: network, Buffer: o.Buffer})
		}
	}
	if len(readings) == 1 {
		*o = readings[0]
	}
}

func (z *zncFolder) isWhole() bool { return z != nil && z.whole }
