package device

import (
	"errors"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/push"
	"example.com/sluice/wire"
)

func (s capSet) takesPush() bool { return s&(capWebPush|capWebPushDraft) != 0 }

// vapidToken returns the ISUPPORT token with our key, if the device is to have it.
func vapidToken(d *device) []string {
	if !d.caps.takesPush() || d.server.Push.PublicKey() == "" {
		return nil
	}
	return []string{"VAPID=" + d.server.Push.PublicKey()}
}

// handleWebPush serves WEBPUSH REGISTER and UNREGISTER. Goguma registers on its connection with no network too.
func handleWebPush(n network.Locked, r *reply, m *ircmsg.Message) {
	d, verb := r.device, strings.ToUpper(wire.Param(m, 0))
	t := push.Target{URL: wire.Param(m, 1), Proof: d.proof}
	if n.Exists() {
		t.Network, t.Device = n.Network.ID, d.stream.name
	}
	var change func() error
	switch {
	case !d.caps.takesPush():
		handleUnknown(n, r, m)
		return
	case verb == "REGISTER" && len(m.Params) == 3:
		change = func() error { return registerPush(d, t, m.Params[2]) }
	case verb == "UNREGISTER" && len(m.Params) == 2:
		change = func() error { return d.server.Push.Unsubscribe(d.user, t.Network, t.URL) }
	default:
		r.refuse("INVALID_PARAMS", "Use REGISTER ENDPOINT KEYS or UNREGISTER ENDPOINT", verb, t.URL)
		return
	}
	r.later = true
	d.jobs.Add(func() {
		err := change()
		d.do(func(network.Locked) {
			switch {
			case err == nil:
				r.send(wire.From(network.ServerName, "WEBPUSH", verb, t.URL))
			case errors.Is(err, push.ErrInvalid):
				r.refuse("INVALID_PARAMS", err.Error(), verb, t.URL)
			case errors.Is(err, push.ErrTooMany):
				r.refuse("MAX_REGISTRATIONS", err.Error(), verb, t.URL)
			default:
				d.out.log().Error("cannot change a subscription", "err", err)
				r.refuse("INTERNAL_ERROR", "The subscription cannot be stored; the bouncer's log has the details", verb, t.URL)
			}
			r.end()
		})
	})
}

// registerPush runs without the lock. keys has the form of message tags, and base64 needs none of their escapes.
func registerPush(d *device, t push.Target, keys string) error {
	for key := range strings.SplitSeq(keys, ";") {
		switch name, value, _ := strings.Cut(key, "="); name {
		case "p256dh":
			t.P256DH = value
		case "auth":
			t.Auth = value
		}
	}
	caller, err := callerOf(d)
	if err != nil {
		return err
	}
	t.Restricted = !caller.Admin
	return d.server.Push.Subscribe(d.user, t)
}
