package importer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A converter turns the entries of one log file into history records.
type converter struct {
	buffer string
	state  *ircstate.State
	masker secrets.Masker
	// repeats counts the identical entries of the latest hour.
	repeats map[[sha256.Size]byte]int
	hour    time.Time
}

func newConverter(buffer string) *converter {
	state := ircstate.New()
	if strings.EqualFold(buffer, "root") { // a log does not name its network, and this is BitlBee's bot
		network := wire.New("005", "*", "NETWORK=BitlBee", "is assumed")
		state.Apply(&network, time.Time{})
	}
	return &converter{buffer: buffer, state: state.State, masker: secrets.Masker{KeepTalk: true}, repeats: map[[sha256.Size]byte]int{}}
}

// next returns the next record, or an error of [chatlog.Reader.Next]. A record's ID is a hash of its content
// and a count of identical entries, so importing twice adds nothing, while a line that was really repeated is kept.
func (c *converter) next(log *chatlog.Reader) (storage.Record, error) {
	e, err := log.Next()
	if err != nil {
		return storage.Record{}, err
	}
	if params := c.masker.Params(&e.Message, false, c.state); params != nil && (e.Command == "MODE" || !strings.EqualFold(e.Nick(), c.buffer)) {
		e.Params = params
	}
	line, err := wire.Encode(e.Message)
	if err != nil || e.Time.IsZero() {
		return storage.Record{}, chatlog.ErrSkipped
	}
	r := storage.Record{Time: storage.At(e.Time), Kind: storage.KindOf(e.Command), Line: string(bytes.TrimSuffix(line, []byte("\r\n")))}
	r.ID = c.idOf(line, e.Time)
	return r, nil
}

// idOf returns the ID for the next entry, given its line with an ending.
func (c *converter) idOf(line []byte, at time.Time) string {
	if at.Sub(c.hour) > time.Hour {
		c.hour = at
		clear(c.repeats)
	}
	sum := sha256.Sum256(strconv.AppendInt(append(line, ircstate.ASCII.Fold(c.buffer)...), at.UnixMilli(), 10))
	c.repeats[sum]++
	return "i" + base64.RawURLEncoding.EncodeToString(sum[:9]) + strconv.Itoa(c.repeats[sum])
}

// storeRecords is the command that adds records to one buffer. With no records, it only checks that the network exists.
type storeRecords struct {
	User, Network, Buffer string
	// OrOnlyNetwork uses the user's only network, whatever its name.
	OrOnlyNetwork bool
	Records       []storage.Record
	// HasTargets is set if private messages name their real target, which those of a log do not.
	HasTargets bool

	// Ticket and Planned are set by [run.addRecords].
	Ticket  ticket
	Planned map[string][]string
}

// storedRecords is the result of [storeRecords]: the user and network that took the records, and how many were new.
type storedRecords struct {
	User, Network string
	Added         int
	// Fresh are the new records and Use is the user's, but only in a dry run for a user who has a limit on history.
	Fresh []storage.Record
	Use   HistoryForecast
}

// Run implements [admin.Command].
func (c storeRecords) Run(_ context.Context, env admin.Env) (storedRecords, error) {
	user, err := c.user(env)
	if err != nil {
		return storedRecords{}, err
	}
	histories, err := env.Bouncer.Histories.Of(user, "")
	if err != nil {
		return storedRecords{}, err
	}
	for _, name := range c.Planned[user] {
		histories = append(histories, bouncer.History{Network: storage.Network{Name: name}})
	}
	i := slices.IndexFunc(histories, func(h bouncer.History) bool {
		return strings.EqualFold(h.Network.Name, c.Network) || c.OrOnlyNetwork && len(histories) == 1
	})
	if i < 0 {
		return storedRecords{}, fmt.Errorf("%s has no network %q; add it, or name one with --network", user, c.Network)
	}
	h := histories[i]
	if !c.HasTargets && h.Log != nil {
		for i := range c.Records {
			addressToUs(&c.Records[i], c.Buffer, h.Network.Nick)
		}
	}
	stored := storedRecords{User: user, Network: h.Network.Name}
	if c.Ticket.DryRun {
		return c.try(env.Bouncer, h, stored)
	}
	stored.Added, err = destination{env.Bouncer, c.Ticket}.addRecords(h, c.Buffer, c.Records)
	return stored, err
}

// try fills in what a dry run reports.
func (c storeRecords) try(b *bouncer.Bouncer, h bouncer.History, stored storedRecords) (_ storedRecords, err error) {
	fresh := c.Records
	if h.Log != nil { // or the network is only planned
		if fresh, err = h.Dedupe(c.Buffer, fresh); err != nil {
			return stored, err
		}
	}
	stored.Added = len(fresh)
	if stored.Use, err = historyUse(b, stored.User); stored.Use.Limit > 0 {
		stored.Fresh = fresh
		for i := range fresh {
			fresh[i].Origin, fresh[i].Imported = c.Ticket.ID, true
		}
	}
	return stored, err
}

// user resolves c.User as if the planned users had been added.
func (c storeRecords) user(env admin.Env) (string, error) {
	if len(c.Planned) == 0 {
		return env.User(c.User)
	}
	names := slices.Collect(maps.Keys(c.Planned))
	if c.User == "" {
		users, err := env.Bouncer.Accounts.Users()
		if err != nil || len(names) > 1 || slices.ContainsFunc(users, func(u storage.User) bool { return u.Name != names[0] }) {
			return "", cmp.Or(err, errors.New("there would be several users; choose one with --user"))
		}
	}
	return names[0], nil
}

// addressToUs makes our nick the target of a private message from the other person, since logs do not record the target.
func addressToUs(r *storage.Record, buffer, nick string) {
	if r.Kind == storage.Chat && strings.EqualFold(r.Nick(), buffer) {
		head, command, _ := wire.SplitCommand(r.Line)
		r.Line = head + command + " " + nick + " :" + r.Text()
	}
}
