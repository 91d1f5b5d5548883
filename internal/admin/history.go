package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

func init() {
	RegisterStreamer(Search{})
	RegisterStreamer(Export{})
}

// exportReadSize is how many records an export holds in memory.
const exportReadSize = 2000

// A Selection names a part of one user's history. An empty field matches everything.
type Selection struct {
	User, Network, Buffer string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
}

// histories returns the selected networks. It is an error if none has the selected buffer.
func (s Selection) histories(env Env) ([]bouncer.History, error) {
	user, err := env.orFirstAdmin().User(s.User)
	if err != nil {
		return nil, err
	}
	histories, err := env.Bouncer.Histories.Of(user, s.Network)
	if err == nil && s.Buffer != "" && !slices.ContainsFunc(histories, func(h bouncer.History) bool { return h.Buffer(s.Buffer) != nil }) {
		err = fmt.Errorf("there is no history of %q; write a channel with its #, in quotes, as in '#go'", s.Buffer)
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

// Search streams the latest messages that contain every word of Text, oldest first.
type Search struct {
	Selection
	Text, From string
	Limit      int
}

// Stream implements [Streamer].
func (c Search) Stream(_ context.Context, env Env, yield func(Page) error) error {
	const maxLimit = 100_000
	if c.Limit < 1 || c.Limit > maxLimit {
		return fmt.Errorf("the limit must be from 1 to %d; for more, use 'sluice export'", maxLimit)
	}
	histories, err := c.histories(env)
	if err != nil {
		return err
	}
	q := c.query()
	q.Kinds, q.Text, q.From, q.Newest, q.Limit = storage.Chat, c.Text, c.From, true, c.Limit
	var hits Page
	for _, h := range histories {
		records, origins, err := storage.Search(h.Select(c.Buffer), q)
		if err != nil {
			return err
		}
		for i := range records {
			hits = append(hits, newEntry(h.Network.Name, origins[records[i].SortKey()].Name(), &records[i]))
		}
	}
	slices.SortStableFunc(hits, func(a, b Entry) int { return cmp.Compare(a.Time, b.Time) })
	for page := range slices.Chunk(hits[max(len(hits)-c.Limit, 0):], pageSize) {
		if err := yield(page); err != nil {
			return err
		}
	}
	return nil
}

// Export streams history, one buffer after another, oldest first.
type Export struct {
	Selection
}

// Stream implements [Streamer].
func (c Export) Stream(ctx context.Context, env Env, yield func(Page) error) error {
	histories, err := c.histories(env)
	if err != nil {
		return err
	}
	for _, h := range histories {
		buffers := h.Select(c.Buffer)
		slices.SortFunc(buffers, func(a, b *storage.Buffer) int { return cmp.Compare(a.Name(), b.Name()) })
		for _, b := range buffers {
			if err := c.exportBuffer(ctx, h.Network.Name, b, yield); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Export) exportBuffer(ctx context.Context, network string, b *storage.Buffer, yield func(Page) error) error {
	q := c.query()
	q.Kinds, q.Limit = storage.Visible, exportReadSize
	var page Page
	for ctx.Err() == nil {
		records, err := b.Read(q)
		if err != nil || len(records) == 0 {
			return err
		}
		for chunk := range slices.Chunk(records, pageSize) {
			page = page[:0]
			for i := range chunk {
				page = append(page, newEntry(network, b.Name(), &chunk[i]))
			}
			if err := yield(page); err != nil {
				return err
			}
		}
		q.After = records[len(records)-1].SortKey()
	}
	return ctx.Err()
}
