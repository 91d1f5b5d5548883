package ircstate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

// feed applies lines and returns the effect of the last.
func feed(t *testing.T, s *ircstate.Tracker, lines string) (effect ircstate.Effect) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		m, err := ircmsg.ParseLine(strings.TrimSpace(line))
		if err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		effect = s.Apply(&m, noon)
	}
	return effect
}

func welcomed(t *testing.T, tokens string) *ircstate.Tracker {
	t.Helper()
	s := ircstate.New()
	feed(t, s, ":s 001 me :Hi\n:s 005 me "+tokens+" :are supported")
	return s
}

func members(s *ircstate.Tracker, channel string) string {
	var list []string
	for m := range s.Channel(channel).Members() {
		list = append(list, m.Name()+m.Prefixes)
	}
	slices.Sort(list)
	return strings.Join(list, " ")
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestISupportEscapesAndRemoval(t *testing.T) {
	s := welcomed(t, `NETWORK=My\x20Net\x5C\x3d BAD=\xZZ CHANTYPES=! WHOX TARGMAX=JOIN:,KICK:4`)
	support := s.ISupport()
	name, _ := support.Get("NETWORK")
	check(t, "NETWORK", name, `My Net\=`)
	check(t, "KICK targets", support.MaxTargets("KICK"), 4)
	check(t, "JOIN targets", support.MaxTargets("JOIN"), 0)
	check(t, "# is a channel", support.IsChannel("#a"), false)
	feed(t, s, ":s 005 me -CHANTYPES -WHOX -TARGMAX :are supported")
	check(t, "# is a channel again", support.IsChannel("#a"), true)
	check(t, "tokens", strings.Join(support.Tokens(), " "), `BAD=\x5CxZZ NETWORK=My\x20Net\x5C\x3D`)
}

func TestCaseMappings(t *testing.T) {
	for tokens, want := range map[string]string{
		"OTHER":                                 "a{|}~É\xc9",
		"CASEMAPPING=rfc1459":                   "a{|}~É\xc9",
		"CASEMAPPING=rfc1459-strict":            "a{|}^É\xc9",
		"CASEMAPPING=strict-rfc1459":            "a{|}^É\xc9",
		"CASEMAPPING=ascii":                     "a[\\]^É\xc9",
		"CASEMAPPING=rfc8265":                   "a[\\]^é\xc9",
		"CASEMAPPING=ascii UTF8MAPPING=rfc8265": "a[\\]^é\xc9",
	} {
		s := welcomed(t, tokens)
		check(t, tokens, s.Fold("A[\\]^É")+s.Fold("\xc9"), want)
	}
	check(t, "composed and decomposed", ircstate.PRECIS.Equal("#É", "#e\u0301"), true)
}

func TestLateMappingRekeysAndKeepsSpelling(t *testing.T) {
	s := welcomed(t, "X")
	feed(t, s, `
		:me!u@h JOIN #A[x]
		:s 353 me = #a{x} :me a[x]
		:s 005 me CASEMAPPING=ascii :are supported
		:a{x}!u@h JOIN #a[X]`)
	check(t, "members", members(s, "#a[x]"), "a[x] a{x} me")
	check(t, "name", s.Channel("#a[x]").Name(), "#A[x]")
	feed(t, s, ":s 005 me CASEMAPPING=rfc1459 :are supported")
	check(t, "members once the two are one", members(s, "#a{x}"), "a[x] me")
}

func TestModeKindsComeFromISupport(t *testing.T) {
	const script = `
		:me!u@h JOIN #c
		:s 353 me = #c :me a b
		:s MODE #c +ooqkl-t+bv a :b
		:s MODE #c +qlkb-l+sv a 5 key *!*@* :a`
	owner := welcomed(t, "PREFIX=(qov)~@+ CHANMODES=b,k,l,st")
	feed(t, owner, script)
	check(t, "members", members(owner, "#c"), "a~@+ b@ me")
	modes, _ := owner.Channel("#c").Modes()
	check(t, "modes", strings.Join(modes, " "), "+ks key")
	check(t, "status", owner.Channel("#c").Status(), "@")

	quiet := welcomed(t, "PREFIX=(ov)@+ CHANMODES=bq,k,l,st")
	feed(t, quiet, script)
	check(t, "members where q is a list", members(quiet, "#c"), "a@+ b@ me")
}

func TestNamesReplacesTheListAndKeepsHiddenRanks(t *testing.T) {
	s := welcomed(t, "X")
	feed(t, s, `
		:me!u@h JOIN #c
		:s 353 me = #c :me +a b
		:s 366 me #c :End
		:s MODE #c +o a
		:s 353 me = #c :me @a
		:new!u@h JOIN #c
		:s 366 me #c :End
		:s 353 me = #elsewhere :x`)
	check(t, "members", members(s, "#c"), "a@+ me new")
	check(t, "b and x are unknown", s.Person("b") == nil && s.Person("x") == nil, true)
}

func TestEachChannelKeepsItsOwnFirstNames(t *testing.T) {
	s := welcomed(t, "PREFIX=(ov)@+")
	feed(t, s, `
		:me!u@h JOIN #a
		:me!u@h JOIN #b
		:s 353 me = #a :me @al
		:s 353 me = #b :me +bo
		:s 353 me = #a :cy
		:s 366 me #a :End
		:me!u@h JOIN #c
		:s 353 me = #c :@me di +ed
		:s 366 me #b :End
		:s 366 me #c :End`)
	check(t, "#a", members(s, "#a"), "al@ cy me")
	check(t, "#b", members(s, "#b"), "bo+ me")
	check(t, "#c", members(s, "#c"), "di ed+ me@")
}

func TestStatusMessageTargets(t *testing.T) {
	support := welcomed(t, "STATUSMSG=@&+ CHANTYPES=#&+").ISupport()
	for target, want := range map[string]string{"@#c": "@ #c", "&#c": "& #c", "&c": " &c", "@+c": "@ +c", "@bo": " @bo", "@": " @"} {
		status, name := support.SplitStatus(target)
		check(t, target, status+" "+name, want)
	}
}

func TestOneRecordPerPerson(t *testing.T) {
	s := welcomed(t, "X")
	feed(t, s, `
		:me!u@h JOIN #a
		:me!u@h JOIN #b
		:bo!u@h JOIN #a acct :Bo B
		:bo!u@h JOIN #b acct :Bo B`)
	bo := s.Person("bo")
	feed(t, s, `
		:bo!u@h NICK Rob
		:Rob!u@h CHGHOST v new.host
		:Rob!v@new.host SETNAME :Rob R
		:Rob!v@new.host AWAY :out
		:Rob!v@new.host ACCOUNT *`)
	account, known := bo.Account()
	realname, _ := bo.Realname()
	check(t, "record", s.Person("rob"), bo)
	check(t, "facts", fmt.Sprint(bo.Mask(), " ", realname, " [", account, "] ", known, bo.Away()), "Rob!v@new.host Rob R [] true true")

	effect := feed(t, s, ":Rob!v@new.host QUIT :one.example two.example")
	check(t, "channels of the quit", strings.Join(effect.Channels, " "), "#a #b")
	check(t, "members", members(s, "#a")+members(s, "#b"), "meme")
}

func TestTopic(t *testing.T) {
	s := welcomed(t, "X")
	feed(t, s, ":me!u@h JOIN #caf\xe9\n:s 332 me #caf\xe9 :ol\xe9\n:s 333 me #caf\xe9 bo 1700000000")
	check(t, "topic", s.Channel("#caf\xe9").Topic(), ircstate.Topic{Text: "ol\xe9", Setter: "bo", Time: time.Unix(1700000000, 0).UTC()})
	feed(t, s, ":cy!u@h TOPIC #caf\xe9 :")
	check(t, "topic", s.Channel("#caf\xe9").Topic(), ircstate.Topic{Setter: "cy!u@h", Time: noon})
}

func TestNonMembersAreBounded(t *testing.T) {
	s := welcomed(t, "X")
	for i := range ircstate.MaxNonMembers + 1 {
		feed(t, s, fmt.Sprintf(":p%d!u@h PRIVMSG me :hi\n:p0!u@h PRIVMSG me :still here", i))
	}
	check(t, "people", len(slices.Collect(s.People())), ircstate.MaxNonMembers+1)
	check(t, "the longest silent is the one forgotten", s.Person("p1") == nil && s.Person("p0") != nil, true)
}

func TestALeftChannelIsNotTakenForTheNext(t *testing.T) {
	s := welcomed(t, "PREFIX=(o)@")
	feed(t, s, ":me!u@h JOIN #old")
	old := s.Channel("#old")
	feed(t, s, ":me!u@h PART #old\n:me!u@h JOIN #new")
	_, member := old.Member(s.Self())
	check(t, "being in #old", member, false)
	check(t, "our channel", slices.Collect(s.Self().Channels())[0].Name(), "#new")
}

func TestChangingWhatWasReturnedChangesNothing(t *testing.T) {
	s := welcomed(t, "NETWORK=Test")
	const say = ":bo!b@h PRIVMSG #go :hi"
	feed(t, s, ":me!u@h JOIN #go\n:bo!b@h JOIN #go\n:s MODE #go +k key")
	describe := func() string {
		modes, _ := s.Channel("#go").Modes()
		return fmt.Sprint(feed(t, s, say).Channels, s.Channels()[0].Name(), modes, s.ISupport().Tokens())
	}
	before := describe()
	modes, _ := s.Channel("#go").Modes()
	clear(modes)
	clear(feed(t, s, say).Channels)
	clear(s.Channels())
	clear(s.ISupport().Tokens())
	if after := describe(); after != before {
		t.Errorf("got %s, want %s", after, before)
	}
}
