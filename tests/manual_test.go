package tests

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"example.com/sluice/tests/rig"
)

// The tests in this file read their commands from docs/tasks.md, and change only hosts, ports and paths.

// The tests use the page's placeholders as they stand.
const (
	manualPassword         = "PASSWORD"
	manualNickServPassword = "NICKSERV-PASSWORD"
)

var (
	fencedBlock  = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$")
	networkURL   = regexp.MustCompile(`\b(?:ircs?|wss?)://[^\s'"]*`)
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A manualTask follows one section of docs/tasks.md, a fenced block at a time, in a scene.
type manualTask struct {
	*scene
	t      *testing.T
	home   string   // stands for ~
	blocks []string // those that the test has not taken yet
}

// newManualTask fails the test at its end if the section has a block that the test did not take.
func newManualTask(t *testing.T, s *scene, title string) *manualTask {
	t.Helper()
	_, section, found := strings.Cut(readText(t, "../docs/tasks.md"), "\n## "+title+"\n")
	if !found {
		t.Fatalf("the page has no section %q", title)
	}
	section, _, _ = strings.Cut(section, "\n## ")
	m := &manualTask{scene: s, t: t, home: t.TempDir()}
	for _, match := range fencedBlock.FindAllStringSubmatch(section, -1) {
		m.blocks = append(m.blocks, match[1])
	}
	t.Cleanup(func() {
		if len(m.blocks) > 0 && !t.Failed() && !t.Skipped() {
			t.Errorf("no test runs these blocks of %q: %q", title, m.blocks)
		}
	})
	return m
}

// next returns the lines of the next block, with every address moved to loopback.
func (m *manualTask) next() []string {
	m.t.Helper()
	if len(m.blocks) == 0 {
		m.t.Fatal("the section has too few blocks")
	}
	block := strings.NewReplacer(
		"\\\n", "",
		"~/", m.home+"/",
		"/home/alice/", m.home+"/",
		"DNS:bouncer.example.org", "IP:127.0.0.1",
		"bouncer.example.org", "127.0.0.1",
	).Replace(m.blocks[0])
	m.blocks = m.blocks[1:]
	block = networkURL.ReplaceAllStringFunc(block, func(url string) string {
		scheme, address, _ := strings.Cut(url, "://")
		if strings.HasPrefix(address, ":") || strings.HasPrefix(address, "127.0.0.1:") {
			return scheme + "://127.0.0.1:0" // a listener
		}
		return m.link.URL()
	})
	return strings.Split(strings.TrimSpace(block), "\n")
}

func (m *manualTask) words(line string) []string {
	m.t.Helper()
	words, err := shellquote.Split(line)
	if err != nil || len(words) < 2 {
		m.t.Fatalf("%q is not a command: %v", line, err)
	}
	return words
}

// run runs shell commands and returns their output. It leaves "sluice serve" running as m.bouncer.
func (m *manualTask) run(lines ...string) string {
	m.t.Helper()
	var out strings.Builder
	for _, line := range lines {
		words := m.words(line)
		switch program, args := words[0], words[1:]; {
		case program == "openssl":
			printed, err := exec.CommandContext(m.t.Context(), "openssl", args...).CombinedOutput()
			if err != nil {
				m.t.Fatalf("%s: %v\n%s", line, err, printed)
			}
			out.Write(printed)
		case program != "sluice":
			m.t.Fatalf("cannot run %q", line)
		case slices.Contains(args, "serve"):
			m.bouncer = m.sluice.ServeWith(slices.DeleteFunc(args, func(arg string) bool { return arg == "serve" })...)
		default:
			out.WriteString(m.sluice.Run(args...))
		}
	}
	return out.String()
}

// runAsking runs a sluice command on a terminal, and gives the same answer to each prompt.
func (m *manualTask) runAsking(line, answer string, prompts ...string) {
	m.t.Helper()
	terminal := m.sluice.Terminal(120, 20, m.words(line)[1:]...)
	for _, prompt := range prompts {
		terminal.Shows(prompt)
		terminal.Enter(answer)
	}
	terminal.Shows("exit code 0")
}

// msg sends what an IRC client would for a line that starts with /msg.
func (m *manualTask) msg(client *rig.Client, line string) {
	m.t.Helper()
	parts := strings.SplitN(line, " ", 3)
	if len(parts) < 3 || parts[0] != "/msg" {
		m.t.Fatalf("cannot send %q", line)
	}
	client.Send("PRIVMSG %s :%s", parts[1], parts[2])
}

func serveConfigPath(s *scene) string { return s.sluice.Data + ".toml" }

func writeServeConfig(t *testing.T, s *scene, lines ...string) {
	t.Helper()
	if err := os.WriteFile(serveConfigPath(s), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
}

// liberaScene is where docs/getting-started.md leaves off: alice is in the channel on a network named libera.
func liberaScene(t *testing.T, software rig.Software) *scene {
	t.Helper()
	s := &scene{tb: t, server: software.Start(t), sluice: rig.NewSluice(t)}
	s.link = rig.NewProxy(t, s.server.Addr)
	s.bob = s.server.Connect(t, "bob")
	s.bob.Join(channel)
	s.sluice.RunWithInput(manualPassword+"\n", "user", "add", "alice", "--admin", "--password-stdin")
	s.sluice.Run("network", "add", "libera", "ircs://"+s.server.TLSAddr, "--tls-ca", s.server.CAFile, "--join", channel)
	writeServeConfig(t, s, "[serve]", `listen = ["irc://127.0.0.1:0"]`, `dial-interval = "0"`)
	s.bouncer = s.sluice.ServeFrom(serveConfigPath(s))
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	return s
}

// logIn connects a device, and waits until it is in a channel.
func (m *manualTask) logIn(account, joined string, caps ...string) *rig.Client {
	m.t.Helper()
	device := rig.Dial(m.t, m.bouncer.Addr, account)
	device.Register(rig.Login{Nick: "device", Account: account, Password: manualPassword, Caps: caps})
	device.Expect(rig.EndOfNames(joined))
	return device
}

// expectLogin waits for alice to reconnect, and checks that the server knows her account.
func (m *manualTask) expectLogin() {
	m.t.Helper()
	m.bob.Expect(rig.Is("QUIT").From("alice"))
	m.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	m.bob.Send("WHOIS alice")
	if got := m.bob.Expect(rig.Is("330").Or(rig.Is("318"))); got.Command != "330" || got.Param(2) != "alice" {
		m.t.Fatalf("alice is not logged in: %v", got)
	}
}

func TestManualRegisterANick(t *testing.T) {
	t.Parallel()
	m := newManualTask(t, liberaScene(t, rig.InspIRCd.With(rig.Atheme)), "Register a nick")
	laptop := m.logIn("alice/libera@laptop", channel)
	m.msg(laptop, m.next()[0])
	laptop.Expect(rig.Is("NOTICE").From("NickServ").Containing("is now registered"))
	m.runAsking(m.next()[0], manualNickServPassword, "SASL password")
	m.expectLogin()
	if history := m.sluice.Run("export"); strings.Contains(history, manualNickServPassword) || !strings.Contains(history, "REGISTER ***") {
		t.Errorf("the password is not masked in:\n%s", history)
	}

	printed := m.run(m.next()...)
	m.expectLogin()
	m.msg(laptop, m.next()[0])
	added := laptop.Expect(rig.Is("NOTICE").From("NickServ").Containing("Added fingerprint"))
	if fingerprint := strings.Split(added.Trailing(), "\x02")[1]; !strings.Contains(printed, fingerprint) {
		t.Errorf("NickServ added %s, which is not in:\n%s", fingerprint, printed)
	}
	m.run(m.next()...)
	m.expectLogin()

	// With a wrong password, only the certificate can log in.
	m.sluice.RunWithInput("wrong\n", "network", "set", "libera", "--sasl-password-stdin")
	m.expectLogin()
}

// getCertificate follows that section, and returns it with the command that makes the certificate.
func getCertificate(t *testing.T, s *scene) (m *manualTask, create []string, fingerprint string) {
	t.Helper()
	if _, err := exec.LookPath("openssl"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	m = newManualTask(t, s, "Get a certificate")
	create = m.next()
	m.run(create...)
	writeServeConfig(t, s, m.next()...)
	m.run(m.next()...)
	m.sluice.Processes() // so that a failed test kills the new process too
	_, fingerprint, _ = strings.Cut(strings.TrimSpace(m.run(m.next()...)), "=")
	return m, create, fingerprint
}

// certificate returns the one that is in the section's files now.
func (m *manualTask) certificate() rig.Identity {
	m.t.Helper()
	pair := readText(m.t, filepath.Join(m.home, "sluice.crt")) + readText(m.t, filepath.Join(m.home, "sluice.key"))
	file := filepath.Join(m.t.TempDir(), "pair.pem")
	if err := os.WriteFile(file, []byte(pair), 0o600); err != nil {
		m.t.Fatal(err)
	}
	block, _ := pem.Decode([]byte(pair))
	return rig.Identity{File: file, Fingerprint: fmt.Sprintf("%x", sha256.Sum256(block.Bytes))}
}

func TestManualGetACertificate(t *testing.T) {
	t.Parallel()
	m, create, fingerprint := getCertificate(t, liberaScene(t, rig.InspIRCd))
	m.expectUnnoticed(m.logIn("alice/libera@laptop", channel))
	addr, first := m.bouncer.AddrOf("ircs"), m.certificate()
	login := rig.Login{Nick: "alice", Account: "alice/libera", Password: manualPassword}
	rig.DialTLS(t, addr, "first", first, rig.Identity{}).Register(login)

	tui := m.sluice.Terminal(100, 30, "tui", "ircs://"+addr, "--user", "alice", "--tls-pin", fingerprint)
	tui.Shows("password")
	tui.Enter(manualPassword)
	tui.Shows(channel)
	tui.Quit()

	m.run(create...)
	renewed := m.certificate()
	if renewed.Fingerprint == first.Fingerprint {
		t.Fatal("the certificate was not replaced")
	}
	rig.DialTLS(t, addr, "renewed", renewed, rig.Identity{}).Register(login)
}

func TestManualAddAPhone(t *testing.T) {
	t.Parallel()
	listener, _, _ := getCertificate(t, liberaScene(t, rig.InspIRCd))
	m := newManualTask(t, listener.scene, "Add a phone")
	form := map[string]string{}
	for _, line := range m.next() {
		name, value, _ := strings.Cut(line, ":")
		form[name] = strings.TrimSpace(value)
	}
	if form["Host"] != "127.0.0.1" || form["Port"] != "6697" || form["TLS"] != "on" {
		t.Fatalf("%v does not describe the TLS listener", form)
	}
	_, port, _ := net.SplitHostPort(m.bouncer.AddrOf("ircs"))
	connect := func(login rig.Login) *rig.Client {
		phone := rig.DialTLS(t, net.JoinHostPort(form["Host"], port), "phone", listener.certificate(), rig.Identity{})
		phone.Register(login)
		return phone
	}

	laptop := m.logIn("alice/libera@laptop", channel)
	say(m.bob, laptop, channel, "before the phone")
	phone := connect(rig.Login{Nick: "alice", Account: form["Username"], Password: form["Password"]})
	phone.Expect(rig.Played(channel, "before the phone"))
	if status := m.run(m.next()...); !strings.Contains(status, "phone") {
		t.Errorf("the phone is not in:\n%s", status)
	}
	leave(phone)

	say(m.bob, laptop, channel, missedText)
	phone = connect(rig.Login{Nick: "alice", User: form["Username"], Pass: form["Password"]})
	say(m.bob, phone, channel, "welcome back")
	if got := textsOf(phone.Seen(rig.Is("PRIVMSG"))); len(got) != 2 || len(phone.Seen(rig.Played(channel, missedText))) != 1 {
		t.Errorf("the phone got %q, want what it missed and then the live message", got)
	}
}

func TestManualHostFriends(t *testing.T) {
	t.Parallel()
	m := newManualTask(t, liberaScene(t, rig.InspIRCd), "Host friends")
	say(m.bob, m.logIn("alice/libera@laptop", channel), channel, "for alice only")
	m.bob.Join("#debian")
	setUp := m.next()
	m.runAsking(setUp[0], manualPassword, "password", "again")
	m.run(setUp[1:]...)
	m.bob.Expect(rig.Is("JOIN", "#debian").From("dana"))
	dana := m.logIn("dana/oftc@laptop", "#debian", "batch", "server-time", "message-tags", "soju.im/search")
	say(m.bob, dana, "#debian", "for dana only")

	if got := textsOf(page(dana, "SEARCH text=only")); !slices.Equal(got, []string{"for dana only"}) {
		t.Errorf("dana's search found %q", got)
	}
	fromBot := rig.Is("PRIVMSG").Or(rig.Is("NOTICE")).From("BouncerServ")
	m.msg(dana, "/msg BouncerServ network list --user alice")
	dana.Expect(fromBot.Containing("only an administrator"))

	for _, line := range m.next() {
		m.msg(dana, line)
	}
	dana.AwaitHangup()
	answers := strings.Join(textsOf(dana.Seen(fromBot)), "\n")
	if !regexp.MustCompile(`(?m)^dana +oftc .*\ndana +undernet `).MatchString(answers) || strings.Contains(answers, "libera") {
		t.Errorf("want dana's two networks and none of alice's in:\n%s", answers)
	}
	if admits(t, m.bouncer, "dana/oftc", manualPassword) || !admits(t, m.bouncer, "dana/oftc", "NEW-PASSWORD") {
		t.Error("the password did not change")
	}
	// The network that dana added is on loopback here, so it must be refused.
	rig.AwaitText(t, "private", func() string { return m.sluice.Run("notices", "--user", "dana", "--network", "undernet") })

	m.run(m.next()...)
	m.bob.Expect(rig.Is("QUIT").From("dana"))
	if admits(t, m.bouncer, "dana/oftc", "NEW-PASSWORD") {
		t.Error("dana can still log in")
	}
}

func TestManualBackUpAndRestore(t *testing.T) {
	t.Parallel()
	m := newManualTask(t, liberaScene(t, rig.InspIRCd), "Back up and restore")
	laptop := m.logIn("alice/libera@laptop", channel)
	say(m.bob, laptop, channel, "a question")
	say(laptop, m.bob, channel, "an answer")
	say(m.bob, laptop, "alice", "in private")
	say(m.bob, laptop, channel, "the last word")
	before := m.sluice.Run("export", "--json")
	m.run(m.next()...)
	say(m.bob, laptop, channel, "after the backup")
	m.bouncer.Stop()

	m.run(m.next()...)
	m.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	expectLines(t, m.sluice.Run("--data", filepath.Join(m.home, "sluice-restored"), "export", "--json"), before)
	laptop = m.logIn("alice/libera@laptop", channel, chathistoryCaps...)
	got := textsOf(page(laptop, "CHATHISTORY LATEST %s * 100", channel))
	if want := []string{"a question", "an answer", "the last word"}; !slices.Equal(got, want) {
		t.Errorf("history is %q, want %q", got, want)
	}
}

// expectLines checks that got has every line of want.
func expectLines(t *testing.T, got, want string) {
	t.Helper()
	if want == "" {
		t.Fatal("there are no lines to look for")
	}
	for line := range strings.Lines(want) {
		if !strings.Contains(got, line) {
			t.Fatalf("missing: %s", line)
		}
	}
}

// The data folder is one that the first release wrote. Today's binary also plays the old version's part.
func TestManualUpgrade(t *testing.T) {
	t.Parallel()
	s := &scene{tb: t, server: rig.InspIRCd.Start(t), sluice: rig.NewSluice(t)}
	if err := os.CopyFS(s.sluice.Data, os.DirFS("testdata/format1/data")); err != nil {
		t.Fatal(err)
	}
	history := readText(t, "testdata/format1/export.txt")
	m := newManualTask(t, s, "Upgrade")
	m.bob = m.server.Connect(t, "bob")
	m.bob.Join(channel)
	m.sluice.Run("network", "set", "test", "--user", "alice", "--url", "ircs://"+m.server.TLSAddr, "--tls-ca", m.server.CAFile)
	m.bouncer = m.sluice.Serve()
	say(m.bob, m.joined(), channel, "before the backup")
	m.run(m.next()...)

	out := m.run(m.next()...)
	processes := m.sluice.Processes()
	expectMentions(t, out, "1 connection stayed up", fmt.Sprintf("(process %d) serves", processes[0]),
		fmt.Sprintf("connected, through process %d", m.bouncer.PID()))
	tablet := m.attach("tablet")
	tablet.Expect(rig.Played(channel, "alice: this is only in the journal"))
	m.expectUnnoticed(tablet)
	expectLines(t, m.sluice.Run("export", "--json", "--user", "alice"), history)
	m.bouncer.Stop()
	m.sluice.AwaitExit(processes...)

	m.run(m.next()...)
	m.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	restored := m.sluice.Run("--data", filepath.Join(m.home, "sluice-old"), "export", "--json", "--user", "alice")
	expectLines(t, restored, history)
	if !strings.Contains(restored, "before the backup") || strings.Contains(restored, "still here") {
		t.Errorf("want the history up to the backup, and no more, in:\n%s", restored)
	}
}

func TestManualLinksResolve(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	if len(pages) == 0 || len(top) == 0 {
		t.Fatal("there are no pages")
	}
	prose := func(path string) string { return fencedBlock.ReplaceAllString(readText(t, path), "") }
	for _, from := range slices.Concat(top, pages) {
		for _, link := range markdownLink.FindAllStringSubmatch(prose(from), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := from
			if file != "" {
				target = filepath.Join(filepath.Dir(from), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", from, err)
			} else if hasAnchor && !slices.Contains(anchorsOf(prose(target)), anchor) {
				t.Errorf("%s: no heading for %s", from, link[1])
			}
		}
	}
}

// anchorsOf returns the anchors that GitHub makes of a page's headings.
func anchorsOf(text string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}
