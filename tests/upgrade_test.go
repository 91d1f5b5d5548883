package tests

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

// A route is a way to reach a scene's server: a URL, and the flags that it needs.
type route func(t *testing.T, s *scene) (url string, flags []string)

func overTCP(_ *testing.T, s *scene) (string, []string) { return "irc://" + s.server.Addr, nil }

func overTLS(_ *testing.T, s *scene) (string, []string) {
	return "ircs://" + s.server.TLSAddr, []string{"--tls-ca", s.server.CAFile}
}

func overWebSocket(_ *testing.T, s *scene) (string, []string) {
	return "wss://" + s.server.WSSAddr, []string{"--tls-ca", s.server.CAFile}
}

func overProxy(t *testing.T, s *scene) (string, []string) {
	t.Helper()
	hidden := strings.Replace(s.server.Addr, "127.0.0.1", rig.HiddenHost, 1)
	return "irc://" + hidden, []string{"--proxy", "socks5://tunnel@" + rig.NewSOCKS(t, "tunnel", password).Addr, "--proxy-password-stdin"}
}

// upgradable returns a scene in which alice has joined by a route, and her device.
func upgradable(t *testing.T, software rig.Software, by route, serveFlags ...string) (*scene, *rig.Client) {
	t.Helper()
	s := newScene(t, software)
	url, flags := by(t, s)
	s.sluice.RunWithInput(password+"\n", slices.Concat([]string{"network", "add", "test", url, "--nick", "alice", "--join", channel}, flags)...)
	s.bouncer = s.sluice.ServeWith(serveFlags...)
	return s, s.joined()
}

// expectUnnoticed shows that alice can still talk, and that bob has seen her do nothing else since she joined.
func (s *scene) expectUnnoticed(device *rig.Client) {
	s.tb.Helper()
	say(device, s.bob, channel, "still here")
	say(s.bob, device, channel, "so I see")
	if seen := s.bob.Seen(rig.Is("QUIT").Or(rig.Is("PART")).Or(rig.Is("JOIN")).Or(rig.Is("NICK")).From("alice")); len(seen) != 1 {
		s.tb.Errorf("bob has seen %v, and should have seen one JOIN", seen)
	}
}

func TestTwentyUpgradesLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		software rig.Software
		by       route
		piped    bool
	}{
		"InspIRCd by TLS":     {rig.InspIRCd, overTLS, true},
		"Solanum by TLS":      {rig.Solanum, overTLS, true},
		"UnrealIRCd by TLS":   {rig.UnrealIRCd, overTLS, true},
		"Ergo by WebSocket":   {rig.Ergo, overWebSocket, true},
		"InspIRCd by a proxy": {rig.InspIRCd, overProxy, false},
		"ngIRCd":              {rig.NgIRCd, overTCP, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const upgrades, pasted = 20, 14
			s, laptop := upgradable(t, test.software, test.by)
			crowd := s.server.Crowd(t, upgrades, channel)
			var paste, remarks []string
			for i := range pasted {
				paste = append(paste, fmt.Sprint("pasted line ", i))
				laptop.Send("PRIVMSG %s :%s", channel, paste[i])
			}
			connections := []*rig.Client{laptop}
			for i := range upgrades {
				var talking sync.WaitGroup
				// Private messages escape the limit that some servers put on a channel.
				remarks = append(remarks, fmt.Sprint("remark ", i))
				talking.Go(func() { crowd[i].Say("alice", remarks[i]) })
				s.sluice.Run("upgrade")
				talking.Wait()
				laptop.Expect(rig.Is("ERROR").Containing("upgraded"))
				laptop = s.attach("laptop")
				laptop.Expect(rig.EndOfNames(channel))
				connections = append(connections, laptop)
			}
			s.expectUnnoticed(laptop)

			if got := textsOf(s.bob.Seen(rig.Is("PRIVMSG").From("alice"))); !slices.Equal(got, append(paste, "still here")) {
				t.Errorf("bob got %q", got)
			}
			var heard []string
			for _, connection := range connections {
				for _, text := range textsOf(connection.Seen(rig.Is("PRIVMSG").Or(rig.Is("NOTICE").Containing("missing")).Or(rig.Is("NOTICE").Containing("confirmed")))) {
					if _, played, found := strings.Cut(text, "] "); found {
						text = played // without its time
					}
					heard = append(heard, text)
				}
			}
			if want := slices.Concat(remarks, []string{"so I see"}); !slices.Equal(slices.Sorted(slices.Values(heard)), slices.Sorted(slices.Values(want))) {
				t.Errorf("the laptop got %q", heard)
			}

			// The first process stays for whoever started it. No other is left, since a pipe is passed on and not chained.
			processes := s.sluice.Processes()
			rig.AwaitText(t, fmt.Sprint([]int{processes[0], s.bouncer.PID()}), func() string { return fmt.Sprint(s.sluice.Processes()) })
			if status := s.sluice.Run("status"); strings.Contains(status, "through process "+strconv.Itoa(s.bouncer.PID())) != test.piped {
				t.Errorf("the status is\n%s", status)
			}
			s.bouncer.Stop()
			s.sluice.AwaitExit(processes...)
			s.bob.Expect(rig.Is("QUIT").From("alice"))
		})
	}
}

func TestFailedUpgradeSaysWhyAndChangesNothing(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "config.toml")
	write := func(text string) {
		if err := os.WriteFile(config, []byte("[serve]\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := newScene(t, rig.InspIRCd)
	listen := "listen = ['irc://127.0.0.1:0', 'unix://" + s.sluice.SocketPath() + "'"
	write(listen + "]")
	s.sluice.Run("network", "add", "test", s.link.URL(), "--nick", "alice", "--join", channel)
	s.bouncer = s.sluice.ServeFrom(config)
	laptop := s.joined()
	for _, test := range []struct{ binary, config, want string }{
		{binary: "/no/such/sluice", want: "not a program"},
		{binary: s.sluice.Script("crash", "exit 3"), want: "exit status 3"},
		{binary: s.sluice.Script("flag", `exec "$SLUICE" "$@" --from-the-future`), want: "unknown flag"},
		{binary: s.sluice.Script("unaware", `SLUICE_UPGRADE= exec "$SLUICE" version`), want: "without an answer"},
		{config: `log-level = "loud"`, want: "config.toml:2"},
		{config: listen + ", 'irc://" + s.server.Addr + "']", want: "in use"},
		{config: `metrics = "` + s.server.Addr + `"`, want: "in use"},
	} {
		write(test.config)
		result := s.sluice.Try("", slices.DeleteFunc([]string{"upgrade", test.binary}, func(arg string) bool { return arg == "" })...)
		if result.ExitCode != 1 || !strings.Contains(result.Stderr, test.want) {
			t.Errorf("%+v gave %+v", test, result)
		}
	}
	s.expectUnnoticed(laptop)
	rig.DialUnix(t, s.sluice.SocketPath(), "by the socket").Close()
	if processes := s.sluice.Processes(); !slices.Equal(processes, []int{s.bouncer.PID()}) {
		t.Errorf("the processes are %v", processes)
	}

	write("listen = ['irc://127.0.0.1:0']")
	s.sluice.Run("upgrade")
	s.sluice.Processes() // so that the test's end stops the new one too
	if _, err := os.Lstat(s.sluice.SocketPath()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the socket that is no longer listened on gives %v", err)
	}
}

// The new process passes its check, and then finds no data folder to open.
func TestOldProcessCarriesOnAfterItHasClosedTheStore(t *testing.T) {
	t.Parallel()
	s, _ := upgradable(t, rig.InspIRCd, overTLS)
	damaged := t.TempDir()
	if err := os.WriteFile(filepath.Join(damaged, "sluice.db"), []byte("not a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := s.sluice.Try("", "upgrade", s.sluice.Script("elsewhere", `exec "$SLUICE" "$@" --data `+damaged))
	if result.ExitCode != 1 || !strings.Contains(result.Stderr, "carries on") || !strings.Contains(result.Stderr, "sluice.db") {
		t.Errorf("the upgrade gave %+v", result)
	}
	s.expectUnnoticed(s.attach("laptop"))

	s.sluice.Run("upgrade")
	s.expectUnnoticed(s.attach("laptop"))
}

func TestBinaryThatWasNamedOnceIsNotTheNextDefault(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	sluice.Serve()
	trial := sluice.Script("trial", `cp "$SLUICE" "$0.copy" && exec "$0.copy" "$@"`)
	sluice.Run("upgrade", trial)
	if err := os.Remove(trial + ".copy"); err != nil {
		t.Fatal(err)
	}
	sluice.Run("upgrade")
}

func TestPipedSendGoesOnThroughUpgrades(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	s.serve("--join", channel, "--throttle", "1/1s")
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	lines := []string{"one", "two", "three", "four"}
	var sending sync.WaitGroup
	sending.Go(func() {
		if result := s.sluice.Try(strings.Join(lines, "\n"), "send", channel); result.ExitCode != 0 {
			t.Errorf("send gave %+v", result)
		}
	})
	for _, line := range lines {
		s.bob.Expect(rig.Is("PRIVMSG", channel, line))
		s.sluice.Run("upgrade")
	}
	sending.Wait()
	if got := textsOf(s.bob.Seen(rig.Is("PRIVMSG"))); !slices.Equal(got, lines) {
		t.Errorf("bob got %q", got)
	}
}

func TestListenersRefuseNothingDuringUpgrades(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	addUser(sluice, "alice")
	bouncer := sluice.ServeWith("--listen", "unix://"+sluice.SocketPath(), "--listen", "http://127.0.0.1:0")
	var done atomic.Bool
	var dialling sync.WaitGroup
	for network, address := range map[string]string{"tcp": bouncer.Addr, "unix": sluice.SocketPath()} {
		dialling.Go(func() {
			for ; !done.Load(); time.Sleep(5 * time.Millisecond) {
				conn, err := new(net.Dialer).DialContext(t.Context(), network, address)
				if err != nil {
					t.Error(err)
					return
				}
				_ = conn.Close()
			}
		})
	}
	dialling.Go(func() {
		for !done.Load() {
			if result := sluice.Try("", "user", "list"); result.ExitCode != 0 {
				t.Errorf("a command gave %+v", result)
			}
		}
	})
	for range 5 {
		sluice.Run("upgrade")
	}
	done.Store(true)
	dialling.Wait()
	if status, body := get(t, "http://"+bouncer.AddrOf("http")+"/health"); status != 200 {
		t.Errorf("the health check gave %d %s", status, body)
	}
	bouncer.Stop()
	if _, err := os.Stat(sluice.SocketPath()); err == nil {
		t.Error("the socket's file has outlived the bouncer")
	}
}

func TestKillOfEitherProcessLosesNothingThatWasSeen(t *testing.T) {
	t.Parallel()
	for victim, name := range []string{"the new one", "the old one"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, laptop := upgradable(t, rig.InspIRCd, overTLS)
			say(s.bob, laptop, channel, "before")
			s.sluice.Run("upgrade")
			say(s.bob, s.attach("laptop"), channel, "after")
			processes := s.sluice.Processes()
			if err := syscall.Kill(processes[victim], syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			s.bob.Expect(rig.Is("QUIT").From("alice"))
			if victim == 0 {
				if code := s.bouncer.Wait(); code != 1 {
					t.Errorf("the first process exited with %d", code)
				}
				s.bouncer = s.sluice.Serve()
			} else {
				defer s.bouncer.Wait()
				defer syscall.Kill(processes[0], syscall.SIGTERM) //nolint:errcheck // Wait fails if this has
			}
			s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
			history := rig.AwaitText(t, "may be missing", func() string { return s.sluice.Run("export", "--buffer", channel) })
			if strings.Count(history, "before") != 1 || strings.Count(history, "after") != 1 {
				t.Errorf("the history is\n%s", history)
			}
		})
	}
}

func TestServiceManagerIsToldOfEachStep(t *testing.T) {
	t.Parallel()
	s := newScene(t, rig.InspIRCd)
	path := s.sluice.SocketPath()
	manager, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	defer manager.Close()
	expect := func(want string) {
		t.Helper()
		for got := make([]byte, 100); ; {
			_ = manager.SetReadDeadline(time.Now().Add(time.Minute))
			n, err := manager.Read(got)
			if string(got[:n]) == want {
				return
			} else if string(got[:n]) != "WATCHDOG=1" {
				t.Fatalf("got %q (%v), want %q", got[:n], err, want)
			}
		}
	}
	s.sluice.Env = []string{"NOTIFY_SOCKET=" + path, "WATCHDOG_USEC=5000000"}
	url, flags := overTLS(t, s)
	s.serveAt(url, "", append(flags, "--join", channel)...)
	expect("READY=1")
	s.joined()
	s.sluice.Run("upgrade")
	processes := s.sluice.Processes()
	expect("MAINPID=" + strconv.Itoa(processes[0]))
	expect("READY=1")
	expect("WATCHDOG=1")

	// With a service manager, even the first process goes once its last connection has.
	s.sluice.Run("network", "reconnect", "test")
	s.sluice.AwaitExit(processes[1])
	if err := syscall.Kill(processes[0], syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	expect("STOPPING=1")
	if code := s.bouncer.Wait(); code != 0 {
		t.Errorf("the first process exited with %d", code)
	}
}
