package rules

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
)

var bo = hostmask.Person{Nick: "Bo[x]", User: "~bo", Host: "a.Spam.test", Account: "Robert"}

func highlighted(match, text string) bool {
	set := NewSet([]Rule{{Kind: Highlight, Match: match}}, ircstate.RFC1459)
	return set.Decide(&Message{Command: "PRIVMSG", Sender: bo, Channel: "#go", Text: text}, "me", Default).Highlight
}

func TestHighlights(t *testing.T) {
	for _, c := range []struct {
		match   string
		yes, no []string
	}{
		{"sluice", []string{"SLUICE!", "a sluice-gate", "sluices sluice", "slu\x02ic\x0fe", "\x0304sluice", "\x01ACTION likes Sluice\x01", "用sluice吧"}, []string{"sluices", "a_sluice", "ésluice", "sluice2", ""}},
		{"action", []string{"take action"}, []string{"\x01ACTION waves\x01"}},
		{"go", []string{"go", "let's Go."}, []string{"going", "ago"}},
		{"c++", []string{"C++17", "in c++"}, []string{"abc++", "c"}},
		{"new release", []string{"a New Release!"}, []string{"new releases"}},
		{"[x]", []string{"a[X]b"}, []string{"{x}"}},
		{"привет", []string{"ПРИВЕТ, мир"}, []string{"приветствие"}},
		{"οδός", []string{"ΟΔΌΣ"}, []string{"οδόστρωμα"}},
		{"straße", []string{"STRASSE"}, []string{"straßenbahn"}},
		{"café", []string{"CAFE\u0301?"}, []string{"cafe", "cafés"}},
		{"राम", []string{"जय राम"}, []string{"रामायण"}},
		{"東京", []string{"明日東京へ行く"}, []string{"京都"}},
		{`/deploy(ed|ing)\b/`, []string{"reDEPLOYED", "de\x02ploying"}, []string{"deploy", "deployedx"}},
		{`/^\d{3}$/`, []string{"404"}, []string{"4040"}},
		{`/(?-i)SOS|mayday/`, []string{"SOS", "mayday"}, []string{"sos", "Mayday"}},
		{`/ошибк[аи]/`, []string{"ОШИБКА"}, []string{"ошибку"}},
	} {
		for _, text := range slices.Concat(c.yes, c.no) {
			if got := highlighted(c.match, text); got != slices.Contains(c.yes, text) {
				t.Errorf("%s in %q: got %t", c.match, text, got)
			}
		}
	}
}

// The index must never hide a match that the pattern or mask would find by itself.
func TestTheIndexAgreesWithTryingEachRule(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 3000 {
		source := some(5, "a", "Bk", "ß", "Σ", "ab", "|", "?", "*", "+", ".", "(ab|k)", "{2}", "[ab]", "{0,1}")
		mask := some(3, "a", "B[", "*", "?", "ab{") + "!" + some(2, "*", "aba") + "@" + some(3, "*", "ab.", "A", "?")
		set := NewSet([]Rule{{Kind: Ignore, Match: mask}}, ircstate.RFC1459)
		for range 5 {
			p := hostmask.Person{Nick: some(3, "A", "b{", "ab["), User: some(2, "ABA", "x"), Host: some(3, "Ab.", "a")}
			if got := set.Ignores(&Message{Sender: p}); got != (hostmask.Syntax{}).Matches(mask, p) {
				t.Fatalf("%s on %v: got %t", mask, p, got)
			}
		}
		if _, err := compilePattern(source); err == nil {
			text := some(8, "a", "A", "b", "bK", "ẞ", "ς", "ab", " ")
			if got := highlighted("/"+source+"/", text); got != regexp.MustCompile("(?i)"+source).MatchString(text) {
				t.Fatalf("/%s/ in %q: got %t", source, text, got)
			}
		}
	}
}

func TestIgnores(t *testing.T) {
	address := hostmask.Person{Nick: "cy", User: "c", Host: "192.0.2.7"}
	for _, c := range []struct {
		rule    Rule
		mapping ircstate.CaseMapping
		who     hostmask.Person
		want    bool
	}{
		{Rule{Match: "bo{X}"}, ircstate.RFC1459, bo, true},
		{Rule{Match: "bo{X}"}, ircstate.ASCII, bo, false},
		{Rule{Match: "bo{*"}, ircstate.RFC1459, bo, true},
		{Rule{Match: "*.spam.test"}, ircstate.ASCII, bo, true},
		{Rule{Match: "*!~cy@*.spam.test"}, ircstate.ASCII, bo, false},
		{Rule{Match: "account:robert"}, ircstate.ASCII, bo, true},
		{Rule{Match: "account:rob*"}, ircstate.ASCII, bo, true},
		{Rule{Match: "account:*"}, ircstate.ASCII, address, false},
		{Rule{Match: "192.0.2.0/24"}, ircstate.ASCII, address, true},
		{Rule{Match: "192.0.3.0/24"}, ircstate.ASCII, address, false},
		{Rule{Match: "ÉMI*"}, ircstate.PRECIS, hostmask.Person{Nick: "émile"}, true},
		{Rule{Match: "*"}, ircstate.ASCII, hostmask.Person{Nick: "irc.test"}, false},
		{Rule{Match: "cy", Channel: "#GO"}, ircstate.ASCII, address, true},
		{Rule{Match: "cy", Channel: "#rust"}, ircstate.ASCII, address, false},
	} {
		c.rule.Kind = Ignore
		if err := c.rule.Validate(); err != nil {
			t.Error(err)
		}
		if got := NewSet([]Rule{c.rule}, c.mapping).Ignores(&Message{Sender: c.who, Channel: "#go"}); got != c.want {
			t.Errorf("%v on %v: got %t", c.rule, c.who, got)
		}
	}
}

func TestWhatNotifiesAtEachLevel(t *testing.T) {
	service := hostmask.Person{Nick: "ChanServ", User: "s", Host: "services"}
	for _, c := range []struct {
		m    Message
		want []Level
	}{
		{Message{Command: "PRIVMSG", Sender: bo, Channel: "#go", Text: "hi"}, []Level{All}},
		{Message{Command: "PRIVMSG", Sender: bo, Channel: "#go", Text: "hi Me"}, []Level{Default, All, Mentions}},
		{Message{Command: "PRIVMSG", Sender: bo, ToUs: true, Text: "hi"}, []Level{Default, All}},
		{Message{Command: "NOTICE", Sender: bo, ToUs: true, Text: "hi me"}, nil},
		{Message{Command: "NOTICE", Sender: bo, Channel: "#go", Text: "hi me"}, []Level{All}},
		{Message{Command: "NOTICE", Sender: service, Channel: "#go", Text: "hi me"}, nil},
		{Message{Command: "PRIVMSG", Sender: hostmask.Person{Nick: "irc.test"}, ToUs: true, Text: "hi me"}, nil},
		{Message{Command: "TAGMSG", Sender: bo, ToUs: true}, nil},
		{Message{Command: "INVITE", Sender: bo, Channel: "#go", ToUs: true}, []Level{Default, All, Mentions}},
		{Message{Command: "INVITE", Sender: bo, Channel: "#go"}, nil},
	} {
		for _, level := range []Level{Default, All, Mentions, Nothing} {
			d := new(Set).Decide(&c.m, "me", level)
			if d.Notify != slices.Contains(c.want, level) || ParseTag(d.TagValue()) != d {
				t.Errorf("%v at %s: got %+v", c.m, level, d)
			}
		}
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for want, r := range map[string]Rule{
		"empty":             {Kind: Highlight, Match: " "},
		"200 bytes":         {Kind: Highlight, Match: strings.Repeat("a", MaxLength+1)},
		"control":           {Kind: Highlight, Match: "a\r\nQUIT"},
		"missing closing )": {Kind: Highlight, Match: "/(a/"},
		"too large":         {Kind: Highlight, Match: "/a{900}/"},
		"matches empty":     {Kind: Highlight, Match: "/a*/"},
		"name of a channel": {Kind: Highlight, Match: "a", Channel: "bo"},
		"only people":       {Kind: Ignore, Match: "#go"},
		`"a b" is not`:      {Kind: Ignore, Match: "a b"},
		`"account:" is not`: {Kind: Ignore, Match: "account:"},
		`"a@b!c" is not`:    {Kind: Ignore, Match: "a@b!c"},
		`not "mute"`:        {Kind: "mute", Match: "a"},
	} {
		if _, err := Add(nil, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", r, err, want)
		}
	}
	for format, most := range map[string]int{"w%d": MaxRules, "/p%d/": MaxPatterns} {
		var list []Rule
		var err error
		for i := 0; err == nil && i <= most; i++ {
			list, err = Add(list, Rule{Kind: Highlight, Match: fmt.Sprintf(format, i)})
		}
		if err == nil || len(list) != most {
			t.Errorf("%s: kept %d, want %d and an error", format, len(list), most)
		}
	}
}

func TestRuleThatWouldNeverMatchIsRefused(t *testing.T) {
	for r, valid := range map[Rule]bool{
		{Kind: Highlight, Match: "/deploy/i"}: false, {Kind: Ignore, Match: "/spam/"}: false,
		{Kind: Highlight, Match: "/usr/bin"}: true, {Kind: Ignore, Match: "user/bo"}: true,
	} {
		if err := r.Validate(); (err == nil) != valid {
			t.Errorf("%s: %v", r.Action(), err)
		}
	}
}
