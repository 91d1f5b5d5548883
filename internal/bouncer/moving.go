package bouncer

import (
	"cmp"
	"io"
	"maps"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/push"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

// Backup writes a copy of one user's data.
func (us Users) Backup(user string, w io.Writer) error {
	saveSightings(us.accounts, us.log)
	return us.store.BackupUser(user, w)
}

// A RestoredUser says what [Users.Restore] has added, and what it has left behind.
type RestoredUser struct {
	Name                           string
	Networks, Uploads, LostUploads int
	// WasAdmin is set if the user was an administrator, and Rebound names the networks that had a bind address or a capture.
	WasAdmin bool
	Rebound  []string
	// Disabled and OwnLimits say what the user has brought along, which an administrator may want to change.
	Disabled, OwnLimits bool
}

// Restore adds a user from a backup, as an ordinary user, and starts their networks.
func (us Users) Restore(name string, backup io.Reader) (RestoredUser, error) {
	if err := accounts.CheckName("user", name); err != nil {
		return RestoredUser{}, err
	}
	in, err := us.store.ReadUser(name, backup)
	if err != nil {
		return RestoredUser{}, err
	}
	defer in.Close()
	restored, err := adapt(in)
	if err != nil {
		return restored, err
	}
	uploads, err := in.Uploads()
	if err == nil {
		err = in.Stage()
	}
	if err != nil {
		return restored, err
	}
	defer us.supervisor.users.lock(name)()
	if err := us.uploads.AddUser(uploads, func() ([]storage.Upload, error) {
		lost, err := in.Commit()
		restored.Uploads, restored.LostUploads = len(uploads)-len(lost), len(lost)
		return lost, err
	}); err != nil || !us.supervisor.serving() {
		return restored, err
	}
	return restored, us.supervisor.startNetworksOf(name)
}

// adapt drops what belongs to the user's old machine, and makes their tables name the networks by their new IDs.
// The user may have edited the backup, so it approves no private address, and its names are checked.
func adapt(in *storage.IncomingUser) (restored RestoredUser, err error) {
	name := in.User.Name
	restored = RestoredUser{Name: name, Networks: len(in.NewIDs), WasAdmin: in.User.Admin}
	restored.Disabled, restored.OwnLimits = in.User.Disabled, in.User.Limits != storage.Limits{}
	in.User.Admin, in.User.Import = false, ""
	for id := range in.NewIDs {
		err = cmp.Or(err, in.UpdateNetwork(id, func(n *storage.Network) error {
			if n.Bind != "" || n.Capture {
				n.Bind, n.Capture, restored.Rebound = "", false, append(restored.Rebound, n.Name)
			}
			n.Restricted, n.Import = true, ""
			return accounts.CheckName("network", n.Name) // it is part of a capture's path
		}))
	}
	return restored, cmp.Or(err, accounts.PrepareMove(in), push.PrepareMove(in.Store, name), in.DropTable(broadcastsTable),
		network.RuleTable(in.Store).Update(name, func(rows map[string][]rules.Rule) error {
			old := maps.Clone(rows)
			maps.DeleteFunc(rows, func(key string, _ []rules.Rule) bool { return key != network.RuleKey(0) })
			for id, newID := range in.NewIDs {
				if list, found := old[network.RuleKey(id)]; found {
					rows[network.RuleKey(newID)] = list
				}
			}
			return nil
		}))
}
