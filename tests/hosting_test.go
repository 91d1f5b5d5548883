package tests

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func needLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux answers for all of 127.0.0.0/8")
	}
}

// tryLogin returns the text of the numeric that accepts or refuses a login.
func tryLogin(c *rig.Client, login string) string {
	c.Send("PASS :%s\r\nNICK x\r\nUSER x 0 * :x", login)
	m := c.Expect(rig.Is("001").Or(rig.Is("464")))
	return m.Command + " " + m.Params[len(m.Params)-1]
}

func TestServerTellsUsersApartByIdentAndAddress(t *testing.T) {
	t.Parallel()
	needLinux(t)
	probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:113")
	if err != nil {
		t.Skipf("a server asks only on port 113: %v", err)
	}
	_ = probe.Close()
	server, sluice := rig.InspIRCd.WithIdent().Start(t), rig.NewSluice(t)
	bob := server.Connect(t, "bob")
	bob.Join(channel)
	for _, user := range []string{"alice", "dana"} {
		addUser(sluice, user)
		sluice.Run("network", "add", "test", "irc://"+server.Addr, "--user", user, "--nick", user, "--username", "forged", "--join", channel)
	}
	masksAfter := func(flags ...string) (masks [2]string) {
		bouncer := sluice.ServeWith(flags...)
		for i, user := range []string{"alice", "dana"} {
			bob.Await(rig.Is("JOIN", channel).From(user))
			sluice.Run("send", "--user", user, "--", channel, strings.Join(flags, " "))
			masks[i] = bob.Expect(rig.Is("PRIVMSG", channel, strings.Join(flags, " ")).From(user)).Prefix.String()
		}
		bouncer.Stop()
		return masks
	}
	if masks := masksAfter("--identd", "127.0.0.1:113"); masks != [2]string{"alice!alice@127.0.0.1", "dana!dana@127.0.0.1"} {
		t.Errorf("with ident: %v", masks)
	}
	first, second := masksAfter("--source-prefix", "127.64.0.0/10"), masksAfter("--source-prefix", "127.64.0.1/10")
	_, alice, _ := strings.Cut(first[0], "@")
	if first != second || strings.HasSuffix(first[1], "@"+alice) || strings.Contains(first[0]+first[1], "@127.0.") {
		t.Errorf("with a prefix: %v, and after a restart %v", first, second)
	}
}

func TestFailedLoginsBehindAProxyLockOutOnlyTheirOwnAddress(t *testing.T) {
	t.Parallel()
	needLinux(t)
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	bouncer := sluice.ServeWith("--listen", "http://127.0.0.1:0", "--trusted-proxy", "127.0.0.1")
	irc, web := rig.StartHAProxy(t, bouncer.Addr, bouncer.AddrOf("http"))
	// Failures are forgiven in time, so the count that it takes may vary.
	guessUntilLockedOut := func(dial func(try int) *rig.Client) {
		t.Helper()
		for try := 0; !strings.Contains(tryLogin(dial(try), "alice:wrong"), "too many failed"); try++ {
			if try == 40 {
				t.Fatal("the guesser is never locked out")
			}
		}
	}
	guessUntilLockedOut(func(int) *rig.Client { return rig.DialFrom(t, "127.0.0.2", irc, "guesser") })
	expectMentions(t, tryLogin(rig.DialFrom(t, "127.0.0.3", irc, "owner"), "alice@phone:"+password), "001")
	expectMentions(t, tryLogin(rig.Dial(t, bouncer.Addr, "local"), "alice@local:"+password), "001")

	// One who is no proxy cannot claim another address.
	guessUntilLockedOut(func(try int) *rig.Client {
		forger := rig.DialFrom(t, "127.0.0.2", bouncer.Addr, "forger")
		forger.Send("PROXY TCP4 127.0.1.%d 127.0.0.1 1 2", try+1)
		return forger
	})

	browser, _ := rig.DialWebSocket(t, web+"/socket", "browser", "")
	expectMentions(t, tryLogin(browser, "alice@browser:"+password), "001")
	if devices := sluice.Run("device", "list"); !regexp.MustCompile(`phone .* 127\.0\.0\.3`).MatchString(devices) {
		t.Errorf("the devices are:\n%s", devices)
	}
	if status, body := get(t, "http://"+web+"/health"); status != http.StatusOK || body != "ok\n" {
		t.Errorf("health: %d %q", status, body)
	}
}

func TestAuthCommandDecidesOnlyForOutsideUsers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program, down := filepath.Join(dir, "check"), filepath.Join(dir, "down")
	script := fmt.Sprintf("#!/bin/sh\nread -r password\necho \"$password\" >&2\n[ -e %s ] && exit 75\n[ \"$password\" = \"$1-ldap secret\" ]\n", down)
	if err := os.WriteFile(program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.Run("user", "add", "dana", "--outside")
	bouncer := sluice.ServeWith("--auth-command", program)
	expect := func(login, want string) *rig.Client {
		t.Helper()
		c := rig.Dial(t, bouncer.Addr, login)
		expectMentions(t, tryLogin(c, login), want)
		return c
	}
	dana := expect("dana:dana-ldap secret", "001")
	for _, login := range []string{"dana:wrong", "dana:", "alice:alice-ldap secret", "eve:eve-ldap secret"} {
		expect(login, "wrong user name or password")
	}
	dana.Send("PRIVMSG BouncerServ :user passwd --password mine")
	expectMentions(t, dana.Expect(rig.Is("PRIVMSG").From("BouncerServ")).Trailing(), "another system")

	if err := os.WriteFile(down, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for range 12 {
		expect("dana:dana-ldap secret", "cannot be checked")
	}
	expect("alice:"+password, "001")
	dana.Send("PING still")
	dana.Expect(rig.Is("PONG"))
	if log := strings.Join(bouncer.Log(), "\n"); strings.Contains(log, "secret") || !strings.Contains(log, "auth command failed") {
		t.Errorf("the log is:\n%s", log)
	}

	bouncer.Stop()
	if err := os.Remove(down); err != nil {
		t.Fatal(err)
	}
	bouncer = sluice.ServeWith("--auth-command", program, "--auth-create-users")
	expect("eve:eve-ldap secret", "001")
	expect("--help:--help-ldap secret", "wrong user name")
	expectMentions(t, sluice.Run("user", "list"), "eve")
}

func TestHangupReloadsTheConfigUnlessItIsWrong(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	path := writeConfig(t, "[serve]\nlisten = ['irc://127.0.0.1:0']")
	bouncer := sluice.ServeFrom(path)
	reload := func(settings, logged string) string {
		t.Helper()
		if err := os.WriteFile(path, []byte("[serve]\n"+settings), 0o600); err != nil {
			t.Fatal(err)
		}
		bouncer.Reload()
		return bouncer.AwaitLog(logged)
	}
	device := rig.Dial(t, bouncer.Addr, "laptop")
	tryLogin(device, "alice:"+password)

	socket := sluice.SocketPath()
	reload("listen = ['unix://"+socket+"']\nlog-level = 'loud'", "config.toml:3: the log level")
	reload("listen = ['unix://"+socket+"', 'irc://192.0.2.1:1']", "config.toml:2: irc://192.0.2.1:1 would carry")
	reload("lisen = []", "unknown key")
	if _, err := os.Stat(socket); err == nil {
		t.Error("a wrong file has left a listener")
	}
	expectMentions(t, tryLogin(rig.Dial(t, bouncer.Addr, "second"), "alice:"+password), "001")

	expectMentions(t, reload("listen = ['unix://"+socket+"']\nlog-format = 'json'", "only at the next upgrade or start"), "log-format")
	expectMentions(t, tryLogin(rig.DialUnix(t, socket, "third"), "alice:"+password), "001")
	if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", bouncer.Addr); err == nil {
		t.Errorf("the old listener is still there: %v", conn.Close())
	}
	device.Send("PING still")
	device.Expect(rig.Is("PONG"))
}
