package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/network"
)

// Status returns the table of "status".
func Status(list admin.Networks) string {
	if len(list.Networks) == 0 {
		return "There are no networks; add one with 'network add NAME URL'."
	}
	rows := [][]string{{"NETWORK", "NICK", "LAG", "QUEUE", "NOTICES", "DEVICES", "SERVER", "STATE"}}
	for _, n := range list.Networks {
		lag := "-"
		if n.State == "connected" {
			lag = strconv.FormatInt(n.LagMillis, 10) + " ms"
		}
		rows = append(rows, []string{
			n.User + "/" + n.Network, n.Nick, lag, strconv.Itoa(n.Queued), strconv.Itoa(n.Notices), cmp.Or(strings.Join(n.Devices, ","), "-"),
			n.URL, stateOf(n),
		})
	}
	return strings.TrimSpace(table(rows) + "\n\n" + processes(list))
}

// Networks returns the table of "network list".
func Networks(list admin.Networks) string {
	rows := [][]string{{"USER", "NETWORK", "URL", "NICK", "CHANNELS", "QUEUED", "STATE"}}
	for _, n := range list.Networks {
		rows = append(rows, []string{n.User, n.Network, n.URL, n.Nick, strconv.Itoa(n.Channels), strconv.Itoa(n.Queued), stateOf(n)})
	}
	return table(rows)
}

func stateOf(n network.Status) string {
	state := n.State
	if n.Waiting {
		state += ", waiting its turn to dial"
	}
	if n.Via != 0 {
		state += ", through process " + strconv.Itoa(n.Via)
	}
	if n.Error != "" {
		state += ": " + n.Error
	}
	return state
}

// NetworkSettings returns the table of "network show".
func NetworkSettings(n admin.NetworkSettings) string {
	rows := [][]string{{"network", n.User + "/" + n.Name}}
	for _, value := range n.Values {
		texts := []string{cmp.Or(value.Text, "-")}
		switch {
		case len(value.List) > 0:
			texts = value.List
		case value.On && value.Kind == admin.Switch:
			texts[0] = "on"
		case value.On:
			texts[0] = "(set)"
		}
		for _, text := range texts {
			rows = append(rows, []string{value.Name, text})
		}
	}
	if n.Restricted {
		rows = append(rows, []string{"restricted", "to public addresses"})
	}
	return table(rows)
}

// NetworkAdded confirms "network add".
func NetworkAdded(n admin.NetworkSaved) string {
	return sentence("Added the network %s. Log in from your IRC client as %s/%[1]s.", n.Name, n.User) + sideEffects(n)
}

// NetworkSet confirms "network set".
func NetworkSet(n admin.NetworkSaved) string {
	return sentence("Changed the network %s.", n.Name) + sideEffects(n)
}

func sideEffects(n admin.NetworkSaved) string {
	text := map[admin.Login]string{
		admin.SASLLogin:     " The --identify login replaces its SASL login.",
		admin.IdentifyLogin: " The SASL login replaces its --identify login.",
	}[n.RemovedLogin]
	if n.CapturePath != "" {
		text += "\nIts traffic is recorded in " + n.CapturePath
	}
	return text
}

// NetworkRemoved confirms "network remove".
func NetworkRemoved(n admin.NetworkName) string { return sentence("Removed the network %s.", n.Name) }

// NetworkRenamed confirms "network rename".
func NetworkRenamed(c admin.RenameNetwork) string {
	return sentence("Renamed the network %s to %s. Log in from your IRC client as %s/%[2]s.", c.Name, c.To, c.User)
}

// Reconnecting confirms "network reconnect".
func Reconnecting(n admin.Reconnecting) string {
	if !n.Serving {
		return sentence("The network %s will connect when 'sluice serve' starts.", n.Name)
	}
	return sentence("Connecting to %s. Use 'status' to check on it.", n.Name)
}

// Disconnected confirms "network disconnect".
func Disconnected(n admin.NetworkName) string {
	return sentence("The network %s stays disconnected until 'network reconnect %[1]s'.", n.Name)
}

// Certificate returns the fingerprints of "network cert", and the steps to log in with them.
func Certificate(c admin.Certificate) string {
	heading := "The client certificate of %[1]s has these fingerprints:"
	if c.Created {
		heading = "Created a client certificate for %[1]s, which Sluice uses from now on. Its fingerprints:"
	}
	next := "The network already logs in with this certificate."
	if !c.SASLExternal {
		next = "Then log in with it: 'network set %[1]s --sasl-mechanism external'. On a network without SASL, such as OFTC, 'network reconnect %[1]s' is enough."
	} else if c.Created {
		next = "Until you do, the certificate login fails. To log in meanwhile, use 'network set %[1]s --sasl-mechanism plain --sasl-user ACCOUNT', and afterwards --sasl-mechanism external."
	}
	return fmt.Sprintf(heading+`
  SHA-512 (Libera.Chat uses this): %[2]s
  SHA-256: %[3]s
  SHA-1 (OFTC uses this): %[4]s
While you are logged in to your account, give NickServ the one that the network uses. On Libera.Chat:
  /msg NickServ CERT ADD %[2]s
On OFTC:
  /msg NickServ CERT ADD %[4]s
`+next, c.Network, c.SHA512, c.SHA256, c.SHA1)
}
