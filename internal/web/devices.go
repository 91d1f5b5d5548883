package web

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/wire"
)

func showDevices(r *request) error {
	list, err := run(r, admin.ListDevices{})
	if err != nil {
		return err
	}
	return r.render("devices", "Devices", list.Devices)
}

// addDevice leaves the password for the next page, so that a reload neither makes another nor shows it again.
func addDevice(r *request) error {
	device, err := run(r, admin.AddDevice{Name: r.form.Get("name")})
	if err != nil {
		return r.reject("name", err, showDevices)
	}
	r.site.flashes.put(r.session, flash{device: &device})
	return r.redirect("/devices/added")
}

// A clientSetup is what the instructions for each client are made of.
type clientSetup struct {
	*admin.NewDevice
	// Host and Port are those of the best IRC listener. Host is empty if there is none.
	Host, Port string
	TLS        bool
	// Socket is the URL of the WebSocket.
	Socket string
}

func newClientSetup(d *admin.NewDevice) clientSetup {
	setup := clientSetup{NewDevice: d}
	for _, address := range d.Addresses {
		switch u, err := url.Parse(address); {
		case err != nil:
		case strings.HasPrefix(u.Scheme, "ws"):
			setup.Socket = address
		case setup.Host == "" || !setup.TLS && u.Scheme == "ircs":
			setup.Host, setup.Port, setup.TLS = u.Hostname(), cmp.Or(u.Port(), wire.DefaultPort(u.Scheme)), u.Scheme == "ircs"
		}
	}
	if len(d.Networks) == 0 {
		d.Networks = []string{"NETWORK"}
	}
	return setup
}

// Address returns the host with the port.
func (s clientSetup) Address() string { return net.JoinHostPort(s.Host, s.Port) }

func showAddedDevice(r *request) error {
	device := r.site.flashes.take(r.session).device
	if device == nil {
		return r.done("/devices", "A device's password is shown only once. If you need it again, remove the device and add it anew.")
	}
	return r.render("device", "Set up "+device.Name, newClientSetup(device))
}

func confirmRemoveDevice(r *request) error {
	list, err := run(r, admin.ListDevices{})
	i := slices.IndexFunc(list.Devices, func(d admin.Device) bool { return d.Name == r.form.Get("name") })
	if i < 0 {
		return cmp.Or[error](err, errNoPage)
	}
	detail := "It will be disconnected, but can log in again, since it has your own password. Change that to keep it out."
	if list.Devices[i].HasPassword {
		detail = "It will be disconnected, and its password will stop working."
	}
	return r.confirm("Remove "+cmp.Or(list.Devices[i].Name, "the unnamed device")+"?", confirmation{Detail: detail, Button: "Remove the device", Back: "/devices"})
}

func removeDevice(r *request) error {
	removed, err := run(r, admin.RemoveDevice{Name: r.form.Get("name")})
	if err != nil {
		return err
	}
	return r.done("/devices", "Removed %s.", cmp.Or(removed.Name, "the unnamed device"))
}
