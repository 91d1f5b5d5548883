package sojudb

import (
	"context"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// CountMessages returns how many messages all networks have.
func (db *DB) CountMessages(ctx context.Context) (count int64, err error) {
	err = db.tx.QueryRowContext(ctx, `SELECT count(*) FROM Message`).Scan(&count)
	return count, err
}

// Messages calls visit with each line of a target, tags included, oldest first. A time that cannot be read is zero.
func (db *DB) Messages(ctx context.Context, target Target, visit func(line string, at time.Time) error) error {
	var line, at string
	return db.each(ctx, `SELECT raw, time FROM Message WHERE target = ? ORDER BY time, rowid`, []any{target.ID}, []any{&line, &at}, func() error {
		return visit(line, parseTime(at))
	})
}

// restoreSpellings renames n's targets as the server spells them. soju folds them by the server's case mapping, which
// it does not record, so that bo[m] may have become bo{m}. A channel's row or a recent message has the real name.
func (db *DB) restoreSpellings(ctx context.Context, n *Network) error {
	channels := map[string]string{}
	for _, c := range n.Channels {
		channels[ircstate.RFC1459.Fold(c.Name)] = c.Name
	}
	for i, t := range n.Targets {
		spelt := channels[ircstate.RFC1459.Fold(t.Name)]
		if spelt == "" {
			var line string
			spelt = t.Name
			if err := db.each(ctx, `SELECT raw FROM Message WHERE target = ? ORDER BY time DESC LIMIT 1`, []any{t.ID}, []any{&line}, func() error {
				m, _ := ircmsg.ParseLine(line) // a line that is no message has no names
				for _, name := range []string{wire.Param(&m, 0), m.Nick()} {
					if ircstate.RFC1459.Equal(name, t.Name) {
						spelt = name
					}
				}
				return nil
			}); err != nil {
				return err
			}
		}
		n.Targets[i].Name = spelt
		if read, ok := n.ReadUntil[t.Name]; ok {
			delete(n.ReadUntil, t.Name)
			n.ReadUntil[spelt] = read
		}
	}
	return nil
}
