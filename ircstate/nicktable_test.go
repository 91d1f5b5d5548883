package ircstate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/sluice/internal/testkit/seeded"
)

func TestNickTableAgreesWithAMap(t *testing.T) {
	seeded.Check(t, 100, func(t *rapid.T) {
		var d nickTable
		s := newStore()
		model := map[string]*Person{}
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 90), 300, 300).Draw(t, "toggled") {
			nick := fmt.Sprint("nick", n)
			if p := model[nick]; p != nil {
				d.remove(ASCII, p)
				d.remove(ASCII, p)
				delete(model, nick)
			} else {
				model[nick] = s.newPerson(record{nick: strings.ToUpper(nick), address: "!u@h"})
				d.add(ASCII, model[nick])
			}
			if got := d.find(ASCII, nick); got != model[nick] || d.count != len(model) {
				t.Fatalf("%s is %v among %d, want %v among %d", nick, got, d.count, model[nick], len(model))
			}
		}
		for nick, p := range model {
			if d.find(ASCII, nick) != p || !slices.Contains(d.list(), p) {
				t.Fatalf("%s is lost", nick)
			}
		}
	})
}
