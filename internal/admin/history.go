package admin

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// exportPage is how many records an export holds in memory.
const exportPage = 2000

// A Selection names a part of one user's history. What is empty selects all.
type Selection struct {
	User, Network, Buffer string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// JSON prints JSON Lines in place of text.
	JSON bool
}

// histories returns the selected networks. It is an error if none has the selected buffer.
func (s Selection) histories(env Env) ([]bouncer.History, error) {
	user, err := env.user(s.User)
	if err != nil {
		return nil, err
	}
	histories, err := env.Bouncer.Histories(user, s.Network)
	if err == nil && s.Buffer != "" && !slices.ContainsFunc(histories, func(h bouncer.History) bool { return h.Buffer(s.Buffer) != nil }) {
		err = fmt.Errorf("there is no history of %q; a channel's name begins with #, in quotes", s.Buffer)
	}
	return histories, err
}

func (s Selection) query() (q storage.Query) {
	if !s.Since.IsZero() {
		q.After = storage.EndOf(storage.At(s.Since) - 1)
	}
	if !s.Until.IsZero() {
		q.Before = storage.EndOf(storage.At(s.Until) - 1)
	}
	return q
}

// Search prints the latest messages that hold every word of Text, oldest first.
type Search struct {
	Selection
	Text, From string
	Limit      int
}

// Run implements [Command].
func (c Search) Run(_ context.Context, env Env) error {
	const most = 100_000
	if c.Limit < 1 || c.Limit > most {
		return fmt.Errorf("the limit must be from 1 to %d; for more, use 'sluice export'", most)
	}
	histories, err := c.histories(env)
	if err != nil {
		return err
	}
	q := c.query()
	q.Kinds, q.Text, q.From, q.Newest, q.Limit = storage.Chat, c.Text, c.From, true, c.Limit
	var hits []entry
	for _, h := range histories {
		records, origins, err := storage.Search(h.Select(c.Buffer), q)
		if err != nil {
			return err
		}
		for i := range records {
			hits = append(hits, entry{h.Network.Name, origins[records[i].SortKey()].Name(), &records[i]})
		}
	}
	slices.SortStableFunc(hits, func(a, b entry) int { return cmp.Compare(a.Time, b.Time) })
	w := bufio.NewWriter(env.Out)
	for _, hit := range hits[max(len(hits)-c.Limit, 0):] {
		if err := hit.print(w, c.JSON); err != nil {
			return err
		}
	}
	return w.Flush()
}

// Export prints history, one buffer after another, oldest first.
type Export struct {
	Selection
}

// Run implements [Command].
func (c Export) Run(ctx context.Context, env Env) error {
	histories, err := c.histories(env)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(env.Out, 64<<10)
	for _, h := range histories {
		buffers := h.Select(c.Buffer)
		slices.SortFunc(buffers, func(a, b *storage.Buffer) int { return cmp.Compare(a.Name(), b.Name()) })
		for _, b := range buffers {
			if err := c.export(ctx, w, h.Network.Name, b); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

func (c Export) export(ctx context.Context, w *bufio.Writer, network string, b *storage.Buffer) error {
	q := c.query()
	q.Kinds, q.Limit = storage.Visible, exportPage
	for ctx.Err() == nil {
		records, err := b.Read(q)
		if err != nil || len(records) == 0 {
			return err
		}
		for i := range records {
			if err := (entry{network, b.Name(), &records[i]}).print(w, c.JSON); err != nil {
				return err
			}
		}
		q.After = records[len(records)-1].SortKey()
	}
	return ctx.Err()
}
