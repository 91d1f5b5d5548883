package tests

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

var uploadLink = regexp.MustCompile(`http://127\.0\.0\.1:\d+/upload/[a-z2-7]{26}\.\w{3}`)

// uploadScene has alice in the channel, through a bouncer that takes uploads. photo has a location.
func uploadScene(t *testing.T, flags ...string) (s *scene, photo string) {
	t.Helper()
	s = newScene(t, rig.Ergo)
	s.sluice.Run("network", "add", "test", s.link.URL(), "--nick", "alice", "--join", channel)
	s.bouncer = s.sluice.ServeWith(append(flags, "--listen", "http://127.0.0.1:0")...)
	s.bob.Await(rig.Is("JOIN").From("alice"))
	photo = filepath.Join(t.TempDir(), "my photo.jpg")
	if err := os.WriteFile(photo, []byte(readText(t, "../internal/upload/geotag/testdata/located.jpg")), 0o600); err != nil {
		t.Fatal(err)
	}
	return s, photo
}

func expectCleanPhoto(t *testing.T, text string) {
	t.Helper()
	link := uploadLink.FindString(text)
	if link == "" {
		t.Fatalf("there is no link in %q", text)
	}
	if status, body := get(t, link); status != http.StatusOK || !strings.HasPrefix(body, "\xff\xd8") || strings.Contains(body, "Secretville") {
		t.Errorf("%s: status %d, %q", link, status, body)
	}
}

func TestSenpaiUploadsAFile(t *testing.T) {
	t.Parallel()
	s, photo := uploadScene(t, "--upload-limit", "10KB")
	senpai := rig.StartSenpai(t, s.bouncer.Addr, "alice", password)
	senpai.Shows(channel)
	senpai.Enter("/upload " + writeConfig(t, strings.Repeat("x", 20_000)))
	senpai.Shows("file too large: maximum")
	senpai.Enter("/upload " + photo)
	expectCleanPhoto(t, senpai.Await("a link", uploadLink.MatchString))
}

func TestTUIUploadsLocallyAndRemotely(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"local", "remote"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			s, photo := uploadScene(t)
			var tui *rig.Terminal
			if how == "local" {
				tui = s.sluice.Terminal(160, 24, "tui")
			} else {
				secret := regexp.MustCompile(`Password:\s+(\S+)`).FindStringSubmatch(s.sluice.Run("device", "add", "laptop"))[1]
				tui = rig.NewSluice(t).Terminal(160, 24, "tui", "irc://"+s.bouncer.Addr, "--user", "alice")
				tui.Shows("assword")
				tui.Enter(secret)
			}
			tui.Shows(channel, "bob")
			tui.Press("/upload "+strings.TrimSuffix(photo, "oto.jpg"), "Tab", "Enter")
			tui.Await("a link", uploadLink.MatchString)
			tui.Press("Enter")
			expectCleanPhoto(t, s.bob.Await(rig.Is("PRIVMSG", channel)).Params[1])
			tui.Enter("/avatar " + photo)
			tui.Shows("Your avatar is now http")
			expectCleanPhoto(t, s.sluice.Run("profile"))
		})
	}
}

func TestTUIUploadsToSoju(t *testing.T) {
	t.Parallel()
	tui := rig.NewSluice(t).Terminal(160, 24, "tui", "irc://"+rig.StartSoju(t, "alice", password), "--user", "alice")
	tui.Shows("assword")
	tui.Enter(password)
	tui.Shows("Add a network")
	tui.Press("Escape")
	tui.Clears("Add a network")
	path, link := writeConfig(t, "some text"), regexp.MustCompile(`http://\S+\.toml`)
	tui.Enter("/upload " + path)
	if _, body := get(t, link.FindString(tui.Await("a link", link.MatchString))); body != "some text" {
		t.Errorf("got %q", body)
	}
}

func TestUploadsFromTheShellOutlastARestoreButNotTheirUser(t *testing.T) {
	t.Parallel()
	s, photo := uploadScene(t)
	token := "soju.im/FILEHOST=http://" + s.bouncer.AddrOf("http") + "/upload"
	for _, login := range []string{"alice", "alice/test"} {
		device := rig.Dial(t, s.bouncer.Addr, login)
		device.Register(rig.Login{Nick: "alice", Account: login, Password: password, Caps: []string{"soju.im/bouncer-networks"}})
		if !slices.ContainsFunc(device.Seen(rig.Is("005")), func(l rig.Line) bool { return slices.Contains(l.Params, token) }) {
			t.Errorf("%s was not given the FILEHOST", login)
		}
	}
	expectCleanPhoto(t, s.sluice.Run("profile", "--avatar", photo))
	addUser(s.sluice, "dana")
	long := strings.Repeat("a line\n", 100_000)
	link := uploadLink.FindString(s.sluice.RunWithInput(long, "upload", "-", "--user", "dana"))
	backup := filepath.Join(t.TempDir(), "backup")
	s.sluice.Run("backup", backup)
	s.sluice.Run("user", "remove", "dana")
	if status, _ := get(t, link); status != http.StatusNotFound {
		t.Errorf("a removed user's file has status %d", status)
	}
	s.bouncer.Stop()
	if got := s.sluice.Try("", "profile", "--avatar", photo); got.ExitCode == 0 || !strings.Contains(got.Stderr, "no public URL") {
		t.Errorf("an avatar without a URL: %+v", got)
	}
	if got := s.sluice.Try("", "upload", photo); got.ExitCode != 0 || got.Stdout != "" || !strings.Contains(got.Stderr, "no public URL") {
		t.Errorf("an upload without a URL: %+v", got)
	}

	restored := rig.NewSluice(t)
	restored.Run("restore", backup)
	addr := restored.ServeWith("--listen", "http://127.0.0.1:0").AddrOf("http")
	if _, body := get(t, "http://"+addr+"/upload/"+path.Base(link)); body != long {
		t.Errorf("the restored file has %d bytes", len(body))
	}
}

// BenchmarkUpload reports how far the bouncer's memory rises while it takes a photo of 100 MiB.
func BenchmarkUpload(b *testing.B) {
	photo := make([]byte, 100<<20)
	copy(photo, "\xff\xd8\xff\xda\x00\x02")
	for name, send := range map[string]func(*testing.B, *rig.Sluice, *rig.Bouncer){
		"shell": func(_ *testing.B, sluice *rig.Sluice, _ *rig.Bouncer) {
			sluice.RunWithInput(string(photo), "upload", "-")
		},
		"HTTP": func(b *testing.B, _ *rig.Sluice, bouncer *rig.Bouncer) {
			b.Helper()
			url := "http://alice:" + strings.ReplaceAll(password, " ", "%20") + "@" + bouncer.AddrOf("http") + "/upload"
			response, err := rig.HTTPClient(b, rig.Identity{}).Post(url, "image/jpeg", bytes.NewReader(photo))
			if err != nil {
				b.Fatal(err)
			}
			defer response.Body.Close()
			if reason, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusCreated {
				b.Fatalf("%s: %s", response.Status, reason)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			sluice := rig.NewSluice(b)
			addUser(sluice, "alice")
			bouncer := sluice.ServeWith("--listen", "http://127.0.0.1:0", "--upload-quota", "unlimited")
			before, err := rig.AnonymousMemory(bouncer.PID())
			if err != nil {
				b.Skip(err)
			}
			peak := make(chan uint64)
			go func() {
				for most := before; ; {
					select {
					case peak <- most:
						return
					case <-time.After(time.Millisecond):
						now, _ := rig.AnonymousMemory(bouncer.PID()) // it has worked once
						most = max(most, now)
					}
				}
			}()
			for b.Loop() {
				send(b, sluice, bouncer)
			}
			b.ReportMetric(float64(<-peak-before)/(1<<20), "MiB")
		})
	}
}
