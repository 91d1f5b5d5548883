package tests

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/sluice/internal/admin"
	"example.com/sluice/tests/rig"
)

// hostingScene has alice in the channel, and an administrator named root.
func hostingScene(t *testing.T, flags ...string) *scene {
	t.Helper()
	s := newScene(t, rig.NgIRCd)
	s.sluice.RunWithInput(password, "user", "add", "root", "--admin", "--password-stdin")
	s.sluice.Run("network", "add", "test", s.link.URL(), "--user", "alice", "--nick", "alice", "--join", channel, "--throttle", "none")
	s.bouncer = s.sluice.ServeWith(append(flags, "--listen", "http://127.0.0.1:0", "--dial-interval", "0")...)
	return s
}

func usageOf(t *testing.T, sluice *rig.Sluice, user string) (usage admin.Usage) {
	t.Helper()
	if err := json.Unmarshal([]byte(sluice.Run("user", "show", user, "--json")), &usage); err != nil {
		t.Fatal(err)
	}
	return usage
}

// knock logs in with a server password, and leaves the verdict for the test to read.
func knock(t *testing.T, bouncer *rig.Bouncer, name, secret string) *rig.Client {
	t.Helper()
	device := rig.Dial(t, bouncer.Addr, name)
	device.Introduce(rig.Login{Nick: "me", User: name, Pass: secret})
	return device
}

func addDevicePassword(sluice *rig.Sluice, user, name string) string {
	return regexp.MustCompile(`Password:\s+(\S+)`).FindStringSubmatch(sluice.Run("device", "add", name, "--user", user))[1]
}

func uploadStatus(t *testing.T, bouncer *rig.Bouncer, user string, size int) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+bouncer.AddrOf("http")+"/upload", strings.NewReader(strings.Repeat("x", size)))
	if err != nil {
		t.Fatal(err)
	}
	request.SetBasicAuth(user, password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func expectUpload(t *testing.T, bouncer *rig.Bouncer, user string, size, want int) {
	t.Helper()
	if got := uploadStatus(t, bouncer, user, size); got != want {
		t.Errorf("an upload of %d bytes by %s has status %d, want %d", size, user, got, want)
	}
}

func TestLimitsRefuseMoreAndTakeNothing(t *testing.T) {
	t.Parallel()
	s := hostingScene(t, "--user-networks", "1", "--upload-quota", "1KB")
	laptop, phone := s.joined(), s.attach("phone")
	addSecond := []string{"network", "add", "second", "irc://127.0.0.1:1", "--user", "alice", "--disabled"}
	expectRefusal(t, s.sluice.Try("", addSecond...), "limit on networks is 1")
	expectUpload(t, s.bouncer, "alice", 1500, http.StatusRequestEntityTooLarge)
	root := openBot(t, s.bouncer, "root")
	root.expect("user set alice --networks unlimited --uploads 2KB", "unlimited", "2.0 KiB")
	s.sluice.Run(addSecond...)
	expectUpload(t, s.bouncer, "alice", 1500, http.StatusCreated)

	s.sluice.Run("user", "set", "alice", "--networks", "default", "--devices", "1", "--uploads", "1")
	say(s.bob, laptop, channel, "still here")
	phone.Expect(rig.Is("PRIVMSG", channel, "still here"))
	if u := usageOf(t, s.sluice, "alice"); u.Networks != 2 || u.Devices != 2 || u.UploadBytes != 1500 || u.Limits.Networks != 1 || u.OwnLimits.Networks != 0 {
		t.Errorf("after lowering the limits: %+v", u)
	}
	knock(t, s.bouncer, "alice/second@phone", password).Expect(rig.Is("001"))
	knock(t, s.bouncer, "alice/test@tablet", password).Expect(rig.Is("ERROR").Containing("limit on devices"))
	knock(t, s.bouncer, "alice/test", password).Expect(rig.Is("ERROR").Containing("limit on devices"))
	expectMentions(t, s.bouncer.AwaitLog("refused a device"), "user=alice", "device=tablet")
	addDevicePassword(s.sluice, "alice", "phone")
	expectRefusal(t, s.sluice.Try("", "device", "add", "tablet", "--user", "alice"), "limit on devices with a password is 1")
	expectUpload(t, s.bouncer, "alice", 1, http.StatusRequestEntityTooLarge)

	// The defaults also hold while the bouncer does not run.
	s.bouncer.Stop()
	expectRefusal(t, s.sluice.Try("", "network", "add", "third", "irc://127.0.0.1:1", "--user", "alice"), "limit on networks is 1")
}

func TestBadHostingCommandsChangeNothing(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	sluice.RunWithInput(password, "user", "add", "root", "--admin", "--password-stdin")
	before := sluice.Run("user", "list", "--json")
	for command, want := range map[string]string{
		"user set alice":                             "nothing to change",
		"user set alice --networks 0":                "from 1 to 100",
		"user set alice --networks 101":              "from 1 to 100",
		"user set alice --devices -1":                "from 1 to 100",
		"user set alice --devices 2 --history lots":  "is a size",
		"user set alice --uploads 99EB":              "is a size",
		"user set nobody --devices 2":                "does not exist",
		"user disable nobody":                        "does not exist",
		"user enable nobody":                         "does not exist",
		"user rename nobody somebody":                "does not exist",
		"user rename alice ROOT":                     "already exists",
		"user rename alice alice":                    "already exists",
		"user rename alice ../up":                    "cannot be a user's name",
		"user broadcast":                             "missing TEXT",
		"user broadcast one\r\nQUIT":                 "one line",
		"user broadcast " + strings.Repeat("x", 301): "300 bytes",
		"serve --user-history 0":                     "user-history is a size",
		"serve --user-devices many":                  "user-devices is a number",
	} {
		expectRefusal(t, sluice.Try("", strings.Split(command, " ")...), want)
	}
	if after := sluice.Run("user", "list", "--json"); after != before {
		t.Errorf("the users were\n%s and are\n%s", before, after)
	}

	bouncer := sluice.Serve()
	alice, root := openBot(t, bouncer, "alice"), openBot(t, bouncer, "root")
	for _, command := range []string{"set alice --devices unlimited", "disable root", "enable alice", "rename alice queen", "broadcast hello", "show root"} {
		alice.expect("user "+command, "only an administrator")
	}
	alice.expect("user show", "networks", "unlimited (default)")
	sluice.Run("user", "role", "alice", "admin")
	sluice.Run("user", "disable", "alice")
	for _, command := range []string{"disable root", "remove root", "role root user"} {
		root.expect("user "+command, "no administrator")
	}
}

func TestDefaultLimitsAreReloaded(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	const settings = "[serve]\nlisten = ['irc://127.0.0.1:0']\n"
	config := writeConfig(t, settings+"user-devices = 2\n")
	bouncer := sluice.ServeFrom(config)
	writeFile(t, config, []byte(settings+"user-devices = 0\n"))
	bouncer.Reload()
	bouncer.AwaitLog("keeping the old settings")
	if got := usageOf(t, sluice, "alice").Limits; got.Devices != 2 {
		t.Errorf("after a bad reload: %+v", got)
	}
	writeFile(t, config, []byte(settings+"user-history = '1MiB'\n"))
	bouncer.Reload()
	bouncer.AwaitLog("reloaded the settings")
	if got := usageOf(t, sluice, "alice").Limits; got.Devices != -1 || got.History != 1<<20 {
		t.Errorf("after a reload: %+v", got)
	}
}

func TestAFullHistoryRelaysAndMarksTheGap(t *testing.T) {
	t.Parallel()
	s := hostingScene(t)
	laptop := s.joined()
	var lines strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&lines, "[10:%02d:%02d] <cy> %s\n", i/60, i%60, rand.Text())
	}
	importDay := func(day string) rig.Result {
		return s.sluice.Try("", "import", writeFile(t, filepath.Join(t.TempDir(), day+".log"), []byte(lines.String())),
			"--user", "alice", "--network", "test", "--buffer", "#old", "--tz", "UTC")
	}
	s.sluice.Run("user", "set", "alice", "--history", "50KB")
	expectMentions(t, importDay("2020-01-01").Stdout, "1000")
	s.sluice.Run("compact") // which takes a checkpoint
	s.sluice.Run("user", "set", "alice", "--history", fmt.Sprint(usageOf(t, s.sluice, "alice").HistoryBytes*109/100))
	laptop.Expect(rig.Is("NOTICE").From("BouncerServ").Containing("near its limit"))
	say(s.bob, laptop, channel, "kept before")
	expectMentions(t, importDay("2020-01-02").Stdout, "1000")
	expectMentions(t, importDay("2020-01-03").Stderr, "has reached its limit")
	full := rig.Is("NOTICE").From("BouncerServ").Containing("has reached its limit")
	expectMentions(t, laptop.Expect(full).Trailing(), "--keep", "sluice forget")

	say(s.bob, laptop, channel, "only live")
	say(laptop, s.bob, channel, "only live too")
	s.sluice.Run("notices", "dismiss", "all", "--user", "alice")
	s.bouncer.Stop()
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	s.bouncer = s.sluice.Serve()
	laptop = s.joined()
	say(s.bob, laptop, channel, "only live again")
	if notices := s.sluice.Run("notices", "--user", "alice"); strings.Contains(notices, "limit") {
		t.Errorf("the limit was told again: %s", notices)
	}

	s.sluice.Run("forget", "#old", "--user", "alice", "--yes")
	laptop.Expect(rig.Is("NOTICE").Containing("room again"))
	say(s.bob, laptop, channel, "kept after")
	history := s.sluice.Run("export", "--user", "alice", "--buffer", channel)
	expectMentions(t, history, "kept before", "not stored from here", "History lacks 2 messages above", "kept after")
	if strings.Contains(history, "only live") || strings.Contains(s.sluice.Run("export", "--user", "alice"), "2020-01-03") {
		t.Errorf("a full history stored more:\n%s", history)
	}
}

func TestADisabledUserStopsAndKeepsEverything(t *testing.T) {
	t.Parallel()
	s := hostingScene(t)
	laptop := s.joined()
	say(s.bob, laptop, channel, "before the ban")
	secret := addDevicePassword(s.sluice, "alice", "phone")
	s.sluice.RunWithInput("https://127.0.0.1:1/topic\n", "webhook", "add", "hook", "--user", "alice", "--url-stdin")
	openBot(t, s.bouncer, "root").expect("user disable alice", "Disabled")
	laptop.Expect(rig.Is("ERROR").Containing("disabled"))
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	expectMentions(t, s.bouncer.AwaitLog("device left"), "user=alice", "network=test", "device=laptop")

	s.bouncer.Stop()
	s.bouncer = s.sluice.ServeWith("--listen", "http://127.0.0.1:0")
	knock(t, s.bouncer, "alice", password).Expect(rig.Is("464").Containing("disabled"))
	knock(t, s.bouncer, "alice", secret).Expect(rig.Is("464").Containing("disabled"))
	knock(t, s.bouncer, "alice", "a guess").Expect(rig.Is("464").Containing("wrong user name or password"))
	expectUpload(t, s.bouncer, "alice", 1, http.StatusUnauthorized)
	expectRefusal(t, s.sluice.Try("", "network", "reconnect", "test", "--user", "alice"), "disabled")
	expectRefusal(t, s.sluice.Try("", "send", channel, "hi", "--user", "alice"), "disabled")
	expectMentions(t, s.sluice.Run("user", "list"), "disabled")
	expectMentions(t, s.sluice.Run("status", "--user", "alice"), "its user is disabled")
	expectMentions(t, s.sluice.Run("webhook", "list", "--user", "alice"), "hook")
	s.expectAbsent()

	s.sluice.Run("user", "enable", "alice")
	s.sluice.Run("user", "enable", "alice")
	s.expectChat()
	knock(t, s.bouncer, "alice", secret).Expect(rig.Is("001"))
	expectMentions(t, s.sluice.Run("search", "ban", "--user", "alice"), "before the ban")
}

func TestARenameCarriesEverything(t *testing.T) {
	t.Parallel()
	s := hostingScene(t)
	laptop := s.joined()
	say(s.bob, laptop, channel, "said to alice")
	secret := addDevicePassword(s.sluice, "alice", "phone")
	s.sluice.Run("network", "set", "test", "--capture", "--user", "alice")
	s.sluice.Run("highlight", "add", "gopher", "--user", "alice")
	s.sluice.RunWithInput("https://127.0.0.1:1/topic\n", "webhook", "add", "hook", "--user", "alice", "--url-stdin")
	s.sluice.Run("user", "set", "alice", "--devices", "7")
	expectUpload(t, s.bouncer, "alice", 100, http.StatusCreated)

	openBot(t, s.bouncer, "root").expect("user rename alice Ann", "Renamed alice to ann")
	laptop.Expect(rig.Is("ERROR").Containing("log in as ann"))
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	if u := usageOf(t, s.sluice, "ann"); u.Networks != 1 || u.UploadBytes != 100 || u.Limits.Devices != 7 || u.LastLogin.IsZero() {
		t.Errorf("ann has %+v", u)
	}
	knock(t, s.bouncer, "ann", password).Expect(rig.Is("001"))
	knock(t, s.bouncer, "ann", secret).Expect(rig.Is("001"))

	addUser(s.sluice, "alice")
	if u := usageOf(t, s.sluice, "alice"); u.Networks != 0 || u.UploadBytes != 0 || u.HistoryBytes != 0 || u.Limits.Devices != -1 || !u.LastLogin.IsZero() || !u.LastSeen.IsZero() {
		t.Errorf("the new alice has %+v", u)
	}
	knock(t, s.bouncer, "alice", secret).Expect(rig.Is("464"))
	s.bouncer.Stop()
	for command, text := range map[string]string{
		"search said": "said to alice", "highlight list": "gopher", "webhook list": "hook ", "device list": "laptop", "upload list": "100 B",
	} {
		expectMentions(t, s.sluice.Run(append(strings.Fields(command), "--user", "ann")...), text)
		if got := s.sluice.Try("", append(strings.Fields(command), "--user", "alice")...).Stdout; strings.Contains(got, text) && !strings.Contains(got, " no ") {
			t.Errorf("the new alice has inherited: %s", got)
		}
	}
	if folders, _ := os.ReadDir(filepath.Join(s.sluice.Data, "captures")); len(folders) != 1 || folders[0].Name() != "ann" {
		t.Errorf("the folders of captures are %v", folders)
	}
	s.sluice.Run("check")
}

func TestABroadcastReachesEachUserOnce(t *testing.T) {
	t.Parallel()
	s := hostingScene(t)
	s.sluice.Run("network", "add", "other", "irc://127.0.0.1:1", "--user", "alice", "--disabled")
	for _, user := range []string{"away", "bare"} {
		addUser(s.sluice, user)
	}
	for _, name := range []string{"one", "two"} {
		s.sluice.Run("network", "add", name, "irc://127.0.0.1:1", "--user", "away", "--disabled")
	}
	told := rig.Is("NOTICE").From("BouncerServ").Containing("down at ten --sharp")
	expectTold := func(login string, device botUser, want int) {
		t.Helper()
		device.ask("user show") // its answer follows any broadcast
		if got := len(device.Seen(told)); got != want {
			t.Errorf("%s was told %d times, want %d", login, got, want)
		}
	}
	first, second, root := openBot(t, s.bouncer, "alice/test"), openBot(t, s.bouncer, "alice/other"), openBot(t, s.bouncer, "root")
	root.expect("user broadcast down at ten --sharp", "Told 2 of 4 users")
	expectTold("root", root, 1)
	expectTold("alice/test", first, 1)
	expectTold("alice/other", second, 0)

	s.bouncer.Stop()
	s.bouncer = s.sluice.Serve()
	for _, login := range []string{"away/two", "bare"} {
		expectTold(login, openBot(t, s.bouncer, login), 1)
	}
	for _, login := range []string{"away/one", "bare", "root"} {
		expectTold(login, openBot(t, s.bouncer, login), 0)
	}
}

func TestTheLogNamesOnlyKnownUsersAndDevices(t *testing.T) {
	t.Parallel()
	s := hostingScene(t)
	s.joined()
	for _, login := range [][2]string{{"hunter2", "alice"}, {"alice@hunter2", "wrong"}, {"me", "hunter2:alice"}, {"me", "alice/test@laptop:hunter2"}} {
		knock(t, s.bouncer, login[0], login[1]).Expect(rig.Is("464"))
	}
	expectUpload(t, s.bouncer, "hunter2", 1, http.StatusUnauthorized)
	s.bouncer.AwaitLog("for=upload")
	s.bouncer.AwaitLog("user=alice device=laptop err=")
	if log := strings.Join(s.bouncer.Log(), "\n"); strings.Contains(log, "hunter2") || strings.Count(log, "login failed") != 5 {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestHostingOnThePages(t *testing.T) {
	t.Parallel()
	w := tour{Browser: rig.StartBrowser(t), t: t}
	s := hostingScene(t, "--user-history", "1GiB")
	laptop := s.joined()
	w.site = "http://" + s.bouncer.AddrOf("http")
	w.open("/")
	w.logIn("alice", password)
	s.sluice.Run("user", "disable", "alice")
	laptop.AwaitHangup()
	w.open("/")
	w.logIn("alice", password)
	w.Expect("This user is disabled")
	expectMentions(t, s.bouncer.AwaitLog("for=pages"), "user=alice")

	w.logIn("root", password)
	w.Press("Users")
	w.Fill("Broadcast", strings.Repeat("long ", 70))
	w.Press("Send the broadcast")
	w.Expect("may have 300 bytes")
	w.Fill("Broadcast", "Down at <b>ten</b>")
	w.Press("Send the broadcast")
	w.inspect("broadcast", "Sent the broadcast to 2 users", "Down at <b>ten</b>", "alice disabled")
	w.Press("Dismiss")
	if bot := openBot(t, s.bouncer, "root"); bot.ask("user show") != "" && len(bot.Seen(rig.Is("NOTICE").Containing("Down at"))) > 0 {
		t.Error("a broadcast that was dismissed was told again")
	}
	w.open("/user/alice")
	w.Press("Enable the user")
	w.Fill("Networks", "3")
	w.Fill("Uploads", "plenty")
	w.Press("Save the limits")
	w.inspect("limits", "is a size such as", "of 1.0 GiB")
	w.Fill("Uploads", "5 MiB")
	w.Press("Save the limits")
	w.Expect("Uses 1 of 3", "of 5.0 MiB")
	w.Fill("New name", "root")
	w.Press("Rename the user")
	w.Expect("already exists")
	w.Fill("New name", "ann")
	w.Press("Rename the user")
	w.Press("Disable the user")
	w.Press("Disable the user")
	w.inspect("disabled", "Disabled the user ann")
	if status := w.open("/user/root/disable"); status != http.StatusForbidden {
		t.Errorf("disabling oneself has status %d", status)
	}
}

func TestReloadRefusesWhatAStartWould(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	settings := "[serve]\nlisten = ['irc://127.0.0.1:0']\nbackup-dir = '" + t.TempDir() + "'\n"
	config := writeConfig(t, settings+"backup-keep = 2\n")
	bouncer := sluice.ServeFrom(config)
	for line, want := range map[string]string{"backup-keep = 0": "backups to keep is 1 or more", "log-format = 'xml'": "the log format is text or json"} {
		writeFile(t, config, []byte(settings+line))
		bouncer.Reload()
		bouncer.AwaitLog(want)
	}
}
