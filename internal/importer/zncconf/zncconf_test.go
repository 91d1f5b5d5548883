package zncconf

import (
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/sluice/storage"
)

var md5Hash, shaHash = strings.Repeat("a1", 16), strings.Repeat("b2", 32)

// inUser and inNetwork take lines separated by |.
func inUser(lines string) string {
	return strings.ReplaceAll("<User Ann>|"+lines+"|</User>|", "|", "\n")
}

func inNetwork(lines string) string {
	return inUser("Pass = secret|Nick = an|RealName = %nick% // here|<Network N>|" + lines + "|</Network>")
}

func dataDir(sasl, nickserv string) fstest.MapFS {
	return fstest.MapFS{
		"users/Ann/networks/N/moddata/sasl/.registry":     {Data: []byte(sasl)},
		"users/Ann/networks/N/moddata/nickserv/.registry": {Data: []byte(nickserv)},
	}
}

func TestPasswords(t *testing.T) {
	for lines, want := range map[string]Password{
		"Pass = a#b ":                          {"plain", "", "a#b "},
		"Pass = plain#a#b":                     {"plain", "", "a#b"},
		"Pass = " + md5Hash + " -":             {"md5", "", md5Hash},
		"Pass = md5#" + md5Hash:                {"md5", "", md5Hash},
		"Pass = sha256#" + shaHash + "#s/*#":   {"sha256", "s/*", shaHash},
		"Pass = sha256#short":                  {},
		"Pass = a|AuthOnlyViaModule = true":    {},
		"<Pass p>|Method = x|Hash = a|</Pass>": {},
		"<Pass p>|Method = SHA256|Salt = =|Hash = " + shaHash + "|</Pass>": {"sha256", "=", shaHash},
		"<Pass p>|Method = Argon2id|Hash = $argon2id$v=19|</Pass>":         {"argon2id", "", "$argon2id$v=19"},
	} {
		c, err := Read(strings.NewReader(inUser(lines)), nil)
		if err != nil || c.Users[0].Password != want || (len(c.Left) > 0) != (want == Password{}) {
			t.Errorf("%s: got %+v, %v", lines, c, err)
		}
	}
}

func TestNetworks(t *testing.T) {
	type settings = storage.Network
	const tls = "Server = h +6697|"
	for _, test := range []struct {
		lines, sasl string
		want        func(*settings)
		left        string
	}{
		{tls + "FloodBurst = 9|LoadModule = simple_away", "password secret", nil, ""},
		{"Server = ::1 7000 a secret", "", func(n *settings) { n.URL, n.ServerPassword = "irc://[::1]:7000", "a secret" }, ""},
		{"Server = h 1 secret", "", func(n *settings) { n.URL, n.ServerPassword = "irc://h:1", "secret" }, ""},
		{tls + "Server = i 1 secret|Server = i 1 again", "", func(n *settings) {
			n.MoreURLs, n.ServerPasswords = []string{"irc://i:1"}, map[string]string{"irc://i:1": "secret"}
		}, ""},
		{"Server = h +6697 secret|Server = i +1 secret", "", func(n *settings) { n.MoreURLs, n.ServerPassword = []string{"ircs://i:1"}, "secret" }, ""},
		{tls + "Server = i 1|TrustPKI = false|TrustedServerFingerprint = " + shaHash, "", func(n *settings) { n.TLSPin = shaHash }, "(irc://i:1)"},
		{tls + "TrustPKI = false|" + strings.Repeat("TrustedServerFingerprint = "+shaHash+"|", 2), "", func(n *settings) { n.TLSPin = shaHash + "," + shaHash }, ""},
		{tls + "BindHost = ::2", "", func(n *settings) { n.Bind = "::2" }, ""},
		{tls + "Nick = %defnick%_", "", func(n *settings) { n.Nick, n.Realname = "an_", "an_ // here" }, ""},
		{tls + "LoadModule = cert", "", nil, "user.pem was not found"},
		{tls + "LoadModule = perform", "", nil, "no lines of the perform module"},
		{tls + "LoadModule = sasl", "mechanisms EXTERNAL%20;SCRAM-SHA-512\npassword secret", func(n *settings) {
			n.SASLUser, n.SASLPassword, n.SASLMechanism, n.SASLOptional = "an", "secret", "SCRAM-SHA-512", true
		}, ""},
		{tls + "Ident = i|IRCConnectEnabled = false", "", func(n *settings) { n.Username, n.Disabled = "i", true }, ""},
		{tls + "Encoding = *KOI8-R", "", func(n *settings) { n.Charset = "koi8-r" }, ""},
		{tls + "Encoding = ^KOI8-R", "", nil, "--charset"},
		{tls + "Encoding = UTF-8", "", nil, ""},
		{tls + "TrustPKI = false|TrustedServerFingerprint = " + strings.Repeat("B2:", 31) + "B2", "", func(n *settings) { n.TLSPin = shaHash }, ""},
		{tls + strings.Repeat("TrustedServerFingerprint = "+shaHash+"|", 2), "", nil, "--tls-pin"},
		{tls + "TrustAllCerts = true", "", nil, "any certificate"},
		{tls + "LoadModule = watch secret|Odd = secret", "", nil, "(watch)"},
		{tls + "<Chan #a>|Disabled = true|Key = secret|</Chan>", "", nil, "(#a)"},
		{tls + "LoadModule = sasl", "password secret%20;%25;\r\nusername u\nrequire%5f;auth yes\n", func(n *settings) {
			n.SASLUser, n.SASLPassword, n.SASLMechanism = "u", "secret %", "PLAIN"
		}, ""},
		{tls + "LoadModule = sasl", "mechanisms EXTERNAL", nil, "--tls-cert"},
		{tls + "LoadModule = sasl|LoadModule = nickserv <hidden>", "", func(n *settings) {
			n.Identify, n.IdentifyPassword = "nickserv", "secret2"
		}, "no password for the sasl module"},
	} {
		want := settings{Name: "N", URL: "ircs://h:6697", Nick: "an", Username: "Ann", Realname: "an // here"}
		if test.want != nil {
			test.want(&want)
		}
		c, err := Read(strings.NewReader(inNetwork(test.lines)), dataDir(test.sasl, "Password secret2"))
		if err != nil {
			t.Fatalf("%s: %v", test.lines, err)
		}
		if got := c.Users[0].Networks[0].Settings; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", test.lines, got, want)
		}
		left := strings.Join(c.Left, "\n")
		if !strings.Contains(left, test.left) || test.left == "" && left != "" || strings.Contains(left, "secret") {
			t.Errorf("%s: left %q, want %q", test.lines, left, test.left)
		}
	}
}

func TestLayoutChangesNothing(t *testing.T) {
	plain := inUser("Admin = true|Pass = p|Server = h|Chan = a|<Chan #b>|Key = k|Detached = true|</Chan>")
	want := Config{Users: []User{{"Ann", true, Password{"plain", "", "p"}, "", []Network{{
		storage.Network{Name: "default", URL: "irc://h:6667", Nick: "Ann", Username: "Ann"},
		[]Channel{{"#a", "", false}, {"#b", "k", true}},
	}}}}}
	for _, gap := range []string{"\n", "\r\n", "\n\n\t", "\n// <User x>\n# y\n", "\n/* a */\n/*\n</User>\n*/\n"} {
		for _, mark := range []string{"", "\ufeff"} {
			text := mark + strings.ReplaceAll(plain, "\n", gap)
			got, err := Read(strings.NewReader(text), nil)
			if err != nil || !reflect.DeepEqual(got, want) || !Recognise([]byte(text)) {
				t.Errorf("%q: got %+v, %v", text, got, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, test := range [][2]string{
		{"", "no <User>"},
		{inUser("Pass secret"), "line 2: expected Key"},
		{"\n<User a>", "line 2: this <user> is never closed"},
		{"</User>", "line 1: </user> has nothing"},
		{inUser("</Chan>"), "line 2: </chan> does not close"},
		{"<User>", "line 1: <user> needs a name"},
		{"\n/* a\nb", "line 2: this comment"},
		{inUser("") + inUser(""), "line 4: this <user> has the same name"},
		{inUser("Pass = secret|<Pass p>|</Pass>"), "line 3: the user has more"},
		{inNetwork("Server = h secret"), "line 6: the server's port"},
		{inNetwork("Server = u:secret@h 1"), "line 6: expected Server"},
		{inNetwork("Server = h|LoadModule = sasl"), "line 5: the sasl module's registry: it is larger"},
		{strings.Repeat("<A b>\n", 4), "line 4: blocks are nested"},
		{strings.Repeat("a", maxLine+1), "line 1: the line is longer"},
		{strings.Repeat("\n", maxSize+1), "larger than 16 MiB"},
	} {
		_, err := Read(strings.NewReader(test[0]), dataDir(strings.Repeat("a", maxModuleFile+1), ""))
		if err == nil || !strings.Contains(err.Error(), test[1]) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, test[1])
		}
	}
}

func TestRecognise(t *testing.T) {
	for head, want := range map[string]bool{
		"": false, "<user> hello\n": false, "[10:00] <bo> look:\n<User a>\n": false, "Version = 1\n": false,
		"// a\nAnonIPLimit = 10\nConn": true, "Version = 1.9\n<Listener l>\nPo": true,
	} {
		if Recognise([]byte(head)) != want {
			t.Errorf("Recognise(%q) is not %v", head, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(inNetwork("Server = ::1 +1 p|Encoding = ^latin1|LoadModule = sasl|<Chan #a>|Key = k|</Chan>"), "password a%20;b\n")
	f.Add(inUser("Pass = md5#"+md5Hash+"#s#|Server = h|Chan = a|/* c */"), "")
	f.Fuzz(func(t *testing.T, text, registry string) {
		c, err := Read(strings.NewReader(text), dataDir(registry, registry))
		if recognised := Recognise([]byte(text)); err == nil && !recognised && len(text) < headSize/4 {
			t.Error("read but not recognised")
		}
		if strings.ContainsAny(strings.Join(c.Left, ""), "\r\n\x1b") {
			t.Errorf("control character in %q", c.Left)
		}
	})
}
