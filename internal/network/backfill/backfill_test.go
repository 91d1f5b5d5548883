package backfill

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A fake is a Filler's store, owner and upstream. The server has a message in #go at each of times.
// Like Ergo, it pages in the order of arrival, and takes an id to mean that message's time.
type fake struct {
	mu      sync.Mutex
	fetches sync.WaitGroup
	filler  *Filler

	noHistory bool
	times     []storage.Millis
	failure   error

	stored  map[string]storage.Millis
	merged  map[storage.Millis]bool
	marks   int
	retries []func()
}

const gapStart, joinedAt storage.Millis = 100_000, 900_000

// newFake returns a connected network that has a gap in #go.
func newFake(t *testing.T) *fake {
	t.Helper()
	store, err := storage.Open(t.TempDir(), func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	if err := store.AddUser(storage.User{Name: "al"}); err != nil {
		t.Fatal(err)
	}
	id, addErr := store.AddNetwork(storage.Network{User: "al", Name: "net"}, nil)
	history, err := store.Log(id)
	if err := errors.Join(addErr, err); err != nil {
		t.Fatal(err)
	}
	f := &fake{stored: map[string]storage.Millis{"#go": gapStart}, merged: map[storage.Millis]bool{}}
	f.filler = New(Config{Store: f, History: history, Upstream: f, Log: slog.New(slog.DiscardHandler)}, maps.Clone(f.stored), &f.fetches)
	f.filler.Connected(t.Context(), f)
	return f
}

func (f *fake) join() {
	f.Do(func(o Owner) { f.filler.Joined(o, "#GO", joinedAt) })
	f.fetches.Wait()
}

func (f *fake) QueueGap(buffer string, from storage.Millis) {
	f.stored[buffer] = from
}
func (f *fake) QueueGapClosed(buffer string)        { delete(f.stored, buffer) }
func (f *fake) Now() time.Time                      { return joinedAt.Time() }
func (f *fake) Server() engine.Server               { return engine.Server{} }
func (f *fake) HasCap(string) bool                  { return !f.noHistory }
func (f *fake) Channels() []engine.Channel          { return []engine.Channel{{Name: "#go"}} }
func (f *fake) ISupport() *ircstate.ISupport        { return ircstate.New().ISupport() }
func (f *fake) MarkGap(string, storage.Millis)      { f.marks++ }
func (f *fake) After(_ time.Duration, retry func()) { f.retries = append(f.retries, retry) }

func (f *fake) Do(do func(Owner)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do(f)
}

func (f *fake) Request(_ context.Context, m ircmsg.Message) (page []engine.Message, _ error) {
	limit, _ := strconv.Atoi(wire.Last(&m))
	from, to := f.timeOf(m.Params[2]), storage.End.Time
	switch m.Params[0] {
	case "BEFORE":
		from, to = 0, from
	case "BETWEEN":
		to = f.timeOf(m.Params[3])
	}
	for i, at := range f.times {
		if from < at && at < to {
			page = append(page, engine.Message{Time: at.Time(), Historical: true})
			page[len(page)-1].SetTag("msgid", strconv.Itoa(i))
		}
	}
	if m.Params[0] == "BEFORE" {
		return page[max(len(page)-limit, 0):], f.failure
	}
	return page[:min(len(page), limit)], f.failure
}

func (f *fake) timeOf(param string) storage.Millis {
	reference, _ := wire.ParseReference(param)
	if i, err := strconv.Atoi(reference.ID); err == nil {
		return f.times[i]
	}
	return storage.At(reference.Time)
}

func (f *fake) Merge(_ string, messages []engine.Message) error {
	for _, m := range messages {
		f.merged[storage.At(m.Time)] = true
	}
	return nil
}

func TestGapOfSeveralPagesIsFilledAndClosed(t *testing.T) {
	f := newFake(t)
	for i := range storage.Millis(3*fetchPage + 1) {
		f.times = append(f.times, gapStart+1000+i*10)
	}
	f.join()
	if len(f.merged) != len(f.times) || len(f.stored) > 0 || f.marks > 0 {
		t.Errorf("merged %d of %d, with gaps %v and %d marks", len(f.merged), len(f.times), f.stored, f.marks)
	}
}

func TestMessagesOutOfOrderAtAPagesEdgeAreFetched(t *testing.T) {
	for seed := range uint64(20) {
		f, random := newFake(t), rand.New(rand.NewPCG(seed, 0))
		for i := range storage.Millis(10 * fetchPage) {
			f.times = append(f.times, gapStart+1000+i*3)
		}
		for run := range slices.Chunk(f.times[1:], 1+random.IntN(len(f.times))) {
			random.Shuffle(len(run), func(i, j int) { run[i], run[j] = run[j], run[i] })
		}
		f.join()
		if len(f.merged) != len(f.times) || f.marks > 0 {
			t.Errorf("seed %d: merged %d of %d, with %d marks", seed, len(f.merged), len(f.times), f.marks)
		}
	}
}

func TestGapThatTheServerCannotFillIsMarked(t *testing.T) {
	for name, setUp := range map[string]func(*fake){
		"no chathistory":            func(f *fake) { f.noHistory = true },
		"history starts in the gap": func(f *fake) { f.times = []storage.Millis{joinedAt - 1000} },
		"three pages share a time, behind a later one": func(f *fake) {
			f.times = slices.Repeat([]storage.Millis{gapStart + 1000}, 3*fetchPage)
			f.times[fetchPage-1] += 1000
		},
		"refused": func(f *fake) {
			f.failure = &engine.ReplyError{Reply: wire.New("FAIL", "CHATHISTORY", "INVALID_TARGET")}
		},
	} {
		f := newFake(t)
		setUp(f)
		f.join()
		if f.marks != 1 || len(f.stored) > 0 {
			t.Errorf("%s: %d marks, with gaps %v", name, f.marks, f.stored)
		}
	}
}

func TestTimeoutIsRetriedAndLeavesTheGapOpen(t *testing.T) {
	f := newFake(t)
	f.failure = engine.ErrTimeout
	f.join()
	for i := range fetchTries - 1 {
		f.retries[i]()
		f.fetches.Wait()
	}
	if len(f.retries) != fetchTries-1 || f.stored["#go"] != gapStart || f.marks > 0 {
		t.Errorf("%d retries, with gaps %v and %d marks", len(f.retries), f.stored, f.marks)
	}
}

func TestFetchOfAnEndedConnectionDoesNotCloseTheNextGap(t *testing.T) {
	f := newFake(t)
	f.failure = engine.ErrTimeout
	f.join()
	f.filler.Disconnected(f)
	f.failure = nil
	f.retries[0]()
	f.fetches.Wait()
	if !f.filler.HasGap("#go") {
		t.Error("the gap is closed")
	}
}
