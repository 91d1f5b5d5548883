package serve

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
)

const passwordFile = "first-password"

// firstRun creates a user if there is none, and prints the next steps if there is no network yet.
func firstRun(b *bouncer.Bouncer, opts Options, l *listeners) error {
	users, err := b.Accounts.Users()
	if err != nil {
		return err
	}
	name := "USER"
	switch len(users) {
	case 0:
		if name, err = addFirstUser(b, opts); err != nil {
			return err
		}
	case 1:
		name = users[0].Name
	}
	if found, err := b.Networks.Any(); err != nil || found {
		return err
	}
	if l.public != nil {
		fmt.Fprintf(opts.Out, "\nNext, log in at %s as %s to add a network and a device.\n\n", l.public, name)
		return nil
	}
	if len(l.bound) == 0 {
		return nil
	}
	listen := l.bound[0].URL
	fmt.Fprintf(opts.Out, `
Next, run '%s tui' in another terminal to add a network and chat.

To use another client, add a network:

    %[1]s network add libera ircs://irc.libera.chat --nick YOURNICK --join '#libera'

Then point your IRC client at %s with the server password %s:PASSWORD.
`, commandFor(opts.DataDir), listen, name)
	if listen.Scheme == "irc" {
		fmt.Fprintf(opts.Out, "For example:\n\n    irssi -c %s -p %s -w '%s:PASSWORD'\n", listen.Hostname(), listen.Port(), name)
	}
	fmt.Fprintln(opts.Out)
	return nil
}

func addFirstUser(b *bouncer.Bouncer, opts Options) (string, error) {
	name, password := "admin", strings.ToLower(rand.Text())
	if u, err := user.Current(); err == nil && u.Uid != "0" && accounts.ValidName(u.Username) {
		name = u.Username
	}
	where := "Its password is " + password
	if !opts.Interactive {
		// The output may be kept as a log, where no password belongs.
		path := filepath.Join(opts.DataDir, passwordFile)
		if err := os.WriteFile(path, []byte(password+"\n"), 0o600); err != nil {
			return "", err
		}
		where = "Its password is in " + path + "; delete that file once you have it."
	}
	if err := b.Accounts.AddUser(name, password, true); err != nil {
		return "", err
	}
	fmt.Fprintf(opts.Out, "Created the user %s.\n%s\nTo choose another: %s user passwd\n", name, where, commandFor(opts.DataDir))
	return name, nil
}

// commandFor returns "sluice", with a --data flag if dir is not the default.
func commandFor(dir string) string {
	if dir == DefaultDataDir() {
		return "sluice"
	}
	return "sluice --data '" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}
