package network

import (
	"context"
	"net"
	"slices"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/internal/panics"
)

// Guard calls f, and stops the network if f panics. The caller must not hold the lock.
func (nw *Network) Guard(f func()) {
	if err := panics.Catch(f); err != nil {
		nw.fail(err)
	}
}

// fail logs a panic and stops the network. Only the first is acted on.
func (nw *Network) fail(err error) {
	panics.Log(nw.Log, "stopped a network after an internal error", err)
	nw.failure.CompareAndSwap(nil, &err)
	if nw.cancel != nil {
		nw.cancel()
	}
}

// jobGroup is the [work.Group] of a network's jobs.
type jobGroup struct{ nw *Network }

func (g jobGroup) Go(f func()) { g.nw.env.Running.Go(func() { g.nw.Guard(f) }) }

// Halt keeps a network from connecting until [Network.Reconnect] or a change of its settings.
// Devices can still attach and read its history. Call it before [Network.Start], which tells the user of cause.
func (nw *Network) Halt(cause error) {
	nw.client.Disconnect()
	nw.Do(func(n Locked) { n.halted, n.health.fault = cause, cause.Error() })
}

// Halted returns why the network does not try to connect, or nil.
func (nw *Network) Halted() (cause error) {
	nw.Do(func(n Locked) { cause = n.halted })
	return cause
}

func (n Locked) reportHalt() {
	name, cause := n.Network.Name, n.halted.Error()
	text := faultText(name+" is stopped because of a setting", cause, "Correct it with 'network set'.")
	if panics.Is(n.halted) {
		// What the panic said may quote anything, so it stays in the log.
		n.health.fault = "an internal error"
		text = faultText(name+" is stopped", n.health.fault, "The bouncer's log has the details. 'network reconnect' starts it again.")
	} else {
		n.Network.Log.Error("cannot connect with the stored settings", "err", n.halted)
	}
	n.Notices.raise(n, notices.Connection, "", cause, text)
}

// offlineSettings stands in for settings that the engine refuses. They lead to no server.
func offlineSettings(user string, channels []engine.Channel, cause error) (engine.Endpoint, engine.Config) {
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, cause }
	return engine.Endpoint{URL: "irc://invalid", Dial: refuse}, engine.Config{Nick: DefaultNick(user), Channels: channels}
}

// validChannels leaves out the stored channels that the engine would refuse.
func (nw *Network) validChannels(channels []engine.Channel) []engine.Channel {
	return slices.DeleteFunc(channels, func(channel engine.Channel) bool {
		err := engine.Config{Nick: DefaultNick(nw.User), Channels: []engine.Channel{channel}}.Validate()
		if err != nil {
			nw.Log.Error("cannot join a stored channel", "err", err)
		}
		return err != nil
	})
}
