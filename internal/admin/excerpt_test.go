package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

func TestSearchWithoutAnIndexGoesBackInStepsAndFindsEachHitOnce(t *testing.T) {
	defer func(old int) { searchBlocks = old }(searchBlocks)
	searchBlocks = 4
	b, err := bouncer.Open(t.TempDir(), "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	userErr := b.Accounts.AddOutsideUser("al", false)
	_, networkErr := b.Networks.Add(storage.Network{User: "al", Name: "net", URL: "irc://irc.test"}, nil)
	histories, err := b.Histories.Of("al", "")
	if err := errors.Join(userErr, networkErr, err); err != nil {
		t.Fatal(err)
	}
	for i := range 6000 {
		channel := fmt.Sprint("#", i%3)
		histories[0].Append(&storage.Record{Time: storage.Millis(1000 + i/7), Kind: storage.Chat, Line: fmt.Sprintf(":bo PRIVMSG %s :<%d> <only%d>", channel, i%50, i)}, channel)
	}
	if _, _, err := b.Histories.Compact(); err != nil { // which commits the blocks
		t.Fatal(err)
	}
	env, find := Env{Bouncer: b, Caller: accounts.Local}, FindMessages{Text: "<7>"}
	found, total, steps := map[string]bool{}, 0, 0
	for more := true; more; steps++ {
		e, err := find.Run(t.Context(), env)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range e.Lines {
			found[l.Line], total = true, total+1
		}
		find.Before, more = e.Unsearched, e.Unsearched != storage.SortKey{}
	}
	if len(found) != 120 || total != 120 || steps < 4 {
		t.Errorf("found %d, of which %d differ, in %d steps", total, len(found), steps)
	}
	if e, err := (FindMessages{Text: "<only0>"}).Run(t.Context(), env); err != nil || len(e.Lines) != 1 {
		t.Errorf("a long word gives %v, %v", e, err)
	}
}
