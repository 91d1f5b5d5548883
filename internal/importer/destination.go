package importer

import (
	"cmp"
	"errors"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// A destination is the bouncer as an import changes it. What it adds is marked with the import's ID.
// In a dry run it makes the same checks, and adds nothing.
type destination struct {
	bouncer *bouncer.Bouncer
	ticket
}

// AddUser adds a user with a password.
func (d destination) AddUser(name, password string, admin bool) error {
	hash, err := accounts.HashPassword(password)
	if err != nil {
		return err
	}
	return d.AddHashedUser(name, hash, admin)
}

// AddHashedUser adds a user with the hash of a password.
func (d destination) AddHashedUser(name, hash string, admin bool) error {
	return d.add(storage.User{Name: name, PasswordHash: hash, Admin: admin})
}

func (d destination) add(u storage.User) error {
	if u.Import = d.ID; !d.DryRun {
		return d.bouncer.Accounts.AddStoredUser(u)
	}
	if err := accounts.CheckName("user", u.Name); err != nil {
		return err
	}
	_, err := d.bouncer.Accounts.ResolveUser(u.Name)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return cmp.Or(err, storage.ErrExists)
}

// AddNetwork adds a network with its channels.
func (d destination) AddNetwork(n storage.Network, channels []engine.Channel) (storage.NetworkID, error) {
	if n.Import = d.ID; !d.DryRun {
		return d.bouncer.Networks.Add(n, channels)
	}
	n.Nick = cmp.Or(n.Nick, network.DefaultNick(n.User))
	if err := network.Validate(n, channels); err != nil {
		return 0, err
	}
	if _, err := d.bouncer.Networks.Settings(n.User, n.Name); err == nil {
		return 0, storage.ErrExists
	}
	return 0, nil
}

// DetachChannel detaches a channel of a network that this import has added.
func (d destination) DetachChannel(user, name, channel string) error {
	if d.DryRun {
		return nil
	}
	return d.bouncer.Networks.Named(user, name).DetachChannel(channel)
}

// addRecords adds those of records that a buffer lacks, and returns how many that was. It is not for a dry run.
func (d destination) addRecords(h bouncer.History, buffer string, records []storage.Record) (int, error) {
	if len(records) == 0 {
		return 0, nil
	}
	if err := h.BeginImport(d.ID); err != nil {
		return 0, err
	}
	for i := range records {
		records[i].Origin = d.ID
	}
	return d.bouncer.Histories.Import(h, buffer, records)
}
