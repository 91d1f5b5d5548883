package admin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/internal/secrets"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A converter makes records of one file's entries.
type converter struct {
	buffer string
	state  *ircstate.State
	masker secrets.Masker
	// repeats counts the identical entries of the latest hour.
	repeats map[[sha256.Size]byte]int
	hour    time.Time
}

func newConverter(buffer string) *converter {
	return &converter{buffer: buffer, state: ircstate.New().State, repeats: map[[sha256.Size]byte]int{}}
}

// next has the errors of [chatlog.Reader.Next]. It gives each record an id that its content and its
// count among identical ones decide, so that importing again adds nothing and a real repeat is kept.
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
	if e.Time.Sub(c.hour) > time.Hour {
		c.hour = e.Time
		clear(c.repeats)
	}
	sum := sha256.Sum256(strconv.AppendInt(append(line, ircstate.ASCII.Fold(c.buffer)...), int64(r.Time), 10))
	c.repeats[sum]++
	r.ID = "i" + base64.RawURLEncoding.EncodeToString(sum[:9]) + strconv.Itoa(c.repeats[sum])
	return r, nil
}

// importBatch stores records of one buffer, and prints how many were new.
type importBatch struct {
	User, Network, Buffer string
	// Lone lets the user's only network stand in for Network.
	Lone    bool
	Records []storage.Record
}

// Run implements [Command].
func (c importBatch) Run(_ context.Context, env Env) error {
	user, err := env.user(c.User)
	if err != nil {
		return err
	}
	histories, err := env.Bouncer.Histories(user, "")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(histories, func(h bouncer.History) bool {
		return strings.EqualFold(h.Network.Name, c.Network) || c.Lone && len(histories) == 1
	})
	if i < 0 {
		return fmt.Errorf("%s has no network %q; add it, or name one with --network", user, c.Network)
	}
	h := histories[i]
	for i := range c.Records {
		addressToUs(&c.Records[i], c.Buffer, h.Network.Nick)
	}
	added, err := env.Bouncer.Import(h, c.Buffer, c.Records)
	return env.report(err, "%d %s", added, h.Network.Name)
}

// addressToUs gives the other person's side of a private log its real target.
func addressToUs(r *storage.Record, buffer, nick string) {
	if r.Kind == storage.Chat && strings.EqualFold(r.Nick(), buffer) {
		head, command, _ := wire.SplitCommand(r.Line)
		r.Line = head + command + " " + nick + " :" + r.Text()
	}
}
