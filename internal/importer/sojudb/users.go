package sojudb

import (
	"context"
	"strings"
	"time"
)

// A User is a row of soju's table of that name, with its networks.
type User struct {
	// Password is a bcrypt hash, or empty if the user cannot log in with one.
	Name, Password, Nick, Realname string
	Admin, Enabled                 bool
	// MaxNetworks is -1 for soju's default.
	MaxNetworks int
	// Certificates counts those with which the user's devices log in.
	Certificates int
	Networks     []Network
}

// A Network is a row of soju's table of that name, with what belongs to it.
type Network struct {
	ID                                        int64
	Name, Addr, Nick, Username, Realname      string
	Password, CertFP                          string
	ConnectCommands                           []string
	SASLMechanism, SASLUsername, SASLPassword string
	// Certificate is X.509 and Key is PKCS #8, both in DER.
	Certificate, Key  []byte
	AutoAway, Enabled bool

	Channels []Channel
	Targets  []Target
	// ReadUntil has the read marker of each target.
	ReadUntil map[string]time.Time
}

// A Filter is soju's choice of which messages count.
type Filter int

// The filters.
const (
	FilterDefault Filter = iota
	FilterNone
	FilterHighlight
	FilterMessage
)

// A Channel is one that soju joins.
type Channel struct {
	Name, Key            string
	Detached             bool
	DetachAfter          time.Duration
	ReattachOn, DetachOn Filter
}

// A Target is a channel or a person that may have messages.
type Target struct {
	ID                     int64
	Name                   string
	Pinned, Muted, Blocked bool
}

// Users returns every user, oldest first.
func (db *DB) Users(ctx context.Context) ([]User, error) {
	var (
		users []User
		u     User
	)
	userAt := map[int64]int{}
	var id int64
	if err := db.each(ctx, `SELECT id, username, password, nick, realname, admin, enabled, `+db.since(maxNetworksVersion, "max_networks", "-1")+`, `+
		db.since(certificatesVersion, "(SELECT count(*) FROM DeviceCertificate WHERE user = User.id)", "0")+` FROM User ORDER BY id + 0`, nil,
		[]any{&id, &u.Name, text{&u.Password}, text{&u.Nick}, text{&u.Realname}, &u.Admin, &u.Enabled, &u.MaxNetworks, &u.Certificates}, func() error {
			userAt[id], users = len(users), append(users, u)
			return nil
		}); err != nil {
		return nil, err
	}
	details, err := db.readDetails(ctx)
	if err != nil {
		return nil, err
	}
	var n Network
	var commands string
	err = db.each(ctx, `SELECT user, id, name, addr, nick, username, realname, pass, certfp, connect_commands, sasl_mechanism,
		sasl_plain_username, sasl_plain_password, sasl_external_cert, sasl_external_key, auto_away, enabled FROM Network ORDER BY id + 0`, nil, []any{
		&id, &n.ID, text{&n.Name}, &n.Addr, text{&n.Nick}, text{&n.Username}, text{&n.Realname}, text{&n.Password}, text{&n.CertFP}, text{&commands}, text{&n.SASLMechanism},
		text{&n.SASLUsername}, text{&n.SASLPassword}, blob{&n.Certificate}, blob{&n.Key}, &n.AutoAway, &n.Enabled,
	}, func() error {
		n.ConnectCommands = strings.FieldsFunc(commands, func(r rune) bool { return r == '\r' || r == '\n' })
		n.Channels, n.Targets, n.ReadUntil = details.channels[n.ID], details.targets[n.ID], details.readUntil[n.ID]
		if i, ok := userAt[id]; ok {
			users[i].Networks = append(users[i].Networks, n)
			return db.restoreSpellings(ctx, &users[i].Networks[len(users[i].Networks)-1])
		}
		return nil
	})
	return users, err
}

// details holds the rows that belong to networks, by the network's id.
type details struct {
	channels  map[int64][]Channel
	targets   map[int64][]Target
	readUntil map[int64]map[string]time.Time
}

func (db *DB) readDetails(ctx context.Context) (details, error) {
	d := details{map[int64][]Channel{}, map[int64][]Target{}, map[int64]map[string]time.Time{}}
	var (
		network, seconds int64
		c                Channel
		t                Target
		target, at       string
	)
	if err := db.each(ctx, `SELECT network, name, key, detached, detach_after, reattach_on, detach_on FROM Channel`, nil,
		[]any{&network, &c.Name, text{&c.Key}, &c.Detached, &seconds, &c.ReattachOn, &c.DetachOn}, func() error {
			c.DetachAfter = time.Duration(seconds) * time.Second
			d.channels[network] = append(d.channels[network], c)
			return nil
		}); err != nil {
		return d, err
	}
	if err := db.each(ctx, `SELECT network, id, target, `+db.since(pinnedVersion, "pinned, muted", "0, 0")+`, `+db.since(blockedVersion, "blocked", "0")+` FROM MessageTarget`, nil,
		[]any{&network, &t.ID, &t.Name, &t.Pinned, &t.Muted, &t.Blocked}, func() error {
			d.targets[network] = append(d.targets[network], t)
			return nil
		}); err != nil {
		return d, err
	}
	return d, db.each(ctx, `SELECT network, target, timestamp FROM ReadReceipt`, nil, []any{&network, &target, &at}, func() error {
		if d.readUntil[network] == nil {
			d.readUntil[network] = map[string]time.Time{}
		}
		d.readUntil[network][target] = parseTime(at)
		return nil
	})
}
