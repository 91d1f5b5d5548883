package importer

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

// A ticket goes with each command of an import, and tells the bouncer which import that is.
type ticket struct {
	ID     string
	DryRun bool
}

// A run is an [Import] in progress. Everything that an importer stores goes through [run.addConfig]
// and [run.addRecords], which is what lets any kind of import be tried, listed and undone.
type run struct {
	ticket
	runner *admin.Runner
	entry  storage.Import
	// planned has, in a dry run, the networks that would have been added, by user.
	planned map[string][]string
	// users are those whom a config has added or found.
	users      names
	places     []Place
	placeOf    map[placeKey]int
	forecaster forecaster
	// uncertain is set once a command has failed, and so may have stored more than is counted.
	uncertain bool
}

// A Place is a buffer that an import writes to, with what it adds there.
type Place struct {
	User, Network, Buffer string
	Added, Duplicates     int
	// First and Last are the times of the earliest and the latest record, new or not.
	First, Last storage.Millis
}

// A placeKey identifies a [Place]. Its buffer is in lower case.
type placeKey struct{ user, network, buffer string }

func startRun(ctx context.Context, runner *admin.Runner, paths []string, dryRun bool) (*run, error) {
	r := &run{ticket: ticket{strings.ToLower(rand.Text()[:8]), dryRun}, runner: runner, planned: map[string][]string{}, users: names{}, placeOf: map[placeKey]int{}}
	r.forecaster.byUser = map[string]*HistoryForecast{}
	r.entry = storage.Import{ID: r.ID, Started: time.Now().UTC()}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		r.entry.Paths = append(r.entry.Paths, absolute)
	}
	if dryRun {
		return r, nil
	}
	_, err := admin.Run(ctx, runner, saveImport{r.entry})
	return r, err
}

// end returns the import's ID, or "" if there is nothing to undo.
func (r *run) end(ctx context.Context) (string, error) {
	switch {
	case r.DryRun:
		return "", nil
	case r.uncertain || ctx.Err() != nil:
		return r.ID, ctx.Err()
	}
	r.entry.Ended = true
	listed, err := admin.Run(ctx, r.runner, saveImport{r.entry})
	if err == nil && !listed {
		return "", nil
	}
	return r.ID, err
}

// addConfig runs a command that adds users and networks through a [destination] with r's ticket.
func (r *run) addConfig(ctx context.Context, c admin.Command[ConfigResult]) (ConfigResult, error) {
	result, err := admin.Run(ctx, r.runner, c)
	r.uncertain = r.uncertain || err != nil
	for _, item := range result.Items {
		r.users[item.User] = true
		switch {
		case !r.DryRun || item.Existed:
		case item.Network == "":
			r.planned[item.User] = nil
		default:
			r.planned[item.User] = append(r.planned[item.User], item.Network)
		}
	}
	return result, err
}

// addRecords runs c as a part of this import.
func (r *run) addRecords(ctx context.Context, c storeRecords) (storedRecords, error) {
	if err := ctx.Err(); err != nil {
		return storedRecords{}, err
	}
	c.Ticket, c.Planned = r.ticket, r.planned
	if user := accounts.CanonicalName(c.User); user != "" {
		c.Planned = nil
		if networks, ok := r.planned[user]; ok {
			c.Planned = map[string][]string{user: networks}
		}
	}
	first, last := storage.End.Time, storage.Start.Time
	for i := range c.Records {
		first, last = min(first, c.Records[i].Time), max(last, c.Records[i].Time)
	}
	stored, err := admin.Run(ctx, r.runner, c)
	if len(c.Records) == 0 {
		return stored, err
	}
	if err != nil {
		r.uncertain = true
		return stored, err
	}
	key := placeKey{stored.User, stored.Network, strings.ToLower(c.Buffer)}
	if _, known := r.placeOf[key]; !known {
		r.placeOf[key] = len(r.places)
		r.places = append(r.places, Place{User: stored.User, Network: stored.Network, Buffer: c.Buffer, First: first, Last: last})
	}
	p := &r.places[r.placeOf[key]]
	p.Added, p.Duplicates = p.Added+stored.Added, p.Duplicates+len(c.Records)-stored.Added
	p.First, p.Last = min(p.First, first), max(p.Last, last)
	r.entry.Records += stored.Added
	return stored, r.forecaster.add(key, stored.Use, stored.Fresh)
}

// saveImport is the command that lists an import, unless that has ended without adding anything. It reports whether it is listed.
type saveImport struct {
	Import storage.Import
}

// Run implements [admin.Command].
func (c saveImport) Run(_ context.Context, env admin.Env) (bool, error) {
	if !env.Caller.Admin {
		return false, admin.ErrNotAdmin
	}
	if c.Import.Ended && c.Import.Records == 0 {
		all, err := findTraces(env.Bouncer)
		if err != nil {
			return false, fmt.Errorf("cannot tell what the import added: %w", err)
		}
		if t := all[c.Import.ID]; len(t.users)+len(t.networks) == 0 {
			for _, w := range t.written {
				w.QueueImportRemoval(c.Import.ID)
			}
			return false, env.Bouncer.Histories.Imports().Delete(c.Import.ID)
		}
	}
	return true, env.Bouncer.Histories.Imports().Put(c.Import)
}
