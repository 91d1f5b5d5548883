package admin

import (
	"context"
	"fmt"
	"time"

	"example.com/sluice/internal/textio"
)

// ListNotices prints the notices that stand.
type ListNotices struct {
	Scope
}

// Run implements [Command].
func (c ListNotices) Run(_ context.Context, env Env) error {
	rows := [][]string{{"ID", "NETWORK", "SINCE (UTC)", "NOTICE"}}
	err := c.each(env, func(user, network string) error {
		notices, err := env.Bouncer.Notices(user, network)
		for _, notice := range notices {
			rows = append(rows, []string{notice.ID, network, notice.Time.Time().Format(time.DateTime), notice.Text})
		}
		return err
	})
	if err != nil || len(rows) == 1 {
		return env.report(err, "There are no notices.")
	}
	return env.table(rows)
}

// DismissNotice dismisses the notice of an ID, or every notice if that is "all".
type DismissNotice struct {
	Scope
	ID string
}

// Run implements [Command].
func (c DismissNotice) Run(_ context.Context, env Env) error {
	total := 0
	err := c.each(env, func(user, network string) error {
		dismissed, err := env.Bouncer.Dismiss(user, network, c.ID)
		total += dismissed
		return err
	})
	if err == nil && total == 0 && c.ID != "all" {
		err = fmt.Errorf("there is no notice %q; see 'notices'", c.ID)
	}
	return env.report(err, "Dismissed %s.", textio.Count(total, "notice"))
}
