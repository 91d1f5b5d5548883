package web

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

// BenchmarkPages renders pages of a bouncer with 1,000 users, one of whom has 10 million messages in 100 channels.
func BenchmarkPages(b *testing.B) {
	const users, channels, messages = 1000, 100, 10_000_000
	s := newScene(b)
	disabled := func() admin.Values { return admin.Values{"disabled": {"true"}} }
	for i := range users {
		name := fmt.Sprintf("user%03d", i)
		s.check(s.b.Accounts.AddUser(name, password, false))
		s.addNetwork(name, "net", disabled())
	}
	s.addNetwork("root", "net", disabled())
	histories, err := s.b.Histories.Of("root", "net")
	s.check(err)
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := make([]string, 20_000)
	for i := range vocabulary {
		for range 3 + random.IntN(7) {
			vocabulary[i] += string(rune('a' + random.IntN(26)))
		}
	}
	vocabulary[0] = "common"
	words := rand.NewZipf(random, 1.1, 1, uint64(len(vocabulary)-1))
	for i := range messages {
		channel := fmt.Sprint("#c", i%channels)
		var line strings.Builder
		fmt.Fprintf(&line, ":nick%d!u@h PRIVMSG %s :", random.IntN(500), channel)
		for range 10 {
			line.WriteString(vocabulary[words.Uint64()] + " ")
		}
		if i == 0 {
			line.WriteString("needle")
		}
		histories[0].Append(&storage.Record{Time: storage.At(firstLine.Add(time.Duration(i) * time.Second)), Kind: storage.Chat, Line: line.String()}, channel)
		if i%1000 == 0 {
			_, err := s.b.Histories.Import(histories[0], channel, nil) // which flushes, and waits for the disk
			s.check(err)
		}
	}
	s.check(s.b.Close())
	s.open()
	s.check(s.b.Start())
	root := s.logIn("root")
	for _, page := range [][2]string{
		{"networks", "/"}, {"settings", "/network/net"}, {"users", "/users"}, {"buffers", "/history"},
		{"latest", "/history/read?network=net&buffer=%23c7"}, {"date", "/history/read?network=net&buffer=%23c7&date=2026-04-20"},
		{"search-common", "/history/search?q=common"}, {"search-once", "/history/search?q=needle"},
		{"search-nick", "/history/search?from=nick7"}, {"search-short-absent", "/history/search?q=q9"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				root.get(page[1]).is(http.StatusOK)
			}
		})
	}
}
