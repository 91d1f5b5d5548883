package replay_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

func load(log string, opts replay.Options) (*replay.Player, error) {
	p, err := replay.NewPlayer(strings.NewReader(log), opts)
	if err != nil {
		return nil, err
	}
	return p, p.ToEnd()
}

func play(t *testing.T, log string, opts replay.Options) *replay.Player {
	t.Helper()
	p, err := load(log, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outline gives our nick, and each channel's members.
func outline(s replay.Snapshot) string {
	text := s.Nick
	for _, c := range s.Channels {
		text += " " + c.Name + ":"
		for _, m := range c.Members {
			text += " " + m.Prefixes + m.Nick
		}
	}
	return text
}

var realLogs = map[string]struct {
	format     replay.Format
	connection string
	want       string // the nick and the size of each channel
}{
	"logs/irssi-rawlog-soju.txt":         {replay.Irssi, "", "alice #dev=2 #lobby=62"},
	"logs/soju-debug.txt":                {replay.Soju, "", "alice #lobby=62"},
	"logs/weechat-raw-logger.txt":        {replay.WeeChat, "", "alice #dev=3 #lobby=61"},
	"logs/weechat-raw-screen-copy.txt":   {replay.WeeChatScreen, "", "alice #dev=2 #lobby=14"},
	"logs/znc-debug-connect.txt":         {replay.ZNC, "bob/ergo", "bob #lobby=62"},
	"servers/ergo-metadata.irclog":       {replay.Sluice, "", "asker #tiny=1"},
	"servers/unrealircd-metadata.irclog": {replay.Sluice, "", "asker #tiny=1"},
	"servers/ergo-session.irclog":        {replay.Sluice, "", "Watcher2 #big=248 #small=3"},
	"servers/inspircd-session.irclog":    {replay.Sluice, "", "Watcher2 #big=248 #small=3"},
	"servers/ngircd-session.irclog":      {replay.Sluice, "", "Watcher2 #big=248 #small=3"},
	"servers/unrealircd-session.irclog":  {replay.Sluice, "", "Watcher2 #big=248 #small=3"},
}

func TestRealLogsHoweverTheyWereSaved(t *testing.T) {
	for path, c := range realLogs {
		t.Run(path, func(t *testing.T) {
			log, opts := read(t, path), replay.Options{Connection: c.connection}
			p := play(t, log, opts)
			got := p.Snapshot().Nick
			for _, channel := range p.Snapshot().Channels {
				got += fmt.Sprintf(" %s=%d", channel.Name, len(channel.Members))
			}
			if got != c.want || p.Format() != c.format || p.SkippedCount > 0 {
				t.Errorf("got %q in format %s, skipping %v", got, p.Format(), p.Skipped)
			}
			for name, saved := range map[string]string{
				"CRLF":            strings.ReplaceAll(log, "\n", "\r\n"),
				"BOM":             "\ufeff" + log,
				"blank lines":     "\n" + strings.ReplaceAll(log, "\n", "\n \n"),
				"no last newline": strings.TrimRight(log, "\n"),
				"a title":         "Log of the bug\n\n" + log,
			} {
				if other := play(t, saved, opts); !reflect.DeepEqual(other.Snapshot(), p.Snapshot()) || !reflect.DeepEqual(other.Sent, p.Sent) {
					t.Errorf("%s changes the result", name)
				}
			}
		})
	}
}

func TestMetadataCapturesAgainstGoldenTimelines(t *testing.T) {
	for _, name := range []string{"ergo-metadata", "unrealircd-metadata"} {
		r := replay.Open(t, "testdata/servers/"+name+".irclog").ToEnd()
		replay.Golden(t, "testdata/golden/"+name+".txt", r.Timeline())
	}
}

func TestSteppingAndAVisibilityReport(t *testing.T) {
	r := replay.Open(t, "testdata/drip.irclog").ToLine(7)
	r.Visible("cy", "bo")
	r.Wait(time.Second)
	replay.Golden(t, "testdata/golden/drip.txt", r.Timeline())
	joins := time.Date(2026, time.January, 2, 4, 0, 0, 0, time.UTC)
	if r.ToTime(joins.Add(-time.Second)).Core().State().Person("di") != nil || r.ToTime(joins).Core().State().Person("di") == nil {
		t.Error("di should join an hour in")
	}
}

// failures stands in for a test that is expected to fail.
type failures struct {
	testing.TB
	messages []string
}

func (f *failures) Fatalf(format string, args ...any) {
	f.messages = append(f.messages, fmt.Sprintf(format, args...))
}

func TestGoldenAndScriptsFailWhenTheyShould(t *testing.T) {
	t.Setenv(replay.UpdateVariable, "")
	golden := read(t, "golden/drip.txt")
	for _, check := range []func(replay.TB){
		func(t replay.TB) { replay.Golden(t, "testdata/golden/drip.txt", golden+"more\n") },
		func(t replay.TB) {
			replay.Golden(t, "testdata/golden/drip.txt", strings.Replace(golden, "cy", "di", 1))
		},
		func(t replay.TB) { replay.NewScript(t, engine.Config{Nick: "me"}).Run("connect\n-> NICK me") },
		func(t replay.TB) { replay.NewScript(t, engine.Config{Nick: "me"}).Run("connect\nsilence") },
		func(t replay.TB) { replay.NewScript(t, engine.Config{Nick: "me"}).Run("connect\nevent Ready...") },
		func(t replay.TB) {
			replay.NewScript(t, engine.Config{Nick: "me"}).Run("connect\ncut\nnever Disconnected...")
		},
	} {
		f := &failures{TB: t}
		check(f)
		if len(f.messages) == 0 {
			t.Error("a wrong expectation passed")
		}
	}
}

func TestEachFormatsOwnSpelling(t *testing.T) {
	const want = ":bo!u@h PRIVMSG #go :\x01a\\b ] c\x01"
	for format, log := range map[replay.Format]string{
		replay.Bare:   "PRIVMSG #go :mine\n" + want,
		replay.Sluice: "-> PRIVMSG #go :mine\n2026-01-02T03:04:05+01:00 <- " + want,
		replay.Irssi:  "<< PRIVMSG #go :mine\n--> event privmsg\n>> " + want,
		replay.WeeChat: "2026-01-02 03:04:05.123456Z\t<-- net\tPRIVMSG #go :mine\n2026-01-02 03:04:05\t==> net\t:x PRIVMSG #go :copy\n" +
			"2026-01-02 03:04:05\t--> net\t" + `:bo!u@h PRIVMSG #go :\x01a\\b ] c\x01`,
		replay.WeeChatScreen: "<-- net │ PRIVMSG #go :mine\n2.#go │03:04:05 --> net | " + `:bo!u@h PRIVMSG #go :\x01a\\b` + "\n      │                 | " + `] c\x01`,
		replay.ZNC: "Jan 02 znc[1]: [2026-01-02 03:04:05.123456] (al/net) ZNC -> IRC [PRIVMSG #go :mine] (queued)\n" +
			"[2026-01-02 03:04:05.123456] (al/net) ZNC -> IRC [PRIVMSG #go :mine]\n" +
			"Jan 02 znc[1]: [2026-01-02 03:04:05.123456] (al/net) IRC -> ZNC [" + `:bo!u@h PRIVMSG #go :\x01a\.b ] c\x01]`,
		replay.Soju: `2026/01/02 03:04:05 downstream "192.0.2.1:5": received: PRIVMSG #go :mine` + "\n" +
			`soju[1]: user "al": upstream "n\"et": received: ` + want,
		replay.Ergo: "2026-01-02T03:04:05.123Z : debug : userinput  : s00001 : al : <- : PRIVMSG #go :mine\n" +
			"2026-01-02T03:04:05.124Z : debug : useroutput : s00001 : al : -> : " + want,
	} {
		r, err := replay.NewReader(strings.NewReader(log), "")
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		first, _ := r.Next()
		second, err := r.Next()
		if r.Format() != format || !first.Sent || first.Line != "PRIVMSG #go :mine" || second.Sent || second.Line != want || err != nil {
			t.Errorf("%s read as %s: %+v, %+v, %v", format, r.Format(), first, second, err)
		}
	}
}

func TestLogThatBeginsMidSession(t *testing.T) {
	for log, want := range map[string]string{
		":bo!u@h PRIVMSG #go :hi\n:cy!u@h JOIN #go\n:op!u@h MODE #go +v di\n:bo!u@h NICK rob\n:cy!u@h QUIT": " #go: +di rob",
		":s 353 me = #go :~bo @me\n:s 366 me #go :End\n:s 332 me #two :Topic":                               "me #go: ~bo @me #two: me",
		":s 352 me #go u h s bo H@ :0 Bo":                                                                     "me #go: @bo me",
		":bo!u@h PRIVMSG @#go :hi\n:cy!u@h PRIVMSG me :psst":                                                  "me #go: bo me",
		":me!u@h PRIVMSG bo :echo\n:me!u@h PART #go\n:bo!u@h PRIVMSG #go :late\n:s 305 me :Back":              "me",
		":s 305 me :Back\nNAMES #n\n:s 353 me = #n :bo\nPASS x\nCAP LS\n:s CAP * LS :x":                       "me",
		":s 001 me :Hi\n:me!u@h JOIN #go\n:op!u@h KICK #go me\n:op!u@h MODE #go +b x\n:bo!u@h NOTICE #ops :x": "me",
		"JOIN #go\n:me!u@h JOIN #go":                                                                          "me #go: me",
		":s 001 me :Hi\n:bo!u@h PRIVMSG #go :hi\n:s 353 me = #other :x":                                       "me #go: bo me",
		":s 001 me :Hi\n:me!u@h JOIN #old\nERROR :Bye\n:s 001 me :Hi\n:me!u@h JOIN #new\nERROR :Bye":          "me #new: me",
	} {
		if got := outline(play(t, log, replay.Options{}).Snapshot()); got != want {
			t.Errorf("%q\ngave %q, want %q", log, got, want)
		}
	}
}

func TestSeveralConnectionsMustBeChosenAmong(t *testing.T) {
	log := read(t, "logs/znc-debug-connect.txt")
	for _, name := range []string{"", "nobody/ergo"} {
		_, err := load(log, replay.Options{Connection: name})
		if _, ok := errors.AsType[*replay.ConnectionError](err); !ok || !strings.Contains(err.Error(), "dave/ergo") {
			t.Errorf("%q gave %v", name, err)
		}
	}
	if nick := play(t, log, replay.Options{Connection: "dave/ergo"}).Snapshot().Nick; nick != "dave-" {
		t.Errorf("dave is %q", nick)
	}
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	for log, want := range map[string]string{
		read(t, "../../internal/importer/chatlog/testdata/irssi-autolog-lobby.log"):      "chat log in irssi's format",
		read(t, "../../internal/importer/chatlog/testdata/weechat-lobby.weechatlog"):     "chat log in WeeChat's format",
		read(t, "../../internal/importer/chatlog/testdata/znc-log-lobby-2027-01-02.log"): "chat log in ZNC's format",
		"Dear all,\nNOTE the time.\nIt is\nvery late.\nYours,\nA":                        "no IRC traffic",
		"001 me :Hi\r376 me :End\r": "carriage return alone",
		"\x1f\x8b\x08\x00\ra":       "no IRC traffic",
		"\x89PNG\r\n\x1a\n":         "no IRC traffic",
		"":                          "no IRC traffic",
	} {
		if _, err := load(log, replay.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %q", log, err, want)
		}
	}
}

func TestSkippedLinesAreNumbered(t *testing.T) {
	p := play(t, ">> :s 001 me :Hi\n\nnonsense\n>> @tags-only\n>> "+strings.Repeat("x", 1<<20)+"\n>> :me!u@h JOIN #go", replay.Options{})
	var numbers []int
	for _, skipped := range p.Skipped {
		numbers = append(numbers, skipped.Number)
	}
	if !reflect.DeepEqual(numbers, []int{3, 4, 5}) || outline(p.Snapshot()) != "me #go: me" {
		t.Errorf("skipped %v, and got %q", p.Skipped, outline(p.Snapshot()))
	}
}

func TestNickThatWasOnlyAskedAboutIsNoUser(t *testing.T) {
	s := replay.NewScript(t, engine.Config{Nick: "me"})
	s.Run(`
		connect
		<- CAP * LS :batch draft/metadata-2
		<- CAP * ACK :batch draft/metadata-2
		<- 001 me :Welcome
		<- 376 me :End
		<- :bo!u@h PRIVMSG me :hi
		ask nobody
	`)
	if users := s.Snapshot().Users; len(users) != 2 || users[0].Nick != "bo" || users[1].Nick != "me" {
		t.Errorf("the users are %+v", users)
	}
}

func TestWeeChatScreenWithoutABar(t *testing.T) {
	r, err := replay.NewReader(strings.NewReader("09:15 --> net PING :x | y\n09:16 <-- net PONG :x\n"), "")
	if err != nil {
		t.Fatal(err)
	}
	ping, _ := r.Next()
	pong, err := r.Next()
	if ping.Line != "PING :x | y" || ping.Sent || pong.Line != "PONG :x" || !pong.Sent || pong.Time.Sub(ping.Time) != time.Minute {
		t.Errorf("read as %s: %+v, %+v, %v", r.Format(), ping, pong, err)
	}
}
