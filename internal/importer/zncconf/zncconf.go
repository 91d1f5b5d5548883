// Package zncconf reads ZNC's znc.conf into Sluice's terms.
//
// It refuses a file over 16 MiB, a line over 16 KiB, blocks nested more than
// three deep, and a module's registry over 64 KiB. It keeps no state, so its
// functions may be called concurrently.
package zncconf

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"example.com/sluice/storage"
)

// A Config is what a znc.conf holds, in the order of the file.
type Config struct {
	Users []User
	// Left has a sentence for each thing not carried over. It holds no secret.
	Left []string
}

// A User is a <User> block.
type User struct {
	Name     string // as written, so perhaps not one that Sluice accepts
	Admin    bool
	Password Password
	// Timezone is that of the user's logs, for [Location]. If it is empty they are in the zone of ZNC's machine.
	Timezone string
	Networks []Network
}

// A Password is zero if the user has none that can be used.
type Password struct {
	// Method is sha256, md5, argon2id or plain. With plain, Hash is the password itself.
	Method, Salt, Hash string
}

// A Network is a <Network> block that names a server.
type Network struct {
	Settings storage.Network // without ID and User
	Channels []Channel
}

// A Channel is one to join.
type Channel struct {
	Name, Key string
	Detached  bool
}

type converter struct {
	dataDir fs.FS
	left    []string
}

// Read reads a znc.conf. dataDir is ZNC's data folder, the parent of configs,
// where modules keep logins, certificates and commands. It may be nil.
func Read(r io.Reader, dataDir fs.FS) (Config, error) {
	root, err := parse(r)
	if err != nil {
		return Config{}, err
	}
	c := &converter{dataDir: dataDir}
	var users []User
	for _, b := range root.inner("user") {
		u, err := c.user(b)
		if err != nil {
			return Config{}, err
		}
		users = append(users, u)
	}
	if len(users) == 0 {
		return Config{}, errors.New("the file has no <User> block")
	}
	c.leaveListeners(root)
	c.leaveRest("Global settings", root, modulesOf(root))
	return Config{users, c.left}, nil
}

func (c *converter) user(b *block) (User, error) {
	s := userScope(b)
	where := s.where
	u := User{Name: b.name, Admin: b.flag("Admin", false), Timezone: b.word("Timezone")}
	var err error
	if u.Password, err = readPassword(b); err != nil {
		return User{}, err
	}
	if !u.Password.usable() {
		u.Password = Password{}
		c.leave(where, "the password is missing or in an unknown form; set a new one")
	}
	if b.flag("AuthOnlyViaModule", false) {
		u.Password = Password{} // ZNC refuses it, so it must not start to work
		c.leave(where, "a module checked the logins; set a new password")
	}
	inherited := owner{name: b.name, scope: s, identity: identityOf(b, identity{nick: b.name, username: b.name}), certificate: c.certificate(s)}
	if inherited.perform, err = c.performed(s); err != nil {
		return User{}, fmt.Errorf("line %d: %w", b.line, err)
	}
	networks := b.inner("network")
	// Before ZNC 1.0 a user had one network, written in the user's own block.
	if servers := b.all("Server"); len(servers) > 0 {
		networks = append(networks, &block{
			name: "default", blocks: b.inner("chan"),
			settings: slices.Concat(servers, b.all("Chan"), b.all("IRCConnectEnabled")),
		})
	}
	for _, nb := range networks {
		n, err := c.network(inherited, nb)
		if err != nil {
			return User{}, err
		}
		if n.Settings.URL != "" {
			u.Networks = append(u.Networks, n)
		}
	}
	c.leaveRest(where, b, s.modules)
	return u, nil
}

func readPassword(user *block) (Password, error) {
	line, blocks := user.text("Pass"), user.inner("pass")
	if len(blocks) == 0 {
		return oneLinePassword(line), nil
	}
	b := blocks[len(blocks)-1]
	if line != "" || len(blocks) > 1 {
		return Password{}, fmt.Errorf("line %d: the user has more than one password", b.line)
	}
	return Password{cmp.Or(strings.ToLower(b.word("Method")), "plain"), b.text("Salt"), b.text("Hash")}, nil
}

// oneLinePassword reads "method#hash#salt#", "method#hash", "md5hash -" or a bare password.
func oneLinePassword(value string) Password {
	if hash, ok := strings.CutSuffix(value, "-"); ok {
		if p := (Password{Method: "md5", Hash: strings.Trim(hash, blanks)}); p.usable() {
			return p
		}
	}
	method, rest, _ := strings.Cut(value, "#")
	method = strings.ToLower(method)
	switch method {
	case "plain":
		return Password{Method: method, Hash: rest}
	case "md5", "sha256", "argon2id":
		hash, salt, _ := strings.Cut(rest, "#")
		salt, _, _ = strings.Cut(salt, "#")
		return Password{method, salt, hash}
	}
	return Password{Method: "plain", Hash: value}
}

func (p Password) usable() bool {
	switch p.Method {
	case "plain":
		return p.Hash != ""
	case "md5":
		return isHex(p.Hash, 16)
	case "sha256":
		return isHex(p.Hash, 32)
	}
	return p.Method == "argon2id" && strings.HasPrefix(p.Hash, "$argon2id$")
}

func isHex(s string, size int) bool {
	raw, err := hex.DecodeString(s)
	return err == nil && len(raw) == size
}
