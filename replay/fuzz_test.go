package replay_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/replay"
)

// fuzzReader checks that no file can crash a replay, or make up more messages than it has lines.
func fuzzReader(f *testing.F, format replay.Format, seeds ...string) {
	f.Helper()
	for path, c := range realLogs {
		if lines := strings.SplitAfter(read(f, path), "\n"); c.format == format {
			seeds = append(seeds, strings.Join(lines[:8], ""), strings.Join(lines[40:48], ""))
		}
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, log string) {
		p, _ := load(log, replay.Options{Format: format})
		if p != nil && p.Played > strings.Count(log, "\n")+1 {
			t.Errorf("played %d messages", p.Played)
		}
	})
}

func FuzzCapture(f *testing.F)       { fuzzReader(f, replay.Sluice) }
func FuzzIrssi(f *testing.F)         { fuzzReader(f, replay.Irssi) }
func FuzzWeeChat(f *testing.F)       { fuzzReader(f, replay.WeeChat) }
func FuzzWeeChatScreen(f *testing.F) { fuzzReader(f, replay.WeeChatScreen) }
func FuzzZNC(f *testing.F)           { fuzzReader(f, replay.ZNC) }
func FuzzSoju(f *testing.F)          { fuzzReader(f, replay.Soju) }

func FuzzBare(f *testing.F) {
	fuzzReader(f, replay.Bare, "JOIN #go\n:me!u@h JOIN #go\n:s 353 me = #go :@bo\n:bo!u@h PRIVMSG me :hi\n:s 761 * bo avatar * a")
}

func FuzzErgo(f *testing.F) {
	fuzzReader(f, replay.Ergo, "2026-01-02T03:04:05.124Z : debug : useroutput : s00001 : al : -> : :s 001 al :Hi")
}

func FuzzDetection(f *testing.F) {
	fuzzReader(f, "", ">> PING x", "[03:04:05] <bo> hi", "\xff\xfeP\x00I\x00")
}

// FuzzCore feeds a live engine anything at all. A line that begins with > is the user's, and one of dots is a wait.
func FuzzCore(f *testing.F) {
	const start = "CAP * LS :batch draft/metadata-2 draft/multiline=max-bytes=900 sasl\nCAP * ACK :batch draft/metadata-2 draft/multiline\n" +
		"001 me :Hi\n005 me WHOX MONITOR=1 :are supported\n376 me :End\n:me!u@h JOIN #go\n353 me = #go :me @bo!u@h\n366 me #go :End\n"
	for _, seed := range []string{
		":bo!u@h PRIVMSG #go :hi\n..\nBATCH +1 metadata bo\n@batch=1 761 me bo avatar * a\nBATCH -1\n:bo!u@h NICK cy\n:cy!u@h QUIT",
		">WHO #go %nf\n354 me bo H+\n:s MODE #go -o+k bo key\n.\n315 me #go :End\n005 me CASEMAPPING=ascii PREFIX=(y)! :x",
		">METADATA * SET a :b\nFAIL METADATA RATE_LIMITED me a 3 :Wait\n774 * #go 1\n....\nCAP me DEL :draft/metadata-2\n731 me :cy",
		":bo!u@h BATCH +m draft/multiline #go\n@batch=m :bo!u@h PRIVMSG #go :a\nBATCH -m\n>PART #go\n:s KICK #go me\nERROR :Flood",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := replay.NewSession(engine.Config{Nick: "me", Monitor: []string{"cy", "di"}})
		if err != nil {
			t.Fatal(err)
		}
		s.Connect()
		for line := range strings.SplitSeq(start+text, "\n") {
			switch {
			case strings.HasPrefix(line, ">"):
				m, _ := ircmsg.ParseLine(line[1:])
				s.Do(func(c *engine.Core) { _, _ = c.Send(m) })
			case strings.HasPrefix(line, "."):
				s.Wait(50 * time.Millisecond << min(2*len(line), 12))
			default:
				s.Receive(line)
			}
			if deadline := s.Core().Deadline(); !deadline.IsZero() && !deadline.After(s.Now()) {
				s.Wait(1)
				if !s.Core().Deadline().IsZero() && s.Core().Deadline().Before(s.Now()) {
					t.Fatalf("after %q the engine would spin", line)
				}
			}
		}
		checkInvariants(t, s)
	})
}

func checkInvariants(t *testing.T, s *replay.Session) {
	t.Helper()
	for _, sent := range s.Sent {
		if strings.ContainsAny(sent.Line, "\r\n\x00") {
			t.Fatalf("sent %q", sent.Line)
		}
	}
	for _, channel := range s.Core().State().Channels() {
		for member := range channel.Members() {
			if s.Core().State().Person(member.Name()) != member.Person {
				t.Fatalf("%s is in %s and not on the network", member.Name(), channel.Name())
			}
		}
	}
}

// FuzzMasking checks that a capture holds one line for each that it is given.
func FuzzMasking(f *testing.F) {
	for _, seed := range []string{"MODE #a +kl-k a 5 :b", "PRIVMSG NickServ :IDENTIFY a b", ":s 322 me #a 1 :[+k a] b", "@a :b JOIN a b", " \nPASS x"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, line string, sent bool) {
		var file strings.Builder
		capture := replay.NewCapture(&file)
		capture.Record(replay.Epoch, sent, line)
		if err := capture.Close(); err != nil || strings.Count(file.String(), "\n") != 1 {
			t.Errorf("wrote %q, %v", file.String(), err)
		}
	})
}
