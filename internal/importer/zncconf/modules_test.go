package zncconf

import (
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/sluice/storage"
	"example.com/sluice/tests/rig"
)

// written returns a data folder as ZNC 1.8.2 wrote it.
func written(t *testing.T) fstest.MapFS {
	t.Helper()
	files, dir := fstest.MapFS{}, os.DirFS("testdata/znc")
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = &fstest.MapFile{}
			files[path].Data, err = fs.ReadFile(dir, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func newPEM(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile(rig.NewIdentity(t).File)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestFilesThatZNCWrote(t *testing.T) {
	files, pem := written(t), newPEM(t)
	files["users/Dana/moddata/cert/user.pem"] = &fstest.MapFile{Data: pem}
	c, err := Read(strings.NewReader(string(files["configs/znc.conf"].Data)), files)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []storage.Network{
		{
			Name: "Home", URL: "ircs://127.0.0.1:47601", MoreURLs: []string{"ircs://127.0.0.3:47602", "irc://localhost:47603"},
			ServerPasswords: map[string]string{"ircs://127.0.0.1:47601": "first-door", "irc://localhost:47603": "third door"},
			Bind:            "127.0.0.2", Identify: "nickserv", IdentifyPassword: "ns-secret%;",
			OnConnect: []string{"MODE %nick% +x", `PRIVMSG Gate :open Dana, "ü" on Home gate-secret`, "JOIN #a,#b"},
		},
		{
			Name: "Under", URL: "irc://127.0.0.1:47603", Bind: "127.0.0.2", OnConnect: []string{"MODE %nick% +x"},
			Identify: "x", IdentifyUser: "danax", IdentifyPassword: "x-secret",
		},
		{
			Name: "Work", URL: "ircs://127.0.0.1:47601", Bind: "127.0.0.4", OnConnect: []string{"MODE %nick% +x"},
			SASLMechanism: "EXTERNAL", SASLOptional: true,
		},
	} {
		want.Nick, want.Username, want.Realname, want.Disabled, want.TLSIdentity = "dana", "dd", "Dana D", true, string(pem)
		if got := c.Users[0].Networks[i].Settings; !reflect.DeepEqual(got, want) {
			t.Errorf("\n got %+v\nwant %+v", got, want)
		}
	}
	left := strings.Join(c.Left, "\n")
	if !strings.Contains(left, "line 2 of the perform module is left out (only ZNC has %time%)") ||
		!strings.Contains(left, "line 3 of the perform module is left out (PASS") || strings.Contains(left, "secret") {
		t.Errorf("left %s", left)
	}
}

func TestNetworksOwnCertificateWinsUnlessItIsUnusable(t *testing.T) {
	users, networks := newPEM(t), newPEM(t)
	config := inUser("Pass = p|LoadModule = cert|<Network N>|Server = h +1|LoadModule = cert|</Network>")
	for own, want := range map[string][]byte{string(networks): networks, "secret": users} {
		c, err := Read(strings.NewReader(config), fstest.MapFS{
			"users/Ann/moddata/cert/user.pem": {Data: users}, "users/Ann/networks/N/moddata/cert/user.pem": {Data: []byte(own)},
		})
		if err != nil || c.Users[0].Networks[0].Settings.TLSIdentity != string(want) || (len(c.Left) == 1) != (own == "secret") {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestNickServPasswordGoesToNobodyNew(t *testing.T) {
	for _, test := range []struct {
		registry, service, account string
		onConnect                  []string
	}{
		{"IdentifyCmd PRIVMSG nickserv :identify acct {password}", "nickserv", "acct", nil},
		{"NickServName Q\nIdentifyCmd PRIVMSG Q@CServe.quakenet.org :AUTH acct {password}", "q", "acct", nil},
		{"NickServName AuthServ", "", "", []string{"NICKSERV IDENTIFY secret"}},
		{`IdentifyCmd PRIVMSG NickServ@services.test :IDENTIFY \{a\} {password}`, "", "", []string{"PRIVMSG NickServ@services.test :IDENTIFY {a} secret"}},
		{"IdentifyCmd PASS {password}", "", "", nil},
	} {
		c, err := Read(strings.NewReader(inNetwork("Server = h|LoadModule = nickserv")), dataDir("", "Password secret\n"+test.registry))
		if err != nil {
			t.Fatal(err)
		}
		n, left := c.Users[0].Networks[0].Settings, strings.Join(c.Left, "\n")
		if n.Identify != test.service || n.IdentifyUser != test.account || !slices.Equal(n.OnConnect, test.onConnect) ||
			(left == "") != (test.service != "") || strings.Contains(left, "secret") {
			t.Errorf("%s: got %+v, and left %q", test.registry, n, left)
		}
	}
}
