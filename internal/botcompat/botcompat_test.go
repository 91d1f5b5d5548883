package botcompat

import (
	"errors"
	"strings"
	"testing"
)

func translate(line, network string) string {
	commands, err := Translate(strings.Fields(line), network)
	if err != nil {
		return "! " + strings.TrimPrefix(err.Error(), "nothing was done; in Sluice, ")
	}
	var lines []string
	for _, c := range commands {
		lines = append(lines, strings.Join(c, " "))
	}
	return strings.Join(lines, "; ")
}

func TestTranslate(t *testing.T) {
	for _, c := range []struct{ network, line, want string }{
		{"home", "JUMP", "network reconnect home"},
		{"", "Jump", "! tell BouncerServ 'network reconnect NETWORK'"},
		{"home", "Jump other.server", "! tell BouncerServ 'network reconnect home'"},
		{"home", "attach #go*", "! tell BouncerServ 'channel join CHANNEL'"},
		{"home", "detach --user=bo", "! tell BouncerServ 'channel detach CHANNEL'"},
		{"home", "*SASL set al -pa$s*", "network set home --sasl-user al --sasl-password -pa$s*"},
		{"home", "*controlpanel AddChan al home #go", "channel join --user al --network home #go"},
		{"home", "*frob x", "! " + noModules},
		{"", "net c -addr irc.example.org:6697 -enabled false -pass=x", "network add --disabled=true --server-password=x -- irc.example.org ircs://irc.example.org:6697"},
		{"home", "network update -addr irc+insecure://h -auto-away true", "network set --no-auto-away=false --url=irc://h -- home"},
		{"home", "network update work", "network reconnect -- work"},
		{"home", "network update -enabled maybe", "! tell BouncerServ 'help network set', or 'network rename OLD NEW'"},
		{"", "channel create #go/home -detached true -detach-after 1h", "channel join --network=home -- #go; channel set --network=home --detach-after=1h -- #go; channel detach --network=home -- #go"},
		{"home", "channel update #go -detach-after 1h -relay-detached none", "! tell BouncerServ 'help channel set'"},
		{"home", "sasl set-plain -network work al --user=bo", "network set --sasl-mechanism=plain --sasl-user=al --sasl-password=--user=bo -- work"},
		{"", "user update bo -admin true -password x", "user role bo admin; user passwd --password=x -- bo"},
		{"", "s status", "! unknown command"},
	} {
		if got := translate(c.line, c.network); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestWhatDeletesIsOnlyNamed(t *testing.T) {
	for _, line := range []string{
		"DelNetwork secret", "DelServer secret", "DisableChan secret", "ClearAllBuffers", "Shutdown secret",
		"*controlpanel DelUser secret", "*controlpanel DelNetwork al secret", "*controlpanel DelChan al home secret", "*perform Del 1", "*nickserv set secret",
		"network delete secret", "n d", "user delete secret", "channel delete secret", "sasl reset", "certfp generate", "device-certificate delete secret",
	} {
		commands, err := Translate(strings.Fields(line), "home")
		if commands != nil || err == nil || errors.Is(err, ErrUnknown) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %q, %v", line, commands, err)
		}
	}
}

// FuzzTranslate checks that no words become a command that deletes, and that no argument becomes the flag --user.
func FuzzTranslate(f *testing.F) {
	f.Add("*controlpanel AddChan al home #go", "home")
	f.Add("channel create #go/home -detached true -detach-after 1h", "")
	f.Add("user update bo -admin true -password x", "")
	f.Add("net c -addr irc.example.org:6697 -enabled false", "home")
	f.Fuzz(func(t *testing.T, line, network string) {
		commands, err := Translate(strings.Split(line, " "), network)
		if (err == nil) == (len(commands) == 0) {
			t.Fatalf("got %q and %v", commands, err)
		}
		for _, c := range commands {
			if len(c) > 1 && (c[1] == "remove" || c[1] == "part") {
				t.Errorf("%q deletes", c)
			}
			for i, word := range c {
				if word == "--" {
					break
				}
				if strings.HasPrefix(word, "--user=") && word != network && c[i-1] != "--password" && c[i-1] != "--sasl-password" {
					t.Errorf("%q takes an argument for a flag", c)
				}
			}
		}
	})
}
