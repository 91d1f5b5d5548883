package admin

import (
	"context"
	"errors"
	"time"

	"example.com/sluice/storage"
)

func init() { Register(Forget{}) }

// Forget deletes a range of one buffer's history. If Through is zero it only counts the lines.
type Forget struct {
	Selection
	// Through is that of the count, so that lines which have arrived since are kept.
	Through storage.Seq
}

// Forgotten is the result of [Forget].
type Forgotten struct {
	User, Network, Buffer string
	Lines                 int
	// First and Last are set only by a count.
	First, Last time.Time
	Through     storage.Seq
}

// Run implements [Command].
func (c Forget) Run(_ context.Context, env Env) (result Forgotten, err error) {
	if c.Buffer == "" {
		return result, errors.New("name the channel or nick whose history to delete")
	}
	if !c.Until.IsZero() && !c.Since.Before(c.Until) {
		return result, errors.New("--since must be before --until")
	}
	if c.User, c.Network, err = (Scope{c.User, c.Network}).one(env); err != nil {
		return result, err
	}
	settings, err := env.Bouncer.Networks.Settings(c.User, c.Network)
	if err != nil {
		return result, err
	}
	c.Network = settings.Name
	histories, err := c.histories(env)
	if err != nil {
		return result, err
	}
	h, buffer := histories[0], histories[0].Buffer(c.Buffer)
	if buffer == nil {
		return result, nil // it was removed just now
	}
	result = Forgotten{User: c.User, Network: c.Network, Buffer: buffer.Name(), Through: c.Through}
	q := c.query()
	f := storage.Filter{After: q.After, Before: q.Before, Match: func(r *storage.Record) bool { return r.Seq <= result.Through }}
	if c.Through != 0 {
		result.Lines, err = env.Bouncer.Histories.Forget(h, buffer, f)
		return result, err
	}
	result.Through, _ = h.Head()
	err = buffer.Each(f, func(records []storage.Record) {
		if result.Lines == 0 {
			result.First = records[0].Time.Time()
		}
		result.Lines, result.Last = result.Lines+len(records), records[len(records)-1].Time.Time()
	})
	return result, err
}
