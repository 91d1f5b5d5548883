package ircstate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
)

func TestRecordsSurvivePackingAndCompaction(t *testing.T) {
	field := rapid.Custom(func(t *rapid.T) string {
		unit := rapid.SampledFrom([]string{"", "a", "\x00", "\xff\x80", "nick1"}).Draw(t, "unit")
		return strings.Repeat(unit, rapid.SampledFrom([]int{1, 1, 1, 127, 128, 3000, 70_000}).Draw(t, "times"))
	})
	seeded.Check(t, 30, func(t *rapid.T) {
		s, table := newStore(), nickTable{}
		people, model := map[int]*Person{}, map[int]record{}
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 20), 60, 60).Draw(t, "changed") {
			want := record{
				nick: fmt.Sprint("nick", n), address: field.Draw(t, "address"), account: field.Draw(t, "account"),
				realname: field.Draw(t, "realname"), server: field.Draw(t, "server"), whoFlags: field.Draw(t, "flags"),
				known: rapid.SampledFrom([]WhoFields{0, WhoAccount, WhoRealname}).Draw(t, "known"), away: rapid.Bool().Draw(t, "away"),
			}
			if people[n] == nil {
				people[n] = s.newPerson(record{nick: want.nick})
				table.add(ASCII, people[n])
			}
			people[n].update(func(record) record { return want })
			model[n] = want
			s.compact(&table)
			for n, p := range people {
				if p.record() != model[n] {
					t.Fatalf("the record of nick%d has changed", n)
				}
			}
		}
	})
}

func TestPeopleWhoStayDoNotKeepThePagesOfThoseWhoLeft(t *testing.T) {
	tracker := New()
	apply := func(source, command string, params ...string) {
		m := ircmsg.MakeMessage(nil, source, command, params...)
		tracker.Apply(&m, time.Time{})
	}
	apply("s", "001", "me")
	apply("me!u@h", "JOIN", "#go")
	for i := range 10_000 {
		source := fmt.Sprintf("guest%d!user@host.example", i)
		apply(source, "JOIN", "#go")
		if i%100 != 0 {
			apply(source, "QUIT")
		}
	}
	pages := map[*page]bool{}
	for p := range tracker.People() {
		pages[p.page] = true
	}
	if len(pages) > 4 {
		t.Errorf("%d people are spread over %d pages", tracker.people.count, len(pages))
	}
}

func TestTheZeroPersonIsNobody(t *testing.T) {
	if p := new(Person); p.record() != (record{}) || p.channelCount() != 0 {
		t.Errorf("the zero Person has %+v", p.record())
	}
}
