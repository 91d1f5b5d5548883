package tests

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/sluice/internal/simulator"
	"example.com/sluice/tests/rig"
)

// A tour is a browser on the pages of a bouncer.
type tour struct {
	*rig.Browser
	t    *testing.T
	site string
}

func (w tour) open(path string) int {
	w.t.Helper()
	return w.Load(chromedp.Navigate(w.site + path))
}

func (w tour) logIn(user, password string) {
	w.t.Helper()
	w.Fill("User name", user)
	w.Fill("Password", password)
	w.Press("Log in")
}

// pageFaults lists what would hinder someone with a screen reader or a narrow screen.
const pageFaults = `[
	document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
	document.styleSheets.length != 1 && "it has no style sheet",
	document.querySelectorAll("h1").length != 1 && "it needs one h1",
	...[...document.querySelectorAll("input:not([type=hidden], [hidden]), select, textarea")].map(e => !e.labels.length && e.name + " has no label"),
	...[...document.querySelectorAll("[id]")].map(e => document.getElementById(e.id) != e && e.id + " is there twice"),
	...[...document.querySelectorAll("[aria-describedby]")].flatMap(e => e.getAttribute("aria-describedby").trim().split(" ")).map(id => !document.getElementById(id) && id + " is missing"),
	...[...document.images].map(e => !(e.naturalWidth && e.hasAttribute("alt")) && e.src + " did not load, or has no alt"),
].filter(Boolean)`

// inspect checks the page at a phone's size and a desktop's. If SLUICE_SCREENSHOTS names a folder, it saves pictures there.
func (w tour) inspect(name string, texts ...string) {
	w.t.Helper()
	w.Expect(texts...)
	for _, width := range []int64{360, 1200} {
		w.Do(chromedp.EmulateViewport(width, 720))
		if faults := rig.InBrowser(w.Browser, chromedp.Evaluate[[]string](pageFaults)); len(faults) > 0 {
			w.t.Errorf("%s, %d pixels wide: %q", name, width, faults)
		}
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			for _, scheme := range []string{"dark", "light"} {
				w.SetColorScheme(scheme)
				writeFile(w.t, filepath.Join(dir, fmt.Sprintf("%d-%s-%s.png", width, scheme, name)), rig.InBrowser(w.Browser, chromedp.FullScreenshot(100)))
			}
		}
	}
}

func writeFile(t *testing.T, path string, contents []byte) string {
	t.Helper()
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPagesAsAUser(t *testing.T) {
	t.Parallel()
	w := tour{Browser: rig.StartBrowser(t), t: t}
	s := newScene(t, rig.InspIRCd)
	s.sluice.Run("network", "add", "test", s.link.URL(), "--nick", "alice")
	bouncer := s.sluice.ServeWith("--listen", "irc://127.0.0.1:0", "--listen", "http://127.0.0.1:0")
	w.site = "http://" + bouncer.AddrOf("http")

	w.open("/channels")
	w.logIn("alice", "a guess")
	w.inspect("login", "Wrong user name or password")
	w.logIn("alice", password)
	w.Fill("Channel", channel)
	w.Press("Join")
	w.Await("2 members")
	w.inspect("channels")
	for _, text := range []string{
		"alice: the \x02release\x02 is \x0303ready\x03, see https://example.org/notes", "\x01ACTION waves\x01",
		"<script>alert(1)</script> " + strings.Repeat("long", 40), "that was the last release of the year",
	} {
		s.bob.Send("PRIVMSG %s :%s", channel, text)
	}
	w.Press(channel)
	w.Await("of the year")
	w.Fill("Search here", "release")
	w.Press("Search")
	w.inspect("search", "the release is ready")
	w.Load(chromedp.Click(chromedp.CSS(".hits .when")))
	w.inspect("buffer", "<script>alert(1)</script>", "alice joined")
	w.Press("History")
	w.inspect("buffers", channel)
	w.Press("Notices")
	w.Await("release")
	w.inspect("notices")
	w.Press("Dismiss all")
	w.Press("Dismiss all")
	w.Expect("Nothing needs your attention")

	w.tourNetworks()
	w.tourRules()
	w.Press("Profile")
	w.Expect("no profiles on it")
	w.tourUploads()

	w.Press("Devices")
	w.Fill("Name", "phone")
	w.Press("Add the device")
	w.inspect("device", "Goguma")
	secret := rig.InBrowser(w.Browser, chromedp.Text(chromedp.ID("device-password")))
	phone := rig.Dial(t, bouncer.AddrOf("irc"), "phone")
	phone.Register(rig.Login{Nick: "alice", Account: "alice", Password: secret})
	w.Load(chromedp.Reload())
	w.inspect("devices", "only once", "phone connected", "from 127.0.0.1")
	w.Press("Remove")
	w.inspect("confirm", "Remove phone?")
	w.Press("Remove the device")
	phone.AwaitHangup()

	if status := w.open("/users"); status != http.StatusForbidden {
		t.Errorf("the list of users has status %d", status)
	}
	w.inspect("error")
	w.Press("Password")
	w.inspect("password")
	w.Fill("Present password", password)
	w.Fill("New password", "another")
	w.Fill("New password again", "another")
	w.Press("Change the password")
	w.Press("Log out")
	w.logIn("alice", "another")
	w.Expect("test connected")
}

func (w tour) tourNetworks() {
	w.Press("Networks")
	w.Press("Add a network")
	w.inspect("presets")
	w.Press("Libera")
	w.Fill("Server", "127.0.0.1:1")
	w.Fill("Nick", "no!good")
	w.Do(chromedp.Click(chromedp.ID("disabled")))
	w.Press("Add the network")
	w.inspect("newnetwork", "cannot be a nick")
	w.Fill("Nick", "al")
	w.Press("Add the network")
	w.inspect("networks", "libera disabled", "ircs://127.0.0.1:1")
	w.Press("libera")
	w.Press("Save the settings")
	w.Expect("Nothing was changed")
	w.Fill("Real name", "Alice Lind")
	w.Press("Save the settings")
	w.inspect("network", "Saved the settings")
	w.Press("Remove the network")
	w.Press("Remove the network")
	w.Expect("Removed the network libera")
}

func (w tour) tourRules() {
	w.Press("Rules")
	w.Fill("What to match", "release")
	w.Press("Add the rule")
	w.inspect("rules", "release highlight")
	w.Press("Remove")
	w.Press("Remove the rule")
	w.Expect("You have no rules")
	w.Press("What notifies")
	w.Fill("Channel or person", channel)
	w.Press("Save")
	w.inspect("levels", "Notifies for all")
	w.Press("Push")
	w.Fill("Name", "ntfy")
	w.Fill("URL", "https://127.0.0.1:1/topic")
	w.Press("Add the webhook")
	w.inspect("push", "only an administrator")
}

func (w tour) choosePicture() {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		w.t.Fatal(err)
	}
	w.Do(chromedp.SetUploadFiles(chromedp.ID("file"), []string{writeFile(w.t, filepath.Join(w.t.TempDir(), "me.png"), picture.Bytes())}))
}

func (w tour) tourProfile() {
	w.Press("Profile")
	w.Fill("Display name", "Alice Lind")
	w.Press("Save")
	w.choosePicture()
	w.Press("Use this picture")
	w.inspect("profile", "Saved your avatar", "Remove…")
}

func (w tour) tourUploads() {
	w.Press("Uploads")
	w.choosePicture()
	w.Press("Share")
	w.inspect("uploads", "me.png")
	w.Press("Delete")
	w.Press("Delete the file")
	w.Expect("You have no uploads")
}

func TestPagesAsAnAdministratorInTheDemo(t *testing.T) {
	t.Parallel()
	w := tour{Browser: rig.StartBrowser(t), t: t}
	sluice := rig.NewSluice(t)
	sluice.Env = []string{"DISPLAY=", "WAYLAND_DISPLAY=", "SSH_CONNECTION=test"} // so that it opens no browser
	demo := sluice.Terminal(120, 10, "demo", "--web")
	login := regexp.MustCompile(`at (\S+)\s+Log in as (\S+) with the password (\S+)`).FindStringSubmatch(demo.Shows("Ctrl+C"))
	w.site = login[1]
	w.open("/")
	w.logIn(login[2], login[3])
	w.Await("simulated connected")
	w.Press("Channels")
	w.Press(simulator.Channel)
	rig.AwaitText(t, "true", func() string {
		w.Load(chromedp.Reload())
		return fmt.Sprint(rig.InBrowser(w.Browser, chromedp.Evaluate[bool](`!!document.querySelector(".name + .nick")`)))
	})
	w.tourProfile()

	endpoint := httptest.NewTLSServer(http.NotFoundHandler())
	defer endpoint.Close()
	w.Press("Push")
	w.Fill("Name", "phone")
	w.Fill("URL", endpoint.URL+"/topic")
	w.Press("Add the webhook")
	w.Press("Send a test")
	w.inspect("webhooks", "Cannot push to", "certificate")
	w.Press("Remove")
	w.Press("Remove the webhook")
	w.Expect("Removed the webhook phone")

	w.Press("Users")
	w.Press("Add a user")
	rig.InBrowser(w.Browser, chromedp.Evaluate[bool](`document.querySelector(".narrow-menu").open = true`))
	w.inspect("newuser")
	w.Fill("User name", "dana")
	w.Fill("Password", password)
	w.Press("Add the user")
	w.Fill("New password", "another")
	w.Press("Set the password")
	w.Press("Make an administrator")
	w.inspect("user", "Make an ordinary user")
	w.Press("Users")
	w.inspect("users", "dana administrator", "1 of 1 up")
	w.Press("dana")
	w.Press("Remove the user")
	w.Press("Cancel")
	w.Press("Remove the user")
	w.Press("Remove the user")
	w.Expect("Removed the user dana")
}

// The client is on the same site as the pages, so the browser sends their cookie with its requests.
func TestWebClientCannotActWithAPagesLogin(t *testing.T) {
	t.Parallel()
	w := tour{Browser: rig.StartBrowser(t), t: t}
	client := filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "index.html"), []byte("<!DOCTYPE html><body>the client")))
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	w.site = "http://" + sluice.ServeWith("--listen", "http://127.0.0.1:0", "--web-client", client).AddrOf("http")
	w.open("/devices")
	w.logIn("alice", password)
	token := rig.InBrowser(w.Browser, chromedp.Value(chromedp.CSS("main [name=token]")))
	w.Press("Chat in the browser")

	read := fmt.Sprintf(`fetch(%q, {credentials: "include"}).then(r => r.text(), () => "").then(text => text + document.cookie)`, w.site+"/devices")
	if got := rig.InBrowser(w.Browser, chromedp.Evaluate[string](read, chromedp.EvalAwaitPromise)); got != "" {
		t.Errorf("the client read %q", got)
	}
	// It has no way to learn the token, and is refused even with it.
	form := fmt.Sprintf(`<form method=post action=%s/devices><input name=token value=%s><input name=name value=forged><button>Send</button></form>`, w.site, token)
	rig.InBrowser(w.Browser, chromedp.Evaluate[string](fmt.Sprintf("document.body.innerHTML = %q", form)))
	w.Press("Send")
	w.Expect("came from another site", "Log out")
	if devices := sluice.Run("device", "list"); strings.Contains(devices, "forged") {
		t.Errorf("the client added a device:\n%s", devices)
	}
}
