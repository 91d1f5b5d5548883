package chatlog_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sluice/internal/importer/chatlog"
)

// readAll gives each entry as its time in UTC and its line, and a skipped line as "skipped".
func readAll(path, text string, zone *time.Location) (origin chatlog.Origin, entries []string, err error) {
	r, err := chatlog.NewReader(strings.NewReader(text), path, zone)
	for err == nil {
		var e chatlog.Entry
		switch e, err = r.Next(); {
		case errors.Is(err, io.EOF):
			return r.Origin, entries, nil
		case errors.Is(err, chatlog.ErrSkipped):
			entries, err = append(entries, "skipped"), nil
		default:
			line, _ := e.Line()
			entries = append(entries, e.Time.UTC().Format("02 15:04 ")+strings.TrimSpace(line))
		}
	}
	return origin, nil, err
}

func TestZNCLogOfANetworksOwnModule(t *testing.T) {
	origin, _, err := readAll("users/al/networks/net/moddata/log/#go/2026-01-02.log", "[03:04:05] <bo> hi\n", time.UTC)
	if err != nil || origin.Network != "net" || origin.Buffer != "#go" {
		t.Errorf("got %+v, %v", origin, err)
	}
}

func TestEachProgramsWording(t *testing.T) {
	want := []string{
		":bo PRIVMSG #go :a <b> c", ":bo PRIVMSG #go :\x01ACTION waves\x01", ":b-o NOTICE #go :no te",
		":bo!u@h JOIN #go", ":bo!u@h PART #go :a (b)", ":bo!u@h QUIT :", ":bo NICK rob", ":op KICK #go bo :be good",
		":op MODE #go +o bo", ":op TOPIC #go :it's new", "skipped",
	}
	for i := range want[:len(want)-1] {
		want[i] = "02 02:04 " + want[i]
	}
	for path, log := range map[string]struct{ head, stamp, lines string }{
		"al/net/#go/2026-01-02.log": {"", "[03:04:05] ", `<bo> a <b> c|* bo waves|-b-o- no te|*** Joins: bo (u@h) acct|*** Parts: bo (u@h) (a (b))|` +
			`*** Quits: bo (u@h) ()|*** bo is now known as rob|*** bo was kicked by op (be good)|*** op sets mode: +o bo |` +
			`*** op changes topic to 'it's new'|Connected to IRC (x)`},
		"irc.net.#go.weechatlog": {"", "2026-01-02 03:04:05\t", "@bo\ta <b> c| *\tbo waves|--\tNotice(b-o) -> #go: no te|-->\tbo [acct] (Bo (B)) (u@h) has joined #go|" +
			"<--\tbo (u@h) has left #go (a (b))|<--\tbo (u@h) has quit|--\tbo is now known as rob|<--\top has kicked bo (be good)|--\tMode #go [+o bo] by op|" +
			"--\top has changed topic for #go from \"a\" to \"it's new\"|--\tChannel #go: 2 nicks"},
		"net/#go.log": {"--- Log opened Thu Jan 01 23:00:00 2026\n--- Day changed Fri Jan 02 2026\n", "03:04 ", `<@bo> a <b> c| * bo waves|-b-o:#go- no te|` +
			`-!- bo [u@h] has joined #go|-!- bo [u@h] has left #go [a (b)]|-!- bo [u@h] has quit []|-!- bo is now known as rob|` +
			`-!- bo was kicked from #go by op [be good]|-!- mode/#go [+o bo] by op|-!- op changed the topic of #go to: it's new|-!- Irssi: synced`},
	} {
		text := log.head + log.stamp + strings.ReplaceAll(log.lines, "|", "\n"+log.stamp)
		for _, saved := range []string{text, "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n")} {
			origin, got, err := readAll(path, saved, time.FixedZone("", 3600))
			if err != nil || origin.Network != "net" || origin.Buffer != "#go" || !slices.Equal(got, want) {
				t.Errorf("%s gave %+v, %v:\n%s", path, origin, err, strings.Join(got, "\n"))
			}
		}
	}
}

func TestTimesAcrossAChangeOfClocksAndOfFormat(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	_, got, _ := readAll("irc.net.bo.weechatlog", "2026-10-25 02:30:00\tbo\ta\n2026-10-25 02:10:00\tbo\tb\n2026-10-25 02:10:00.123456Z\tbo\tc", paris)
	if want := []string{"25 00:30 :bo PRIVMSG bo a", "25 01:10 :bo PRIVMSG bo b", "25 02:10 :bo PRIVMSG bo c"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEventsWithTrailingSpaces(t *testing.T) {
	for path, text := range map[string]string{
		"net/#go/2026-01-02.log": "[03:04:05] *** Joins: bo (u@h)  \n",
		"irc.net.#go.weechatlog": "2026-01-02 03:04:05\t-->\tbo (u@h) has joined #go \n",
		"net/#go.log":            "--- Day changed Fri Jan 02 2026\n03:04 -!- bo [u@h] has joined #go \t\n",
	} {
		if _, got, err := readAll(path, text, time.UTC); !slices.Equal(got, []string{"02 03:04 :bo!u@h JOIN #go"}) {
			t.Errorf("%s gave %q, %v", path, got, err)
		}
	}
}

func TestLinesEndingInCRAloneAreRefused(t *testing.T) {
	for _, end := range []string{"", "\r", "\n"} {
		_, got, err := readAll("net/#go/2026-01-02.log", "[03:04:05] <bo> a\r[03:04:06] <bo> b"+end, time.UTC)
		if err == nil || !strings.Contains(err.Error(), "carriage return") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestRealLogs(t *testing.T) {
	for name, want := range map[string]struct {
		buffer  string
		skipped int
	}{"irssi-autolog-lobby.log": {"#lobby", 3}, "weechat-lobby.weechatlog": {"#lobby", 4}, "znc-log-lobby-2027-01-02.log": {"", 0}} {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		origin, entries, err := readAll(name, string(text), time.UTC)
		skipped := strings.Count(strings.Join(entries, "\n")+"\n", "skipped\n")
		if err != nil || origin.Buffer != want.buffer || skipped != want.skipped || len(entries) < 50 {
			t.Errorf("%s is of %q, with %d of %d lines skipped: %v", name, origin.Buffer, skipped, len(entries), err)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"[03:04:05] -b:#c- x", "2026-01-02 03:04:05Z\t-->\ta (b) has joined #c", "--- Day changed Fri Jan 02 2026\n03:04  * a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, entries, _ := readAll("#c/2026-01-02.log", text, time.UTC); len(entries) > len(text) {
			t.Errorf("made %d entries", len(entries))
		}
	})
}
