package storage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"example.com/sluice/wire"
)

var settingsKey = []byte("settings")

// A NetworkID names a network for good: one that is removed and added again has another.
type NetworkID uint64

func (id NetworkID) key() []byte { return binary.BigEndian.AppendUint64(nil, uint64(id)) }

// A Network is one user's settings for one IRC network. Its strings must be valid UTF-8.
type Network struct {
	ID   NetworkID `json:"-"`
	User string    `json:"user"`
	Name string    `json:"name"`
	URL  string    `json:"url"`
	// Import is the ID of the [Import] that added the network, if one did.
	Import string `json:"import,omitempty"`
	// MoreURLs lists the servers to try after URL.
	MoreURLs []string `json:"more_urls,omitempty"`
	// Bind is the address or name of this machine to connect from.
	Bind string `json:"bind,omitempty"`

	// Restricted keeps the network from reaching this machine or a private address.
	Restricted bool `json:"restricted,omitempty"`
	Disabled   bool `json:"disabled,omitempty"`
	NoAutoAway bool `json:"no_auto_away,omitempty"`

	Nick     string `json:"nick"`
	Username string `json:"username,omitempty"`
	Realname string `json:"realname,omitempty"`

	ServerPassword string `json:"server_password,omitempty"`
	// ServerPasswords takes its place, by URL, where the servers do not share one.
	ServerPasswords map[string]string `json:"server_passwords,omitempty"`

	SASLUser      string `json:"sasl_user,omitempty"`
	SASLPassword  string `json:"sasl_password,omitempty"`
	SASLMechanism string `json:"sasl_mechanism,omitempty"`
	SASLOptional  bool   `json:"sasl_optional,omitempty"`
	// Identify is the service that takes our login by message: nickserv, q or x.
	Identify         string `json:"identify,omitempty"`
	IdentifyUser     string `json:"identify_user,omitempty"`
	IdentifyPassword string `json:"identify_password,omitempty"`
	// OnConnect lists the commands to send on each connection. They may hold passwords.
	OnConnect []string `json:"on_connect,omitempty"`
	// UserModes are those that the user has set, such as "+x-w".
	UserModes string `json:"user_modes,omitempty"`
	// PlainPasswords allows a password to cross the network without TLS.
	PlainPasswords bool `json:"plain_passwords,omitempty"`

	// TLSAuthorities holds PEM certificates to trust in place of the system's.
	TLSAuthorities string `json:"tls_authorities,omitempty"`
	// TLSIdentity holds our client certificate and its key, in PEM form.
	TLSIdentity string `json:"tls_identity,omitempty"`
	TLSPin      string `json:"tls_pin,omitempty"`
	NoSTS       bool   `json:"no_sts,omitempty"`

	Proxy         string `json:"proxy,omitempty"`
	ProxyPassword string `json:"proxy_password,omitempty"`

	Charset     string `json:"charset,omitempty"`
	NoMultiline bool   `json:"no_multiline,omitempty"`
	// Monitor is the nicks to watch for, separated by commas.
	Monitor string `json:"monitor,omitempty"`
	// Keep and KeepMembership are how long history is kept, such as "90d". Empty means for ever.
	Keep           string `json:"keep,omitempty"`
	KeepMembership string `json:"keep_movements,omitempty"`

	Capture  bool   `json:"capture,omitempty"`
	Throttle string `json:"throttle,omitempty"`
	// MetadataKeys is the keys to subscribe to, separated by commas: empty for
	// the default, or "none".
	MetadataKeys string `json:"metadata_keys,omitempty"`
}

// URLs returns the network's servers, in the order in which they are tried.
func (n Network) URLs() []string { return append([]string{n.URL}, n.MoreURLs...) }

// SetURLs replaces the network's servers.
func (n *Network) SetURLs(urls []string) {
	n.URL, n.MoreURLs = "", nil
	if len(urls) > 0 {
		n.URL, n.MoreURLs = urls[0], append(n.MoreURLs, urls[1:]...)
	}
}

// AddNetwork stores a new network with its channels, and returns its ID.
func (s *Store) AddNetwork(n Network, channels []wire.Channel) (id NetworkID, err error) {
	err = s.db.update(func(tx *bolt.Tx) error {
		if _, err := getUser(tx, n.User); err != nil {
			return err
		}
		if err := s.checkNameFree(tx, n); err != nil {
			return err
		}
		networks := tx.Bucket(networksBucket)
		sequence, err := networks.NextSequence()
		if err != nil {
			return err
		}
		id = NetworkID(sequence)
		s.owners.add(n.User, id)
		bucket, err := networks.CreateBucket(id.key())
		if err != nil {
			return err
		}
		for _, c := range channels {
			if err := put(bucket, channelsTable, c.Name, encodeChannel(c)); err != nil {
				return err
			}
		}
		return putJSON(bucket, settingsKey, n)
	})
	return id, err
}

// Networks returns the networks of a user, or of all users if user is empty, oldest first.
func (s *Store) Networks(user string) (networks []Network, err error) {
	err = s.db.view(func(tx *bolt.Tx) error {
		networks = s.listNetworks(tx, user)
		return nil
	})
	return networks, err
}

// UpdateNetwork changes a stored network, unless change returns an error.
func (s *Store) UpdateNetwork(id NetworkID, change func(*Network) error) error {
	return s.db.update(func(tx *bolt.Tx) error {
		n, err := getNetwork(tx, id)
		if err != nil {
			return err
		}
		if err := change(&n); err != nil {
			return err
		}
		if err := s.checkNameFree(tx, n); err != nil {
			return err
		}
		return putJSON(networkBucket(tx, id), settingsKey, n)
	})
}

// RemoveNetwork deletes a network with all that is stored for it.
func (s *Store) RemoveNetwork(id NetworkID) error {
	return s.db.update(func(tx *bolt.Tx) error { return s.deleteNetwork(tx, id) })
}

func (s *Store) deleteNetwork(tx *bolt.Tx, id NetworkID) error {
	tx.OnCommit(func() {
		s.backlog.mu.Lock()
		defer s.backlog.mu.Unlock()
		delete(s.logs, id)
	})
	return tx.Bucket(networksBucket).DeleteBucket(id.key())
}

// networkBucket returns nil for a network that has been removed.
func networkBucket(tx *bolt.Tx, id NetworkID) *bolt.Bucket {
	return tx.Bucket(networksBucket).Bucket(id.key())
}

func getNetwork(tx *bolt.Tx, id NetworkID) (Network, error) {
	n := Network{ID: id}
	bucket := networkBucket(tx, id)
	if bucket == nil {
		return n, fmt.Errorf("network %d %w", id, ErrNotFound)
	}
	err := json.Unmarshal(bucket.Get(settingsKey), &n)
	return n, err
}

func (s *Store) loadOwners() error {
	networks, err := s.Networks("")
	for _, n := range networks {
		s.owners.add(n.User, n.ID)
	}
	return err
}

// listNetworks leaves out a network whose settings are damaged, so that it stops no other.
func (s *Store) listNetworks(tx *bolt.Tx, user string) (networks []Network) {
	ids := s.owners.networksOf(user)
	if user == "" {
		_ = tx.Bucket(networksBucket).ForEachBucket(func(key []byte) error {
			ids = append(ids, NetworkID(binary.BigEndian.Uint64(key)))
			return nil
		})
	}
	for _, id := range ids {
		var n Network
		switch err := catchFaults(func() (err error) { n, err = getNetwork(tx, id); return err }); {
		case errors.Is(err, ErrNotFound):
		case err != nil:
			s.damage.add(Damage{ID: "settings", Part: DatabasePart, NetworkID: id, Detail: fmt.Sprintf("the settings of network %d cannot be read, so it is left out", id)})
		case user == "" || n.User == user:
			networks = append(networks, n)
		}
	}
	return networks
}

func (s *Store) checkNameFree(tx *bolt.Tx, n Network) error {
	if slices.ContainsFunc(s.listNetworks(tx, n.User), func(other Network) bool { return other.Name == n.Name && other.ID != n.ID }) {
		return fmt.Errorf("network %q %w", n.Name, ErrExists)
	}
	return nil
}
