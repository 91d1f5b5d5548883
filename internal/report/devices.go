package report

import (
	"cmp"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
)

// Devices returns the table of "device list".
func Devices(list admin.Devices) string {
	if len(list.Devices) == 0 {
		return "No device has connected yet. 'device add NAME' makes a password for one."
	}
	rows := [][]string{{"DEVICE", "PASSWORD", "LAST SEEN (UTC)", "FROM", "NETWORKS"}}
	for _, d := range list.Devices {
		password, seen := "the user's", "never"
		if d.HasPassword {
			password = "its own"
		}
		if len(d.Connections) > 0 {
			seen = "connected"
		} else if !d.LastSeen.IsZero() {
			seen = d.LastSeen.UTC().Format(time.DateTime)
		}
		var networks []string
		for _, c := range d.Connections {
			if c.Network != "" {
				networks = append(networks, c.Network)
			}
		}
		rows = append(rows, []string{cmp.Or(d.Name, "(unnamed)"), password, seen, cmp.Or(d.Address, "-"), cmp.Or(strings.Join(networks, " "), "-")})
	}
	return table(rows)
}

// DeviceAdded gives the login of a new device.
func DeviceAdded(d admin.NewDevice) string {
	var rows [][]string
	for _, address := range d.Addresses {
		rows = append(rows, []string{"Server:", address})
	}
	rows = append(rows, []string{"User:", d.User}, []string{"Password:", d.Password})
	text := sentence("Added the device %s. Its password is shown only this once.", d.Name) + "\n" + table(rows)
	if len(d.Networks) > 1 {
		text += "\n" + sentence("A client that knows only one network at a time needs its name too, as in %s/%s.", d.User, d.Networks[0])
	}
	return text
}

// DeviceRemoved confirms "device remove".
func DeviceRemoved(d admin.RemovedDevice) string {
	if d.HadPassword {
		return sentence("Removed the device %s. Its password no longer works.", d.Name)
	}
	return sentence("Removed the device %s. It can log in again, since it has the user's password; 'user passwd' changes that.", d.Name)
}
