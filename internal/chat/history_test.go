package chat

import (
	"testing"

	"example.com/sluice/engine"
)

// withHistory opens a conversation with bo, and leaves the request for its latest page to be answered.
func withHistory(t *testing.T, caps string, test func(*session)) {
	t.Helper()
	connect(t, chathistoryCap+" "+caps, engine.Config{}, func(s *session) {
		test(s.run("open bo\n-> CHATHISTORY LATEST bo * 100"))
	})
}

func TestPagingGoesBackUntilAPageIsEmpty(t *testing.T) {
	withHistory(t, "", func(s *session) {
		s.history("bo", 3, 4).run("top\ntop\n-> CHATHISTORY BEFORE bo msgid=3 100\nnever CHATHISTORY...")
		s.history("bo", 1, 2).run("shows bo: 1 | bo: 2 | bo: 3 | bo: 4\nis buffers: bo=2@2\ntop\n-> CHATHISTORY BEFORE bo msgid=1 100")
		s.history("bo", 1, 0).run("top\nwait 1s\nnever CHATHISTORY...")
	})
}

func TestCatchingUpLeavesNoGap(t *testing.T) {
	withHistory(t, "", func(s *session) {
		b := s.history("bo", 1, 2).Current
		catchUp := func(first, last int) {
			b.History.fetchLatest()
			s.settle()
			s.history("bo", first, last)
		}
		catchUp(2, 101)
		s.check(match("bo: 1", describeLines(b)[0]))
		catchUp(201, 300)
		s.check(match("bo: 201", describeLines(b)[0]))
		s.run("top\n-> CHATHISTORY BEFORE bo msgid=201 100")
	})
}

func TestSearchResultIsShownApartFromItsBuffer(t *testing.T) {
	withHistory(t, searchCap, func(s *session) {
		var results []Result
		s.check(Search(s.history("bo", 90, 91).Current, "5", func(found []Result, _ error) { results = found }))
		s.run(`
			-> SEARCH text=5;in=bo
			<- :irc.test BATCH +s soju.im/search
			<- @batch=s;msgid=5;time=1999-01-01T00:00:05.000Z :bo!u@h PRIVMSG me :5
			<- :irc.test BATCH -s
			wait 1s
		`)
		if len(results) != 1 {
			s.Fatalf("found %v", results)
		}
		var found *Line
		var context *Buffer
		results[0].Open(func(b *Buffer, l *Line) { context, found = b, l })
		s.run("-> CHATHISTORY AROUND bo msgid=5 100").history("bo", 4, 6)
		if found != context.Lines.At(1) || context.Unread.Count() > 0 {
			s.Errorf("found %v, with %d unread", found, context.Unread.Count())
		}
		s.check(match("bo: 90", describeLines(s.Current)[0]))
		context.History.Showing(pageSize, 2)
		s.run("-> CHATHISTORY AFTER bo msgid=6 100")
	})
}

func TestHistoryFromSluiceDoesNotWaitForTheNetwork(t *testing.T) {
	connect(t, "labeled-response "+chathistoryCap, engine.Config{}, func(s *session) {
		s.run(`
			<- :irc.test 005 me SLUICE :are supported
			<- :me!u@h JOIN #go
			<- :irc.test 366 me #go :End
			-> ...CHATHISTORY LATEST #go...
		`)
	})
}
