package networks

import (
	"cmp"
	"fmt"

	"example.com/sluice/tests/rig"
)

// A network is a server, and the way that alice logs in to it.
type network struct {
	software rig.Software
	account  string // empty if the server has none
	identify string // the service that takes the login; empty for SASL

	channelPrefix  string // if a # channel gets no operator
	maxChannels    int    // if fewer than a scenario joins
	limitsTargets  bool   // it lets only ten channels be joined at once without an invite
	registeredOnly string // the channel mode that keeps out those who are not logged in
}

const accountPassword = "battery-staple"

var (
	inspircd = network{software: rig.InspIRCd.With(rig.Atheme), account: "ally", registeredOnly: "+R"}
	libera   = network{software: rig.Solanum.With(rig.Atheme), account: "ally", registeredOnly: "+r"}
	undernet = network{software: rig.Ircu.With(rig.X), account: "ally", identify: "x", registeredOnly: "+r", limitsTargets: true}
	quakenet = network{software: rig.Ircu.With(rig.Q), account: "ally", identify: "q", registeredOnly: "+r", limitsTargets: true}
	// Hybrid's +R admits only those whose nick belongs to their account.
	oftc = network{software: rig.Hybrid.With(rig.Anope), account: "alice", identify: "nickserv", registeredOnly: "+R"}

	// everyServer has each of the rig's servers once.
	everyServer = []network{
		undernet,
		{software: rig.IRCnet, maxChannels: 21, channelPrefix: "&"},
		oftc,
		libera,
		inspircd,
		{software: rig.NgIRCd},
		{software: rig.Ergo, account: "ally"},
		{software: rig.UnrealIRCd},
	}
)

// loginFlags returns flags for "network add".
func (n network) loginFlags() []string {
	switch {
	case n.account == "":
		return nil
	case n.identify == "":
		return []string{"--sasl-user", n.account, "--sasl-password-stdin"}
	default:
		return []string{"--identify", n.identify, "--identify-user", n.account, "--identify-password-stdin"}
	}
}

func (n network) channelNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%sroom%02d", cmp.Or(n.channelPrefix, "#"), i)
	}
	return names
}
