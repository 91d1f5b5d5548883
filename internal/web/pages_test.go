package web

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

func TestChangingThePasswordNeedsThePresentOne(t *testing.T) {
	s := newScene(t)
	alice, elsewhere := s.logIn("alice"), s.logIn("alice")
	device := must(s, admin.AddDevice{User: "alice", Name: "phone"})
	for _, wrong := range []string{"a guess", device.Password} {
		alice.post("/password", "present", wrong, "password", "fresh one", "again", "fresh one").blames("present", "not your present").lacks("fresh one")
	}
	alice.post("/password", "present", password, "password", "fresh one", "again", "fresh").blames("again", "differs")
	elsewhere.get("/").is(http.StatusOK)
	alice.post("/password", "present", password, "password", "fresh one", "again", "fresh one").is(http.StatusSeeOther)
	alice.get("/devices").has("Changed your password")
	elsewhere.get("/").is(http.StatusSeeOther)
}

func TestNewNetworkSaysWhatIsWrongBesideTheField(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "taken", admin.Values{})
	alice := s.logIn("alice")
	good := []string{"name", "net", "url", "irc.invalid", "nick", "al", "login", "sasl", "join", "#typed"}
	for _, c := range []struct {
		field, problem string
		pairs          []string
	}{
		{"name", "cannot be", []string{"name", "a b"}},
		{"name", "already exists", []string{"name", "taken"}},
		{"url", "", []string{"url", "ftp://irc.invalid"}},
		{"url", "", []string{"url", "ftp://irc.invalid", "nick", "a!b"}},
		{"nick", "cannot be a nick", []string{"nick", "a!b"}},
		{"join", "", []string{"join", "#typed,#a b c"}},
		{"password", "password", []string{"account", "al"}},
		{"login", "how to log in", []string{"login", "none", "password", "x"}},
		{"plain-passwords", "unencrypted", []string{"url", "irc://irc.invalid", "password", "x"}},
	} {
		alice.post("/networks/new", slices.Concat(good, c.pairs)...).blames(c.field, c.problem).has(`value="#typed`)
	}
	alice.get("/networks/new?preset=libera").has(`value="ircs://irc.libera.chat`)
	alice.post("/networks/new", append(good, "login", "q", "password", "sesame")...).is(http.StatusSeeOther)
	if n := s.settings("alice", "net"); n.URL != "ircs://irc.invalid" || n.Identify != "q" || n.IdentifyUser != "al" || n.IdentifyPassword != "sesame" || !n.Restricted {
		t.Errorf("stored %+v", n)
	}
}

func TestSettingsFormChangesOnlyWhatWasChanged(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{
		"sasl-user": {"al"}, "sasl-password": {"secret-1"}, "server-password": {"secret-2"}, "on-connect": {"OPER al secret-3"}, "no-auto-away": {"true"},
	})
	must(s, admin.NetworkCertificate{NetworkName: admin.NetworkName{User: "alice", Name: "net"}})
	alice, want := s.logIn("alice"), s.settings("alice", "net")
	alice.get("/network/net").lacks("secret-", "PRIVATE KEY", `name="bind"`).has("OPER")

	alice.post("/network/net", "was-keep", "", "keep", "soon", "was-realname", "", "realname", "Typed").blames("keep", "").has(`value="Typed"`).lacks("secret-")
	alice.post("/network/net", "was-capture", "", "capture", "true").is(http.StatusForbidden)
	alice.post("/network/net", "was-nick", "stale", "nick", "stale", "was-no-auto-away", "true", "remove-server-password", "true",
		"was-url", want.URL, "url", want.URL+"\r\n\r\nircs://two.invalid \r\n").is(http.StatusSeeOther)
	want.NoAutoAway, want.ServerPassword, want.MoreURLs, want.Restricted = false, "", []string{"ircs://two.invalid"}, true
	if got := s.settings("alice", "net"); !reflect.DeepEqual(got, want) {
		t.Errorf("stored\n%+v, want\n%+v", got, want)
	}
}

func TestEverySettingHasAField(t *testing.T) {
	s := newScene(t)
	s.addNetwork("root", "net", admin.Values{})
	page := s.logIn("root").get("/network/net")
	for _, setting := range admin.Settings {
		page.has(`id="` + setting.Name + `"`)
	}
}

func TestDevicePasswordIsShownOnce(t *testing.T) {
	s := newScene(t)
	alice := s.logIn("alice")
	alice.post("/devices", "name", "no/good").blames("name", "cannot be").has(`value="no/good"`)
	next := alice.post("/devices", "name", "phone").is(http.StatusSeeOther).Header().Get("Location")
	s.logIn("alice").get(next).is(http.StatusSeeOther)
	page := alice.get(next).has("Goguma", "senpai", "Halloy", "WeeChat", "irssi", "gamja", "ircs://irc.example.org:6697")
	secret := regexp.MustCompile(`device-password">([^<]+)`).FindStringSubmatch(page.Body.String())[1]
	alice.get(next).is(http.StatusSeeOther)
	alice.get("/devices").has("phone", "only once").lacks(secret)
}

func TestHistoryPagesMeetWithoutGaps(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	s.say("alice", "net", 250, ":cy!c@h PRIVMSG #net :line %d.")
	alice := s.logIn("alice")
	shows := func(r response, first, last int) response {
		t.Helper()
		number := func(n int) string { return fmt.Sprintf(" %d.<", n) }
		return r.has(number(first), number(last)).lacks(number(first-1), number(last+1))
	}
	const buffer = "/history/read?network=net&buffer=%23net"
	latest := shows(alice.follow(alice.get("/history"), "<strong><bdi>#net"), 150, 249).lacks("Newer")
	middle := shows(alice.follow(latest, "Older"), 50, 149)
	shows(alice.follow(middle, "Newer"), 150, 249).lacks("Newer")
	shows(alice.follow(middle, "Older"), 0, 49).lacks("Older")
	shows(alice.get(buffer+"&date=2026-03-03"), 48, 147).has("Tuesday, 3 March 2026", "Older")
	shows(alice.get(buffer+"&date=2030-01-01"), 150, 249)
	alice.get(buffer+"&date=soon").blames("date", "2026-12-31")

	hits := shows(alice.get("/history/search?q=LINE"), 150, 249).has("<mark")
	shows(alice.follow(hits, "Older"), 50, 149)
	shows(alice.follow(alice.get("/history/search?q=120."), "00:00 in"), 95, 194).has(`id="chosen"`)
	alice.get("/history/search?q=line&buffer=nobody").blames("buffer", "no history")
}

func TestOtherPeoplesTextStaysText(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	s.say("alice", "net", 1, ":<i>!c@h PRIVMSG #net :<script>x</script> \x02\x0304bold\x0f \u202eflip \xff javascript://x https://a.example/\"onclick=x")
	alice := s.logIn("alice")
	for _, path := range []string{"/history/read?network=net&buffer=%23net", "/history/search?q=%3Cscript"} {
		alice.get(path).has(`<span class="b fg4">bold</span>`, `href="https://a.example/"`, "&lt;i&gt;").lacks("<script", "<i>", "\u202e", "\xff", "\x02", `href="javascript`, `"onclick`)
	}
}

func TestUsersAreListedAPageAtATime(t *testing.T) {
	s := newScene(t)
	for i := range listLength {
		s.check(s.b.Accounts.AddUser(fmt.Sprintf("user%02d", i), password, false))
	}
	s.addNetwork("user49", "net", admin.Values{})
	s.say("user49", "net", 1234, ":cy!c@h PRIVMSG #net :hi")
	must(s, admin.Compact{})
	root := s.logIn("root")
	root.follow(root.get("/users").has("user46").lacks("user47"), "Next").has("user47", " KiB", "Page 2 of 2").lacks("user46")
	root.get("/users?match=R4").has("user40").lacks("user39", "Next")
	root.post("/users/new", "name", "Bo", "password", "x").blames("name", "already exists")
	root.post("/users/new", "name", "dana").blames("password", "one line").has(`value="dana"`)
}

func TestRulesApplyToHistory(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	s.say("alice", "net", 1, ":cy!c@h PRIVMSG #net :said aloud")
	s.say("alice", "net", 1, ":troll!t@bridge PRIVMSG #net :said rudely")
	histories, err := s.b.Histories.Of("alice", "net")
	s.check(err)
	for nick, host := range map[string]string{"friend": "h", "troll": "bridge"} {
		histories[0].Append(&storage.Record{Time: storage.At(firstLine), Kind: storage.Chat, Line: ":" + nick + "!u@" + host + " PRIVMSG alice :hi"}, nick)
	}
	alice := s.logIn("alice")
	alice.post("/rules", "kind", "highlight", "text", "/(/").blames("text", "not valid RE2").has(`value="/(/"`)
	alice.post("/rules", "kind", "ignore", "text", "troll", "channel", "two words").blames("channel", "not the name of a channel")
	alice.post("/rules", "kind", "ignore", "text", "*!*@bridge").is(http.StatusSeeOther)
	for _, path := range []string{"/history/read?network=net&buffer=%23net", "/history/search?q=said"} {
		alice.get(path).has("aloud").lacks("rudely")
	}
	alice.get("/history").has("friend", "#net").lacks("troll")
	alice.post("/rules/remove?kind=ignore&text=*!*@bridge").is(http.StatusSeeOther)
	alice.get("/history").has("troll")
	alice.get("/history/search?q=said").has("rudely")
}

func TestWebhookSecretsAreNotShown(t *testing.T) {
	root := newScene(t).logIn("root")
	root.post("/push", "name", "hook", "url", "nowhere").blames("url", "https://HOST")
	root.post("/push", "name", "hook", "url", "https://127.0.0.1:1/topic", "bearer", "two words").blames("bearer", "one word")
	root.post("/push", "name", "hook", "url", "https://127.0.0.1:1/secret-topic", "bearer", "secret-token").is(http.StatusSeeOther)
	root.get("/push").has("127.0.0.1", "with a token").lacks("secret-")
}

func (b *browser) upload(path, token string, contents []byte) response {
	b.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	b.check(form.WriteField("token", token))
	file, err := form.CreateFormFile("file", "me.png")
	b.check(err)
	_, err = file.Write(contents)
	b.check(cmp.Or(err, form.Close()))
	r := httptest.NewRequest(http.MethodPost, origin+path, &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return b.send(r)
}

func TestOnlyAnUploadedAvatarIsLoaded(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	must(s, admin.EditProfile{Scope: admin.Scope{User: "alice"}, Edits: map[string]string{"avatar": "https://elsewhere.example/me.png"}})
	alice := s.logIn("alice")
	alice.get("/profile").has("elsewhere.example").lacks(`class="avatar"`)

	var picture bytes.Buffer
	s.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	token := formToken(alice.cookie.Value)
	alice.upload("/profile/avatar?network=net", "", picture.Bytes()).is(http.StatusForbidden)
	alice.upload("/profile/avatar?network=net", token, []byte("<svg/>")).blames("file", "")
	alice.upload("/profile/avatar?network=other", token, picture.Bytes()).has("no network")
	alice.get("/uploads").has("You have no uploads")
	alice.upload("/profile/avatar?network=net", token, picture.Bytes()).is(http.StatusSeeOther)
	alice.get("/profile").has(`class="avatar" src="/upload/`)

	alice.upload("/uploads", token, make([]byte, 2*maxForm)).is(http.StatusSeeOther)
	alice.get("/uploads").has("2.0 MiB")
}

func TestErrorKeepsTheSpellingOfAName(t *testing.T) {
	alice := newScene(t).logIn("alice")
	alice.get("/network/none").has("alice has no network")
	alice.get("/none").has("There is no such page.")
}

func TestPageBeyondTheLastShowsTheLast(t *testing.T) {
	s := newScene(t)
	s.addNetwork("alice", "net", admin.Values{})
	s.say("alice", "net", 1, ":cy!c@h PRIVMSG #net :hi")
	alice := s.logIn("alice")
	alice.post("/rules", "kind", "highlight", "text", "sesame").is(http.StatusSeeOther)
	alice.get("/history?page=9").has("#net").lacks("Page 9")
	alice.get("/rules?page=9").has("sesame").lacks("Page 9")
}
