package web

import (
	"cmp"
	"slices"

	"example.com/sluice/internal/admin"
)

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
	return r.done("/channels", "Detached %s. By default it comes back when someone mentions you.", name)
}

func showChannelSettings(r *request) error {
	list, err := run(r, admin.ListChannels{Scope: r.scope()})
	i := slices.IndexFunc(list.Channels, func(c admin.Channel) bool { return c.Name == r.form.Get("channel") })
	if i < 0 {
		return cmp.Or[error](err, errNoPage)
	}
	c := list.Channels[i]
	r.form.suggest("detach-after", c.DetachAfter)
	r.form.suggest("detach-on", c.DetachOn)
	r.form.suggest("reattach-on", c.ReattachOn)
	return r.render("channel", c.Name, []option{{"message", "Any message"}, {"highlight", "A highlight"}, {"none", "Nothing"}})
}

func setChannel(r *request) error {
	auto := admin.AutoDetach{DetachAfter: cmp.Or(r.form.Get("detach-after"), "never"), DetachOn: r.form.Get("detach-on"), ReattachOn: r.form.Get("reattach-on")}
	set, err := run(r, admin.SetChannel{Scope: r.scope(), Name: r.form.Get("channel"), AutoDetach: auto})
	if err != nil {
		return r.reject("detach-after", err, showChannelSettings)
	}
	return r.done("/channels", "Saved the settings of %s.", set.Name)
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
