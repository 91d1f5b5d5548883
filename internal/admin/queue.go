package admin

import (
	"context"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/textio"
	"example.com/sluice/wire"
)

// ListQueue prints what waits to be sent to a network.
type ListQueue struct {
	Scope
}

// Run implements [Command].
func (c ListQueue) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		waiting, total, err := env.Bouncer.Queue(user, network)
		err = env.report(err, "Waiting to be sent: %s.", textio.Count(total, "command"))
		if err != nil || len(waiting) == 0 {
			return err
		}
		rows := [][]string{{"TYPED (UTC)", "TO", "MESSAGE"}}
		for _, o := range waiting {
			m, _ := ircmsg.ParseLine(o.Line) // the bouncer made it
			rows = append(rows, []string{o.Typed.Time().Format(time.TimeOnly), wire.Param(&m, 0), wire.Param(&m, 1)})
		}
		return env.table(rows)
	})
}

// ClearQueue drops what waits to be sent to a network.
type ClearQueue ListQueue

// Run implements [Command].
func (c ClearQueue) Run(_ context.Context, env Env) error {
	return c.in(env, func(user, network string) error {
		dropped, err := env.Bouncer.ClearQueue(user, network)
		return env.report(err, "Dropped %s.", textio.Count(dropped, "queued command"))
	})
}
