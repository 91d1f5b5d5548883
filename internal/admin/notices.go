package admin

import (
	"context"
	"fmt"
	"time"
)

func init() {
	Register(ListNotices{})
	Register(DismissNotice{})
}

// ListNotices returns the notices that have been neither resolved nor dismissed.
type ListNotices struct {
	Scope
}

// Notices is the result of [ListNotices].
type Notices struct {
	Notices []Notice `json:"notices"`
}

// A Notice is a problem, mention or invite that the bouncer has reported to a user.
type Notice struct {
	ID      string    `json:"id"`
	Network string    `json:"network"`
	Time    time.Time `json:"time"`
	Text    string    `json:"text"`
}

// Run implements [Command].
func (c ListNotices) Run(_ context.Context, env Env) (list Notices, err error) {
	err = c.each(env.orFirstAdmin(), func(user, network string) error {
		notices, err := env.Bouncer.Networks.Named(user, network).Notices()
		for _, n := range notices {
			list.Notices = append(list.Notices, Notice{n.ID, network, n.Time.Time(), n.Text})
		}
		return err
	})
	return list, err
}

// DismissNotice dismisses one notice, or every notice if ID is "all", and returns the number dismissed.
type DismissNotice struct {
	Scope
	ID string
}

// Run implements [Command].
func (c DismissNotice) Run(_ context.Context, env Env) (total int, err error) {
	err = c.each(env, func(user, network string) error {
		dismissed, err := env.Bouncer.Networks.Named(user, network).Dismiss(c.ID)
		total += dismissed
		return err
	})
	if err == nil && total == 0 && c.ID != "all" {
		err = fmt.Errorf("there is no notice %q; 'notices' lists their IDs", c.ID)
	}
	return total, err
}
