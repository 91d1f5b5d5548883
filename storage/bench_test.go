package storage

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

const (
	benchRecords = 5000
	rareWord     = "zeppelin"
)

// chatter returns messages a second apart from 100 people. One in 1,000 has rareWord.
func chatter() []Record {
	random := rand.New(rand.NewPCG(1, 2))
	rank := rand.NewZipf(random, 1.05, 2.7, 8000)
	word := func(n uint64) string { return strconv.FormatUint(mix(n+1), 36)[:3+n%6] }
	records := make([]Record, benchRecords)
	for i := range records {
		who := random.Uint64N(100)
		line := fmt.Sprintf(":%s!~%s@%s.test PRIVMSG #go :the", word(who), word(who+100), word(who+200))
		for range 1 + random.IntN(16) {
			line += " " + word(rank.Uint64())
		}
		if i%1000 == 0 {
			line += " " + rareWord
		}
		records[i] = Record{Time: Millis(i) * 1000, Kind: Chat, ID: fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()), Line: line}
	}
	return records
}

func benchLog(b *testing.B) *Log {
	b.Helper()
	b.ReportAllocs()
	s, id := withNetwork(b, b.TempDir())
	b.Cleanup(func() { ok(b, s.Close()) })
	return must(s.Log(id))
}

// BenchmarkAppend includes the journal and the checkpoints.
func BenchmarkAppend(b *testing.B) {
	l, records := benchLog(b), chatter()
	names := []string{"#a", "#b", "#c", "#d", "#e", "#f", "#g", "#h"}
	for i := 0; b.Loop(); i++ {
		r := records[i%len(records)]
		r.Time = Millis(i)
		l.Append(&r, names[i%len(names)])
		if i%100 == 0 {
			l.store.FlushAndThrottle()
		}
	}
}

func benchRead(b *testing.B, q Query, want int) {
	b.Helper()
	l := benchLog(b)
	for _, r := range chatter() {
		l.Append(&r, "#go")
	}
	ok(b, l.store.writer.checkpoint())
	q.Kinds, q.Newest, q.Limit = Visible, true, 100
	for b.Loop() {
		if got := len(must(l.Buffer("#go").Read(q))); got != want {
			b.Fatalf("got %d records, want %d", got, want)
		}
	}
}

func BenchmarkPage(b *testing.B) { benchRead(b, Query{Before: StartOf(benchRecords / 2 * 1000)}, 100) }

func BenchmarkSearch(b *testing.B) {
	b.Run("absent", func(b *testing.B) { benchRead(b, Query{Text: "dirigible"}, 0) })
	b.Run("too short to filter", func(b *testing.B) { benchRead(b, Query{Text: "~q"}, 0) })
	b.Run("rare", func(b *testing.B) { benchRead(b, Query{Text: rareWord}, benchRecords/1000) })
	b.Run("common", func(b *testing.B) { benchRead(b, Query{Text: "the"}, 100) })
}

// BenchmarkCheckpointOfManyNetworks is a large host's checkpoint: a record or two for each of very many buffers.
func BenchmarkCheckpointOfManyNetworks(b *testing.B) {
	const networks, channels = 1000, 10
	s, _ := withNetwork(b, b.TempDir())
	defer s.Close()
	logs := make([]*Log, networks)
	for i := range logs {
		logs[i] = must(s.Log(must(s.AddNetwork(Network{User: "al", Name: fmt.Sprint("net", i)}, nil))))
	}
	records, next := chatter(), 0
	b.ReportAllocs()
	for b.Loop() {
		for _, log := range logs {
			for range 2 {
				r := records[next%len(records)]
				r.Time, next = Millis(next), next+1
				log.Append(&r, fmt.Sprint("#room", next*7919%10007%channels))
			}
		}
		ok(b, s.writer.checkpoint())
	}
}
