package chatlog_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// A sampleLog has its lines divided by |, each of which gets the stamp.
type sampleLog struct{ head, stamp, lines string }

// wantEntries checks that each of logs, by path, gives want, also as Windows saves it. The last of want has no time.
func wantEntries(t *testing.T, want []string, logs map[string]sampleLog) {
	t.Helper()
	for i := range want[:len(want)-1] {
		want[i] = "02 02:04 " + want[i]
	}
	for path, log := range logs {
		text := log.head + log.stamp + strings.ReplaceAll(log.lines, "|", "\n"+log.stamp)
		for _, saved := range []string{text, "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n")} {
			origin, got, err := readAll(path, saved, time.FixedZone("", 3600))
			if err != nil || origin.Network != "net" || origin.Buffer != "#go" || !slices.Equal(got, want) {
				t.Errorf("%s gave %+v, %v:\n%s", path, origin, err, strings.Join(got, "\n"))
			}
		}
	}
}

func TestEachProgramsWording(t *testing.T) {
	want := []string{
		":bo PRIVMSG #go :a <b> c", ":bo PRIVMSG #go :\x01ACTION waves\x01", ":b-o NOTICE #go :no te",
		":bo!u@h JOIN #go", ":bo!u@h PART #go :a (b)", ":bo!u@h QUIT :", ":bo NICK rob", ":op KICK #go bo :be good",
		":op MODE #go +o bo", ":op TOPIC #go :it's new", "skipped",
	}
	wantEntries(t, want, map[string]sampleLog{
		"al/net/#go/2026-01-02.log": {"", "[03:04:05] ", `<bo> a <b> c|* bo waves|-b-o- no te|*** Joins: bo (u@h) acct|*** Parts: bo (u@h) (a (b))|` +
			`*** Quits: bo (u@h) ()|*** bo is now known as rob|*** bo was kicked by op (be good)|*** op sets mode: +o bo |` +
			`*** op changes topic to 'it's new'|Connected to IRC (x)`},
		"irc.net.#go.weechatlog": {"", "2026-01-02 03:04:05\t", "@bo\ta <b> c| *\tbo waves|--\tNotice(b-o) -> #go: no te|-->\tbo [acct] (Bo (B)) (u@h) has joined #go|" +
			"<--\tbo (u@h) has left #go (a (b))|<--\tbo (u@h) has quit|--\tbo is now known as rob|<--\top has kicked bo (be good)|--\tMode #go [+o bo] by op|" +
			"--\top has changed topic for #go from \"a\" to \"it's new\"|--\tChannel #go: 2 nicks"},
		"net/#go.log": {"--- Log opened Thu Jan 01 23:00:00 2026\n--- Day changed Fri Jan 02 2026\n", "03:04 ", `<@bo> a <b> c| * bo waves|-b-o:#go- no te|` +
			`-!- bo [u@h] has joined #go|-!- bo [u@h] has left #go [a (b)]|-!- bo [u@h] has quit []|-!- bo is now known as rob|` +
			`-!- bo was kicked from #go by op [be good]|-!- mode/#go [+o bo] by op|-!- op changed the topic of #go to: it's new|-!- Irssi: synced`},
	})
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

func TestClientsWording(t *testing.T) {
	want := []string{
		":bo PRIVMSG #go :a <b> c", ":bo PRIVMSG #go :\x01ACTION waves\x01", ":b-o NOTICE #go :no te",
		":bo!u@h JOIN #go", ":bo!u@h PART #go :a (b)", ":bo NICK rob", ":op KICK #go bo :be good",
		":op MODE #go +o bo", ":op TOPIC #go :it's new", "skipped",
	}
	wantEntries(t, want, map[string]sampleLog{
		"net/#go.log": {"**** BEGIN LOGGING AT Wed Dec 31 23:00:00 2025\n\n", "Jan 02 03:04:05 ", "<@bo>\ta <b> c|*\tbo waves|-b-o/#go-\tno te|" +
			"*\tbo (u@h) has joined|*\tbo (u@h) has left (a (b))|*\tbo is now known as rob|*\top has kicked bo from #go (be good)|" +
			"*\top gives channel operator status to bo|*\top has changed the topic to: it's new|*\tTopic for #go is: it's new"},
		"net (0A1B2)/Channels/#go/2026-01-01.txt": {"[2026-01-01T21:00:00-0500] ------------- Begin Session -------------\n", "[2026-01-01T21:04:05-0500] ",
			"<@bo> a <b> c|• bo: waves|-b-o- no te|bo (u@h) joined the channel|bo (u@h) left the channel (a (b))|bo is now known as rob|" +
				"op kicked bo from the channel (be good)|op sets mode +o bo|op changed the topic to it's new|Mode is +nt"},
		"al/net-4e5f-0a1b-4c2d-8e3f-0123456789ab/#go.log": {"", "[2026-01-02T02:04:05.678Z] ", "<@bo> a <b> c|* @bo waves|-b-o- no te|" +
			"*** bo (u@h) joined|*** bo (u@h) left (a (b))|*** bo changed nick to rob|*** bo was kicked by op (be good)|" +
			"*** op set mode +o bo|*** op changed topic to 'it's new'|*** bo changed host to 'u@i'"},
	})
}

func TestLayouts(t *testing.T) {
	const (
		znc     = "[03:04:05] <%s> hi\n"
		weechat = "2024-03-01 03:04:05\t%s\thi\n"
		irssi   = "03:04 <%s> hi\n"
		hexchat = "**** BEGIN LOGGING AT Fri Mar  1 03:00:00 2024\nMar 01 03:04:05 <%s>\thi\n"
		lounge  = "[2024-03-01T03:04:05.000Z] <%s> hi\n"
		textual = "[2024-03-01T03:04:05+0000] <%s> hi\n"
	)
	for _, c := range []struct{ path, log, speaker, want string }{
		{"/net/#den_20240301.log.txt", znc, "bo", " net #den"},
		{"/net/#den/2024-03-01.LOG.2.gz", znc, "bo", " net #den"},
		{"/net/#den/2024/03/01.log", znc, "bo", " net #den"},
		{"/2024-03-01/net/#den.log", znc, "bo", " net #den"},
		{"/al/net/bo/2024-03-01.log", znc, "me", "al net bo"},
		{"/net/irc.example.test/2024-03-01.log", "[03:04:05] -%s- hi\n", "irc.example.test", " net *"},
		{"/net/unknown_20240301.log", znc, "me", " net "},
		{"/z/moddata/log/al/net/#den/2024-03-01.log", znc, "bo", "al net #den"},
		{"/z/moddata/log/al_net_#a_b_20240301.log", znc, "bo", " al_net #a_b"},
		{"/z/users/al/moddata/log/my_net_b_o_20240301.log", znc, "b_o", "al my_net b_o"},
		{"/z/users/al/moddata/log/my_net_b_o_20240301.log", znc, "me", "al  "},
		{"/z/users/al/moddata/log/net_bo_20240301.log", znc, "me", "al net bo"},
		{"/z/users/al/moddata/log/#den_20240301.log", znc, "bo", "al  #den"},
		{"/z/users/al/networks/net/moddata/log/the_bo_20240301.log", znc, "bo", "al net the_bo"},
		{"/l/irc.chat.example.test.finch.weechatlog", weechat, "finch", " chat.example.test finch"},
		{"/l/irc.chat.example.test.finch.weechatlog", weechat, "me", " chat.example.test finch"},
		{"/l/irc.chat.example.test.#node.js.weechatlog.1.zst", weechat, "js", " chat.example.test #node.js"},
		{"/l/irc.net.#jam-20240301.weechatlog", weechat, "bo", " net #jam-20240301"},
		{"/l/irc.server.chat.example.test.weechatlog", weechat, "bo", " chat.example.test *"},
		{"/l/2024/03/irc/net/#den.weechatlog", weechat, "bo", " net #den"},
		{"/l/irc/net/bo.weechatlog", weechat, "me", " net bo"},
		{"/l/core.weechat.weechatlog", weechat, "weechat", "  "},
		{"/l/python.slack.#den.weechatlog", weechat, "bo", "  "},
		{"/net/#den.2024-03-01.log", irssi, "bo", " net #den"},
		{"/net/the_bo-20240301.log", irssi, "bo", " net the_bo"},
		{"/net/server.log", hexchat, "bo", " net *"},
		{"/Net/net.log", hexchat, "bo", " Net *"},
		{"/NETWORK/#den.log", hexchat, "bo", "  #den"},
		{"/xchatlogs/my-net-#a-b.log", hexchat, "bo", " my-net #a-b"},
		{"/libera.chat-b-4c2d-8e3f-0123456789ab/bo_away.log", lounge, "bo|away", " libera.chat bo|away"},
		{"/My Net (0A1B2)/Queries/bo/2024-03-01.txt", textual, "me", " My Net bo"},
	} {
		o, got, err := readAll(c.path, fmt.Sprintf(c.log, c.speaker), time.UTC)
		if o.User+" "+o.Network+" "+o.Buffer != c.want || len(got) != 1 || !strings.HasPrefix(got[0], "01 03:04 ") {
			t.Errorf("%s gave %+v, %q, %v; want %q", c.path, o, got, err, c.want)
		}
	}
}

func TestCustomisedTimestamps(t *testing.T) {
	for stamp, want := range map[string]string{
		"[15:04]": "02 15:04", "15:04:05.123": "02 15:04", "[3:04:05 PM]": "02 15:04", "[12:04 am]": "02 00:04", "(15:04:05)": "02 15:04",
		"[2026-01-03 15:04:05]": "03 15:04", "2026/01/03 15:04": "03 15:04", "2026-01-03T15:04:05+01:00": "03 14:04", "[2026-01-03 15:04:05 -0130]": "03 16:34",
		"[01/03/2026 15:04]": "skipped", "[2026-02-30 15:04]": "skipped", "[24:04:05]": "skipped",
	} {
		_, got, err := readAll("net/#go/2026-01-02.log", "[00:00:00] <bo> a\n"+stamp+" <bo> b\n", time.UTC)
		if err != nil || len(got) != 2 || !strings.HasPrefix(got[1], want) {
			t.Errorf("%s gave %q, %v", stamp, got, err)
		}
	}
}

func TestWeeChatsCustomisedPrefixesAreNotSpeakers(t *testing.T) {
	lines := []string{
		"→\tbo (u@h) has joined #go", "ℹ\tTopic for #go is \"x\"", "\x1b[32m<@bo>\x1b[0m\thi", "⚡\tbo waves", "^_^\tcy (u@h) has joined #go", "^_^\tsaid he",
		"QUIT\tbo (u@h) has quit", "QUIT\tcy (u@h) has quit", "◀▬▬\tbo (u@h) a quitté #go",
	}
	want := []string{
		"02 03:04 :bo!u@h JOIN #go", "skipped", "02 03:04 :bo PRIVMSG #go hi", "02 03:04 :bo PRIVMSG #go :\x01ACTION waves\x01",
		"02 03:04 :^_^ PRIVMSG #go :cy (u@h) has joined #go", "02 03:04 :^_^ PRIVMSG #go :said he",
		"02 03:04 :bo!u@h QUIT :", "02 03:04 :cy!u@h QUIT :", "skipped",
	}
	const stamp = "\n2026-01-02 03:04:05\t"
	if _, got, err := readAll("irc.net.#go.weechatlog", stamp+strings.Join(lines, stamp), time.UTC); !slices.Equal(got, want) {
		t.Errorf("got %v:\n%s", err, strings.Join(got, "\n"))
	}
}

func TestIrssisTranslatedDateGivesWayToThatOfTheName(t *testing.T) {
	const log = "--- Log opened Mo Mär 02 03:00:00 2026\n03:04 < bo> hi\n"
	if _, got, err := readAll("net/#go.2026-03-02.log", log, time.UTC); !slices.Equal(got, []string{"02 03:04 :bo PRIVMSG #go hi"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, got, err := readAll("net/#go.log", log, time.UTC); err == nil {
		t.Errorf("without any date, got %q", got)
	}
}

func TestHexChatsDates(t *testing.T) {
	for log, want := range map[string]string{
		"Dec 31 23:59:00 <bo>\ta|Jan 01 00:01:00 <bo>\ta|Dec 30 10:00:00 <bo>\ta|Mar 05 10:00:00 <bo>\ta": "2025-12-31 2026-01-01 2025-12-30 2026-03-05",
		"déc. 31 23:59:00 <bo>\ta|janv. 01 00:01:00 <bo>\ta|janv. 30 10:00:00 <bo>\ta":                    "2025-12-31 2026-01-01 2026-01-30",
		"[23:59:00] <bo>\ta|[00:01:00] <bo>\ta":                                                           "2025-12-31 2026-01-01",
	} {
		text := "**** BEGIN LOGGING AT Wed Dec 31 23:00:00 2025\n" + strings.ReplaceAll(log, "|", "\n")
		r, err := chatlog.NewReader(strings.NewReader(text), "net/#go.log", time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for e, err := r.Next(); err == nil; e, err = r.Next() {
			got = append(got, e.Time.Format(time.DateOnly))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q", log, got)
		}
	}
}

func TestHexChatsRemarksAreNotActions(t *testing.T) {
	for marker, remark := range map[string]string{"DÉBUT DU JOURNAL À": "*\tbo a quitté (x)", "BEGIN LOGGING AT": "*\tbo sets quiet on *!*@h", "ENDING LOGGING AT": ">NickServ<\tidentify x"} {
		text := "**** " + marker + " Fri Jan  2 03:00:00 2026\nJan 02 03:04:05 <bo>\thi\nJan 02 03:04:06 " + remark
		if _, got, err := readAll("net/#go.log", text, time.UTC); !slices.Equal(got, []string{"02 03:04 :bo PRIVMSG #go hi", "skipped"}) {
			t.Errorf("%q gave %q, %v", remark, got, err)
		}
	}
}

// BenchmarkSmallLog times a file that is no longer than the sample, as most daily logs are.
func BenchmarkSmallLog(b *testing.B) {
	for path, line := range map[string]string{
		"net/#go/2026-01-02.log": "[03:04:05] <nick%d> some words of talk\n", "irc.net.#go.weechatlog": "2026-01-02 03:04:05\tnick%d\tsome words of talk\n",
	} {
		var log strings.Builder
		for i := range 100 {
			fmt.Fprintf(&log, line, i)
		}
		b.Run(filepath.Ext(path), func(b *testing.B) {
			for b.Loop() {
				if _, err := chatlog.NewReader(strings.NewReader(log.String()), path, time.UTC); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
