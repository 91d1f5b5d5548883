package storage_test

import (
	"fmt"
	"os"
	"time"

	"example.com/sluice/storage"
)

// History can be searched as soon as it is appended. Errors are left out here.
func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	store, _ := storage.Open(dir, func(error) {})
	defer store.Close()
	_ = store.AddUser(storage.User{Name: "al"})
	id, _ := store.AddNetwork(storage.Network{User: "al", Name: "net"}, nil)

	history, _ := store.Log(id)
	for _, text := range []string{"a Zeppelin", "a balloon"} {
		history.Append(&storage.Record{Time: storage.At(time.Now()), Kind: storage.Chat, Line: ":bo!b@h PRIVMSG #go :" + text}, "#go")
	}
	found, _ := history.Buffer("#go").Read(storage.Query{Kinds: storage.Chat, Text: "zepp", Limit: 10})
	for _, record := range found {
		fmt.Println(record.Line)
	}
	// Output: :bo!b@h PRIVMSG #go :a Zeppelin
}
