package bouncer

import (
	"testing"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

func (s *scene) addRule(r rules.Rule) *scene {
	s.t.Helper()
	_, err := s.bouncer.Rules.Add("al", r)
	s.ok(err)
	return s
}

func TestAnIgnoredMaskIsHiddenEverywhereUntilTheRuleGoes(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel("message-tags", "bo").attach("A", "message-tags batch draft/chathistory").attach("B", "batch").run("B.cut")
		s.addRule(rules.Rule{Kind: rules.Ignore, Match: "*!*@bo.host"}).run(`
			<- :bo!u@bo.host PRIVMSG #go :spam me
			<- :other!u@bo.host NOTICE me :spam
			<- @+typing=active :bo!u@bo.host TAGMSG #go
			<- @+draft/react=x;+draft/reply=1 :bo!u@bo.host TAGMSG #go
			<- :bo!u@bo.host INVITE me #spam
			<- :bo!u@bo.host PRIVMSG me :`+"\x01VERSION\x01"+`
			A!
			silence NOTICE ...
			A> CHATHISTORY LATEST #go * 10
			A> SEARCH text=spam
			A> CHATHISTORY TARGETS timestamp=1999-01-01T00:00:00.000Z timestamp=2100-01-01T00:00:00.000Z 10
			A! ...spam...
			A! ...TARGETS other ...
		`).logIn("B", "batch").run(`
			B! ...spam...
			A> SLUICE DELRULE ignore all *!*@BO.host
			A> CHATHISTORY LATEST #go * 10
			A<< ...PRIVMSG #go :spam me
			A> CHATHISTORY TARGETS timestamp=1999-01-01T00:00:00.000Z timestamp=2100-01-01T00:00:00.000Z 10
			A<< ...TARGETS other ...
		`)
	})
}

func TestAnIgnoredAccountHoldsWithoutAccountTagAndAfterARestart(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel("extended-join account-notify").attach("A", "batch draft/chathistory").run(`
			<- :bo!u@h JOIN #go robert :Bo
			<- :bo!u@h PRIVMSG #go :spam before
			A<< :bo!u@h PRIVMSG #go :spam before
			A> SLUICE ADDRULE ignore network account:Robert
			<- :bo!u@h NICK cy
			<- :cy!u@h PRIVMSG #go :spam after
			<- :cy!u@h ACCOUNT *
			<- :cy!u@h PRIVMSG #go :logged out
			A! ...spam...
			A.cut
			restart
		`).attach("A", "batch draft/chathistory").run(`
			A> CHATHISTORY LATEST #go * 10
			A! ...spam...
			A<< ...PRIVMSG #go :logged out
		`)
	})
}

func TestBlockingIsAnIgnoreOfANick(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel("", "bo").attach("A", "batch draft/metadata-2").run(`
			A> METADATA * SUB soju.im/blocked
			A> METADATA bo SET soju.im/blocked 1
			A> SLUICE RULES
			A<< SLUICE RULE ignore network bo
			A> SLUICE DELRULE ignore all bo
			A<< FAIL SLUICE INVALID_RULE :there is no ignore of bo on all networks, but there is one on net
			A> SLUICE DELRULE ignore network BO
			A<< METADATA bo soju.im/blocked * :0
			A> SLUICE ADDRULE ignore network cy
			A<< METADATA cy soju.im/blocked * :1
			A> METADATA cy SET soju.im/blocked 0
			skip
			A> SLUICE RULES
			A!
			A> METADATA bo/discord SET soju.im/blocked 1
			<- :bo/discord!u@bridge PRIVMSG #go :by a bridge
			A! ...by a bridge
		`)
	})
}

func TestADeviceIsToldTheDecisionLiveAndInHistory(t *testing.T) {
	play(t, func(s *scene) {
		s.register("message-tags", "STATUSMSG=@").serve().join("bo").attach("A", "batch draft/chathistory draft/metadata-2 sluice/attention").run(`
			A> SLUICE ADDRULE highlight #GO :new release
			<- :bo!u@h PRIVMSG @#go :a New Release
			A< @sluice/attention=highlight,notify :bo!u@h PRIVMSG @#go :a New Release
			<- @sluice/attention=highlight :bo!u@h PRIVMSG #go :no news
			A< :bo!u@h PRIVMSG #go :no news
			<- :bo!u@h PRIVMSG me :new release
			A< @sluice/attention=notify :bo!u@h PRIVMSG me :new release
			A> SLUICE NOTIFY #go all
			A< SLUICE NOTIFY #go all
			<- :bo!u@h PRIVMSG #go :any thing
			A< @sluice/attention=notify :bo!u@h PRIVMSG #go :any thing
			A> METADATA #go SET soju.im/muted 1
			A> SLUICE NOTIFY #go
			A<< SLUICE NOTIFY #go nothing
			A> SEARCH sluice/attention=highlight
			A! ...no news
			A<< ...sluice/attention=highlight :bo!u@h PRIVMSG @#go :a New Release
			A> SLUICE NOTIFY #go loud
			A<< FAIL SLUICE INVALID_LEVEL ...
		`)
	})
}

func TestAHighlightReattachesAndBecomesANoticeUnlessItsSenderIsIgnored(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel("", "bo").addRule(rules.Rule{Kind: rules.Highlight, Match: "/v\\d+/"}).addRule(rules.Rule{Kind: rules.Ignore, Match: "cy"})
		s.ok(s.bouncer.Networks.Named("al", "net").DetachChannel("#go"))
		for _, c := range []struct {
			nick string
			told int
		}{{"cy", 0}, {"bo", 1}} {
			s.runf("wait 10s\n<- :%s!u@h PRIVMSG #go :v2 is out", c.nick).wantTold("mentioned you", c.told)
			channels, err := s.bouncer.Networks.Named("al", "net").Channels()
			s.ok(err)
			if detached := channels[0].On&storage.Detached != 0; detached != (c.told == 0) {
				t.Fatalf("after %s spoke, detached is %t", c.nick, detached)
			}
		}
	})
}

func TestRulesFollowARenameAndGoWithTheirNetwork(t *testing.T) {
	play(t, func(s *scene) {
		s.addRule(rules.Rule{Kind: rules.Highlight, Match: "word", Channel: "#go"})
		s.ok(s.bouncer.Networks.Update("al", "net", func(n *storage.Network) { n.Name = "new" }, nil))
		if list, err := s.bouncer.Rules.List("al"); err != nil || len(list) != 1 || list[0].Where() != "in #go on new" {
			t.Fatalf("after a rename: %v, %v", list, err)
		}
		s.ok(s.bouncer.Networks.Remove("al", "new"))
		if rows, err := network.RuleTable(s.bouncer.store).All("al"); err != nil || len(rows) != 0 {
			t.Fatalf("after a removal: %v, %v", rows, err)
		}
	})
}

func TestLevelIsForOneBuffer(t *testing.T) {
	play(t, func(s *scene) {
		if s.bouncer.Rules.SetLevel("al", "net", "#a,#b", rules.All) == nil {
			t.Error("a list of channels was taken for one")
		}
	})
}
