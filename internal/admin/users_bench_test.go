package admin

import (
	"fmt"
	"log/slog"
	"testing"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// BenchmarkListUsers lists 10,000 users who have a network each.
func BenchmarkListUsers(b *testing.B) {
	host, err := bouncer.Open(b.TempDir(), "", slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	defer host.Close()
	for i := range 10_000 {
		name := fmt.Sprint("user", i)
		if err := host.Accounts.AddOutsideUser(name, false); err != nil {
			b.Fatal(err)
		}
		if _, err := host.Networks.Add(storage.Network{User: name, Name: "test", URL: "irc://127.0.0.1:1"}, nil); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if _, err := (ListUsers{}).Run(b.Context(), Env{Bouncer: host, Caller: accounts.Local}); err != nil {
			b.Fatal(err)
		}
	}
}
