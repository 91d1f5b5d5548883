package rules

import (
	"testing"

	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
)

// FuzzRule checks that a valid rule survives the SLUICE command, and that the index finds what the rule alone would.
func FuzzRule(f *testing.F) {
	f.Add("/go(pher)?s|ß+/", "\x02Gophers", "bo", "b", "h")
	f.Add("*!~b?@*.example.org", "hi", "Bo[1]", "~bo", "a.example.org")
	f.Add("10.0.0.0/8", "hi", "bo", "b", "10.1.2.3")
	f.Fuzz(func(t *testing.T, match, text, nick, user, host string) {
		m := &Message{Command: "PRIVMSG", Sender: hostmask.Person{Nick: nick, User: user, Host: host}, Text: text}
		for _, r := range []Rule{{Kind: Highlight, Match: match}, {Kind: Ignore, Match: match}} {
			if r.Validate() != nil {
				continue
			}
			if back, _ := FromParams(r.Params(), "home"); back != r {
				t.Errorf("%+v comes back as %+v", r, back)
			}
			s := NewSet([]Rule{r}, ircstate.RFC1459)
			got := s.Ignores(m) || s.everywhere.highlights.match(text)
			want := got
			if source, ok := r.pattern(); ok {
				p, _ := compilePattern(source)
				want = p.MatchString(displayed(text))
			} else if r.Kind == Ignore && !r.IsNick() {
				syntax := hostmask.Syntax{Mapping: ircstate.RFC1459, Account: accountPrefixes}
				want = !isServer(m.Sender) && syntax.Matches(hostmask.Complete(match), m.Sender)
			}
			if got != want {
				t.Errorf("%+v on %+v is %v, want %v", r, m, got, want)
			}
		}
	})
}
