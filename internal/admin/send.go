package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/delay"
	"example.com/sluice/internal/network"
	"example.com/sluice/wire"
)

func init() { Register(Send{}) }

// ErrNotServing reports that a command needs the networks to be connected.
var ErrNotServing = errors.New("the bouncer is not running; start it with 'sluice serve'")

// Send says one line of text, and returns when the server has it.
type Send struct {
	Scope
	Target, Text   string
	Notice, Action bool
	// Wait is how long to wait for the network to connect, and to join a channel that it is joining.
	Wait time.Duration
	// Pending is that of an earlier result, to wait for that line in place of sending another.
	Pending engine.RequestID
}

// Sent is the result of [Send].
type Sent struct {
	// Pending is set if an upgrade has begun before the server had the line.
	Pending engine.RequestID
}

// Run implements [Command].
func (c Send) Run(ctx context.Context, env Env) (_ Sent, err error) {
	// Text may be a stranger's, and must not turn into a CTCP request or a second command.
	text := strings.NewReplacer("\x01", "", "\x00", "", "\r", " ", "\n", " ").Replace(c.Text)
	command := "PRIVMSG"
	switch {
	case !wire.IsWord(c.Target) || strings.Contains(c.Target, ","):
		return Sent{}, fmt.Errorf("%q is not one nick or channel; write a channel in quotes, as in '#go'", c.Target)
	case strings.EqualFold(c.Target, network.BotNick) || strings.HasPrefix(c.Target, "*"):
		return Sent{}, errors.New("the service bot's commands are commands of sluice too; run one directly")
	case strings.TrimSpace(text) == "":
		return Sent{}, errors.New("there is no text to send")
	case c.Notice:
		command = "NOTICE"
	case c.Action:
		text = wire.Action(text)
	}
	ctx, cancel := env.untilUpgrade(ctx)
	defer cancel()
	nw, err := c.awaitNetwork(ctx, env)
	if err == nil && c.Pending == 0 {
		c.Pending, err = nw.Say(wire.New(command, c.Target, text))
	}
	if err == nil {
		err = nw.AwaitSaid(ctx, c.Pending)
	}
	switch {
	case !errors.Is(err, context.Canceled):
		return Sent{}, err
	case c.Pending == 0 && env.upgrading():
		return Sent{}, errAgain
	case c.Pending == 0:
		return Sent{}, engine.ErrNotSent
	case env.upgrading():
		return Sent{c.Pending}, nil
	default:
		return Sent{}, engine.ErrUnconfirmed
	}
}

func (c Send) awaitNetwork(ctx context.Context, env Env) (*network.Network, error) {
	const pollEvery = 100 * time.Millisecond
	for deadline := time.Now().Add(c.Wait); ; {
		nw, err := c.running(env)
		if err != nil {
			return nil, err
		}
		var status network.Status
		var joining bool
		nw.Do(func(n network.Locked) { status, joining = n.Status(), n.Core.Joining(c.Target) })
		switch late := !time.Now().Before(deadline); {
		case c.Pending != 0, status.State == "connected" && (!joining || late):
			return nw, nil
		case status.State == "disabled":
			return nil, fmt.Errorf("%s is disconnected until 'network reconnect'", nw.Name)
		case late:
			return nil, fmt.Errorf("%w; 'status' says why %s is", engine.ErrNotSent, nw.Name)
		}
		if err := delay.Sleep(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
}

// running returns the one network that s names, if the bouncer is serving.
func (s Scope) running(env Env) (*network.Network, error) {
	user, name, err := s.one(env)
	if err != nil {
		return nil, err
	}
	settings, err := env.Bouncer.Networks.Settings(user, name)
	if err != nil {
		return nil, err
	}
	for _, nw := range env.Bouncer.Networks.Running(user) {
		if nw.ID == settings.ID {
			return nw, nil
		}
	}
	if env.Bouncer.Accounts.IsDisabled(user) {
		return nil, accounts.ErrDisabled
	}
	return nil, ErrNotServing
}
