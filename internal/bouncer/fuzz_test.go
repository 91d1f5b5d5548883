package bouncer

import (
	"context"
	"io"
	"strings"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/testkit/script"
)

// FuzzDevice sends any lines, before and after a login. The bouncer must go on serving another device.
func FuzzDevice(f *testing.F) {
	f.Add(noise)
	for _, seed := range []string{
		"CHATHISTORY BETWEEN #go msgid=a timestamp=2000-01-01T00:00:00.000Z 5\nCHATHISTORY AROUND #go msgid=s1-1 3\nSEARCH in=#go;text=a;limit=2",
		"BOUNCER CHANGENETWORK 1 realname=x\\s;tls=\nBOUNCER BIND 1\nMARKREAD #go timestamp=x\nMONITOR + a,b\nMONITOR L",
		"METADATA * SUB avatar\nMETADATA #go SET soju.im/muted 1\nMETADATA bo GET a b\nMETADATA *ALL SYNC\nSLUICE VISIBLE bo\nSLUICE DISMISS all",
		"@label=a;+typing=active TAGMSG #go\nWHO #go %tnf,1\nMODE #go b\nPART #go detach\nJOIN #go,0 k\nAWAY *\nREDACT #go a.1\nWHOIS BouncerServ",
		"CAP REQ :sasl -batch\nAUTHENTICATE PLAIN\nAUTHENTICATE AGFsAHg=\nAUTHENTICATE EXTERNAL\nAUTHENTICATE +\nNICK x\nUSER a@b/c 0 * :x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if script.Match("...NETWORK...", strings.ToUpper(strings.ReplaceAll(text, "CHANGENETWORK 1 realname=x", ""))) {
			return // these may rightly end the other device's connection
		}
		play(t, func(s *scene) {
			s.bouncer.Bot = func(context.Context, accounts.Caller, []string, io.Writer) error { return nil }
			s.inChannel(stateCaps, "bo").attach("A", "batch labeled-response draft/metadata-2 message-tags echo-message").attach("B", "")
			s.peer("A").write(text + "\n")
			s.peer("C").write(text + "\n")
			s.run("wait 1s\nB> PING b\nB<< PONG ...")
		})
	})
}

// FuzzUpstream has the server send any lines. What it caused must be stored in a form that can be played after a restart.
func FuzzUpstream(f *testing.F) {
	f.Add(noise)
	for _, seed := range []string{
		"@msgid=a;time=1999-01-01T00:00:00.000Z :bo!u@h PRIVMSG #go :me: hi\n:bo!u@h REDACT #go a\n:bo!u@h PRIVMSG me :\x01PING 1\x01",
		":bo!u@h MODE #go +ok bo key\n:bo!u@h CHGHOST v w\n:bo!v@w NICK cy\n:cy!v@w INVITE me #two\n:cy!v@w KICK #go me\n:me!u@h NICK you",
		"BATCH +h chathistory #go\n@batch=h;msgid=b :bo!u@h TOPIC #go :old\nBATCH -h\nMETADATA bo avatar * :a\n005 me PREFIX=(y)! CASEMAPPING=rfc1459 :x",
		"@msgid=m :bo!u@h BATCH +m draft/multiline #go\n@batch=m :bo!u@h PRIVMSG #go :a\nBATCH -m\n353 me = #far :@+a!b@c\nCAP me DEL :chghost\nERROR :x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		play(t, func(s *scene) {
			s.inChannel(legacyCaps+" draft/multiline", "bo").attach("A", "batch draft/metadata-2 message-tags extended-join").attach("B", "")
			s.peer("").write(text + "\n")
			s.run("wait 1s\nA> PING a\nA<< PONG sluice.bouncer :a\nrestart").logIn("C", "").run("C> PING c\nC<< PONG sluice.bouncer :c")
			if logs := s.logs.String(); strings.Contains(logs, "level=ERROR") {
				t.Error(logs)
			}
		})
	})
}
