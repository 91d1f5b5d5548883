package web

import "example.com/sluice/internal/admin"

func showChannels(r *request) error {
	networks, err := networkOptions(r)
	if err != nil {
		return err
	}
	list, err := run(r, admin.ListChannels{})
	if err != nil {
		return err
	}
	return r.render("channels", "Channels", struct {
		paged[admin.Channel]
		Networks []option
	}{pageOf(r.form, "/channels", list.Channels), networks})
}

func joinChannel(r *request) error {
	name, err := run(r, admin.JoinChannel{Scope: r.scope(), Name: r.form.Get("channel"), Key: r.form.Get("key")})
	if err != nil {
		return r.reject("channel", err, showChannels)
	}
	return r.done("/channels", "Joining %s.", name)
}

func detachChannel(r *request) error {
	name, err := run(r, admin.DetachChannel{Scope: r.scope(), Name: r.form.Get("channel")})
	if err != nil {
		return err
	}
	return r.done("/channels", "Detached %s. It comes back when someone mentions you.", name)
}

func confirmLeaveChannel(r *request) error {
	return r.confirm("Leave "+r.form.Get("channel")+"?", confirmation{
		Detail: "You will get no more of its messages on " + r.form.Get("network") + ". Its history stays.", Button: "Leave the channel", Back: "/channels",
	})
}

func leaveChannel(r *request) error {
	name, err := run(r, admin.PartChannel{Scope: r.scope(), Name: r.form.Get("channel")})
	if err != nil {
		return err
	}
	return r.done("/channels", "Left %s.", name)
}
