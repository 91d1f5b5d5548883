package report

import (
	"strconv"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
	"example.com/sluice/storage"
)

// Channels returns the table of "channel list".
func Channels(list admin.Channels) string {
	rows := [][]string{{"NETWORK", "CHANNEL", "MEMBERS", "STATE"}}
	for _, c := range list.Channels {
		state, members := "not joined", "-"
		if c.Joined {
			state, members = "joined", strconv.Itoa(c.Members)
		}
		if c.Detached {
			state += ", detached"
		}
		if c.Pinned {
			state += ", pinned"
		}
		if c.Muted {
			state += ", muted"
		}
		if c.DetachAfter != "never" {
			state += ", detaches after " + c.DetachAfter
		}
		if c.ReattachOn != storage.OnHighlight.String() {
			state += ", reattaches on " + c.ReattachOn
		}
		rows = append(rows, []string{c.Network, c.Name, members, state})
	}
	return table(rows)
}

// Joining confirms "channel join".
func Joining(name admin.ChannelName) string { return sentence("Joining %s.", name) }

// Parted confirms "channel part".
func Parted(name admin.ChannelName) string { return sentence("Left %s. Its history is kept.", name) }

// Detached confirms "channel detach".
func Detached(name admin.ChannelName) string {
	return sentence("Detached %s. It reappears when you join it, or by default when someone mentions you.", name)
}

// ChannelSet confirms "channel set".
func ChannelSet(c admin.SetChannel) string {
	return sentence("%s now has detach-after %s, detach-on %s and reattach-on %s.", c.Name, c.DetachAfter, c.DetachOn, c.ReattachOn)
}

// Notices returns the table of "notices".
func Notices(list admin.Notices) string {
	if len(list.Notices) == 0 {
		return "There are no notices."
	}
	rows := [][]string{{"ID", "NETWORK", "SINCE (UTC)", "NOTICE"}}
	for _, n := range list.Notices {
		rows = append(rows, []string{n.ID, n.Network, n.Time.Format(time.DateTime), n.Text})
	}
	return table(rows)
}

// Dismissed confirms "notices dismiss".
func Dismissed(count int) string { return sentence("Dismissed %s.", textio.Count(count, "notice")) }

// Queue returns the count and table of "queue".
func Queue(queue admin.Queue) string {
	total := sentence("Waiting to be sent: %s.", textio.Count(queue.Total, "command"))
	if len(queue.Messages) == 0 {
		return total
	}
	rows := [][]string{{"TYPED (UTC)", "TO", "MESSAGE"}}
	for _, m := range queue.Messages {
		rows = append(rows, []string{m.Time.Format(time.TimeOnly), m.Target, m.Text})
	}
	return total + "\n" + table(rows)
}

// QueueCleared confirms "queue clear".
func QueueCleared(count int) string {
	return sentence("Dropped %s.", textio.Count(count, "queued command"))
}

// Profile returns the table of "profile".
func Profile(profile admin.Profile) string {
	if len(profile.Metadata) == 0 {
		return "Your profile is empty; set it with --display-name and --avatar."
	}
	var rows [][]string
	for _, entry := range profile.Metadata {
		rows = append(rows, []string{entry.Key, entry.Value})
	}
	return table(rows)
}
