package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) deviceCommand() *cobra.Command {
	var list admin.ListDevices
	var add admin.AddDevice
	var remove admin.RemoveDevice
	cmd := group(help{
		use: "device", short: "See which clients connect, and give each a password of its own",
		long: "A device with its own password has its own position in history, and can be removed\nwithout changing your password.",
	},
		listing(a, help{use: "list", short: "List the devices, with when and from where each last connected", example: "sluice device list"}, &list, report.Devices),
		action(a, help{use: "add NAME", short: "Make a password for one device, and show it once", example: "sluice device add phone"}, &add, report.DeviceAdded, &add.Name),
		action(a, help{
			use: "remove NAME", short: "Revoke a device's password, and disconnect it", example: "sluice device remove phone",
		}, &remove, report.DeviceRemoved, &remove.Name))
	sharedFlag(cmd, "user", userUsage, &list.User, &add.User, &remove.User)
	return cmd
}
