package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// traces is what one import has left in the data folder.
type traces struct {
	// users and networks are those that it added, and written the networks that it gave records to.
	users    []string
	networks []bouncer.History
	written  []writtenHistory
}

// A writtenHistory is a network that an import has written to, with a Seq below all of those records.
type writtenHistory struct {
	bouncer.History
	since storage.Seq
}

// findTraces returns those of each import, by its ID.
func findTraces(b *bouncer.Bouncer) (map[string]traces, error) {
	users, err := b.Accounts.Users()
	if err != nil {
		return nil, err
	}
	histories, err := b.Histories.Of("", "")
	if err != nil {
		return nil, err
	}
	all := map[string]traces{}
	for _, u := range users {
		t := all[u.Import]
		t.users = append(t.users, u.Name)
		all[u.Import] = t
	}
	for _, h := range histories {
		t := all[h.Network.Import]
		t.networks = append(t.networks, h)
		all[h.Network.Import] = t
		heads, err := h.Imports()
		if err != nil {
			return nil, err
		}
		for id, since := range heads {
			t := all[id]
			t.written = append(t.written, writtenHistory{h, since})
			all[id] = t
		}
	}
	return all, nil
}

// List is the command that returns the imports that can be undone, oldest first.
type List struct{}

// Imports is the result of [List].
type Imports struct {
	Imports []Listed `json:"imports"`
}

// A Listed is an import, with how many of the users and networks that it added are still there.
type Listed struct {
	storage.Import
	Users    int `json:"users"`
	Networks int `json:"networks"`
}

// Run implements [admin.Command].
func (List) Run(_ context.Context, env admin.Env) (Imports, error) {
	if !env.Caller.Admin {
		return Imports{}, admin.ErrNotAdmin
	}
	imports, err := env.Bouncer.Histories.Imports().All()
	if err != nil {
		return Imports{}, err
	}
	all, err := findTraces(env.Bouncer)
	list := make([]Listed, len(imports))
	for i, im := range imports {
		list[i] = Listed{im, len(all[im.ID].users), len(all[im.ID].networks)}
	}
	return Imports{list}, err
}

// Undo is the command that removes what an import added. It keeps a user or a network that holds anything else.
type Undo struct {
	ID     string
	DryRun bool
}

// Undone is the result of [Undo].
type Undone struct {
	Records int
	// Networks are named user/network.
	Users, Networks []string
	Kept            []Kept
}

// Kept is a user, or a network named user/network, that an import added and [Undo] leaves.
type Kept struct {
	Name, Reason string
}

// Run implements [admin.Command].
func (c Undo) Run(ctx context.Context, env admin.Env) (result Undone, err error) {
	if !env.Caller.Admin || env.Caller.ByDevice {
		return result, admin.ErrNotAdmin
	}
	b := env.Bouncer
	imports, err := b.Histories.Imports().All()
	if err != nil {
		return result, err
	}
	i := slices.IndexFunc(imports, func(im storage.Import) bool { return im.ID == c.ID })
	if i < 0 {
		return result, fmt.Errorf("there is no import %q; see 'sluice imports'", c.ID)
	}
	all, err := findTraces(b)
	if err != nil {
		return result, err
	}
	u := undoing{Undo: c, bouncer: b, removed: map[storage.NetworkID]bool{}}
	for _, step := range []func(context.Context, traces) error{u.records, u.networks, u.users} {
		if err := step(ctx, all[c.ID]); err != nil {
			return u.result, err
		}
	}
	switch {
	case c.DryRun:
	case len(u.result.Kept) > 0: // it stays listed, since what keeps them may go
		imports[i].Records, imports[i].Ended = 0, true
		err = b.Histories.Imports().Put(imports[i])
	default:
		err = b.Histories.Imports().Delete(c.ID)
	}
	return u.result, err
}

// An undoing is an [Undo] in progress. Each step can be repeated after an interruption.
type undoing struct {
	Undo
	bouncer *bouncer.Bouncer
	removed map[storage.NetworkID]bool
	result  Undone
}

func (u *undoing) added(r *storage.Record) bool { return r.Imported && r.Origin == u.ID }

func (u *undoing) records(ctx context.Context, t traces) error {
	f := storage.Filter{Match: u.added}
	for _, w := range t.written {
		if err := ctx.Err(); err != nil {
			return err
		}
		if u.DryRun {
			for _, b := range w.Buffers(w.since) {
				if err := b.Each(f, func(records []storage.Record) { u.result.Records += len(records) }); err != nil {
					return err
				}
			}
			continue
		}
		deleted, err := w.Delete(w.Buffers(w.since), f)
		if u.result.Records += deleted; err != nil {
			return err
		}
		w.QueueImportRemoval(u.ID)
	}
	return nil
}

func (u *undoing) networks(ctx context.Context, t traces) error {
	for _, h := range t.networks {
		name := h.Network.User + "/" + h.Network.Name
		reason, err := u.reasonToKeep(h)
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case reason != "":
			u.result.Kept = append(u.result.Kept, Kept{name, reason})
			continue
		case !u.DryRun:
			if err := u.bouncer.Networks.Remove(h.Network.User, h.Network.Name); err != nil {
				return err
			}
		}
		u.removed[h.Network.ID], u.result.Networks = true, append(u.result.Networks, name)
	}
	return nil
}

// reasonToKeep returns what else a network holds, or "". The greetings, joins and notices that come of merely connecting do not count.
func (u *undoing) reasonToKeep(h bouncer.History) (string, error) {
	if waiting, _, err := u.bouncer.Networks.Named(h.Network.User, h.Network.Name).Queue(); err != nil || len(waiting) > 0 {
		return "has messages that wait to be sent", err
	}
	for _, b := range h.Buffers(0) {
		isConversation := b.Name() != storage.ServerBuffer && b.Name() != network.BotNick
		found, err := b.Read(storage.Query{Kinds: storage.Visible, Newest: true, Limit: 1, Hide: func(r *storage.Record) bool {
			return u.added(r) || !r.Imported && (!isConversation || r.Kind&storage.Messages == 0)
		}})
		switch {
		case err != nil:
			return "", err
		case len(found) == 0:
		case found[0].Imported:
			return "has history from another import", nil
		default:
			return "has received messages since", nil
		}
	}
	return "", nil
}

func (u *undoing) users(ctx context.Context, t traces) error {
	for _, user := range t.users {
		histories, err := u.bouncer.Histories.Of(user, "")
		files, _, filesErr := u.bouncer.Uploads.Usage(user)
		if err := cmp.Or(err, filesErr, ctx.Err()); err != nil {
			return err
		}
		switch {
		case slices.ContainsFunc(histories, func(h bouncer.History) bool { return !u.removed[h.Network.ID] }):
			u.result.Kept = append(u.result.Kept, Kept{user, "still has a network"})
			continue
		case files > 0:
			u.result.Kept = append(u.result.Kept, Kept{user, "has uploads"})
			continue
		case !u.DryRun:
			if err := u.bouncer.Users.Remove(user); err != nil {
				return err
			}
		}
		u.result.Users = append(u.result.Users, user)
	}
	return nil
}
