package quirks_test

import (
	"testing"

	"example.com/sluice/internal/quirks"
)

func TestDetect(t *testing.T) {
	for version, want := range map[string]string{
		"ergo-v2.19.0": "ergo", "UnrealIRCd-6.1.8": "unrealircd", "InspIRCd-3": "inspircd", "ngircd-26.1": "ngircd",
		"solanum-1.0-dev": "solanum", "charybdis-4.1.2": "solanum", "ircd-ratbox-3.0.10": "solanum", "hybrid-7.2.3": "solanum",
		"hybrid-7.2.2+oftc1.7.3": "oftc", "hybrid-8.2.43": "hybrid", "ircd-hybrid-8.2.47": "hybrid", "hybrid-1:8.2.43+dfsg.1-1": "hybrid",
		"u2.10.12.19": "ircu", "u2.10.12.10+snircd(1.3.4a)": "ircu", "2.11.2p3": "ircnet", "bahamut-2.2.4": "", "": "",
	} {
		if got := quirks.Detect("irc.test", version).Name; got != want {
			t.Errorf("%q is taken for %q, want %q", version, got, want)
		}
	}
	if got := quirks.Detect("tmi.twitch.tv", "-").Name; got != "twitch" {
		t.Errorf("Twitch is taken for %q", got)
	}
}

func TestReadVerdict(t *testing.T) {
	for want, messages := range map[quirks.Verdict][]string{
		quirks.LoggedIn: {
			"You are now identified for \x02ada\x02.", "You're now logged in as ada", "You are successfully identified as ada.",
			"Password accepted - you are now recognized.", "AUTHENTICATION SUCCESSFUL as ada",
		},
		quirks.LoginRefused: {
			"Invalid password for ada.", "Password incorrect.", "Username or password incorrect.", "AUTHENTICATION FAILED as ada",
			"Identify failed as ada.", "\x02Ada\x02 is not a registered nickname.", "Nick ada isn't registered.",
		},
		quirks.LoginWanted: {"This nickname is registered and protected."},
		quirks.NoVerdict:   {"2 failed logins since last login.", "Nick ada_ isn't registered.", "Your nickname is not registered."},
	} {
		for _, message := range messages {
			if got, _ := quirks.ReadVerdict(message, "ada"); got != want {
				t.Errorf("%q is read as %d, want %d", message, got, want)
			}
		}
	}
}
