package outbox

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/metadata"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// A fake is an outbox's store and owner. Requests are numbered from 1.
type fake struct {
	now         time.Time
	stored      map[uint64]storage.Outgoing
	edits       map[string]string
	sent, lost  []string
	beforeWrite []func()
	timers      []func(Owner)
}

func newFake() *fake {
	return &fake{now: time.Unix(1e9, 0), stored: map[uint64]storage.Outgoing{}, edits: map[string]string{}}
}

// open returns the outbox that a new process would have.
func (f *fake) open() *Outbox {
	var waiting []*storage.Outgoing
	for _, number := range slices.Sorted(maps.Keys(f.stored)) {
		waiting = append(waiting, new(f.stored[number]))
	}
	b := New(f, waiting)
	b.Resume(f, Snapshot{})
	return &b
}

func (f *fake) QueueOutgoing(o storage.Outgoing) { f.stored[o.Number] = o }
func (f *fake) QueueOutgoingRemoval(o storage.Outgoing) {
	delete(f.stored, o.Number)
}
func (f *fake) QueueProfileEdit(key, value string) { f.edits[key] = value }
func (f *fake) QueueProfileEditRemoval(key string) { delete(f.edits, key) }
func (f *fake) Now() time.Time                     { return f.now }
func (f *fake) BeforeSending(_ engine.RequestID, do func()) {
	f.beforeWrite = append(f.beforeWrite, do)
}
func (f *fake) HoldsSecret(m *ircmsg.Message) bool                        { return wire.Last(m) == "secret" }
func (f *fake) After(_ time.Duration, do func(Owner))                     { f.timers = append(f.timers, do) }
func (f *fake) SendBackground(m ircmsg.Message) (engine.RequestID, error) { return f.Send(m) }

func (f *fake) Send(m ircmsg.Message) (engine.RequestID, error) {
	f.sent = append(f.sent, wire.Last(&m))
	return engine.RequestID(len(f.sent)), nil
}

func (f *fake) ReportUndelivered(m *ircmsg.Message, _ time.Time, _ error) {
	f.lost = append(f.lost, wire.Last(m))
}

func say(text string) *ircmsg.Message { return new(wire.New("PRIVMSG", "#go", text)) }

func (f *fake) add(t *testing.T, b *Outbox, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err := b.Add(f, "phone", say(text)); err != nil {
			t.Fatal(err)
		}
	}
}

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAfterAKillOnlyWhatNeverLeftIsSentAgain(t *testing.T) {
	f := newFake()
	b := f.open()
	f.add(t, b, "confirmed", "written", "queued")
	b.SendAll(f)
	f.beforeWrite[0]()
	f.beforeWrite[1]()
	b.Finish(f, engine.Done{Request: 1})
	f.sent = nil
	f.open().SendAll(f)
	want(t, f.sent, "queued")
	want(t, f.lost, "written")
}

func TestTrackedMessageThatNeverLeftKeepsItsPlace(t *testing.T) {
	f := newFake()
	b := f.open()
	b.Track(f, 8, "laptop", say("delivered"))
	b.Track(f, 9, "laptop", say("first"))
	f.add(t, b, "second")
	if b.Finish(f, engine.Done{Request: 8}) || !b.Finish(f, engine.Done{Request: 9, Err: engine.ErrNotSent}) {
		t.Error("the wrong message is held")
	}
	b.SendAll(f)
	want(t, f.sent, "first", "second")
	if device, _ := b.Sender(1); device != "laptop" || len(f.stored) != 2 {
		t.Errorf("the first is from %q, and %d are stored", device, len(f.stored))
	}
}

func TestOldMessagesAreReportedAndNotSent(t *testing.T) {
	f := newFake()
	b := f.open()
	f.add(t, b, "timer fired", "timer late")
	f.now = f.now.Add(MaxAge)
	f.timers[0](f)
	want(t, f.lost, "timer fired")
	b.SendAll(f)
	want(t, f.lost, "timer fired", "timer late")
	want(t, f.sent)
}

func TestSecretsAndExcessAreNotStored(t *testing.T) {
	f := newFake()
	b := f.open()
	b.Track(f, 1, "", say("secret"))
	if err := b.Add(f, "", say("secret")); !errors.Is(err, ErrSecret) || len(f.stored) > 0 {
		t.Errorf("got %v, with %v stored", err, f.stored)
	}
	f.add(t, b, slices.Repeat([]string{"x"}, MaxMessages)...)
	if err := b.Add(f, "", say("x")); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
	if count := b.Clear(f); count != MaxMessages || len(f.stored)+len(f.lost) > 0 {
		t.Errorf("cleared %d, leaving %d stored and %d reported", count, len(f.stored), len(f.lost))
	}
}

func TestEditStaysUntilItsLatestValueIsAnswered(t *testing.T) {
	f := newFake()
	e := NewEdits(f, map[string]string{})
	e.Set(f, "color", "red")
	e.Set(f, "color", "blue")
	_, _ = e.Finish(engine.Done{Request: 1})
	_, _ = e.Finish(engine.Done{Request: 2, Err: engine.ErrNotSent})
	e.SendAll(f)
	want(t, f.sent, "red", "blue", "blue")
	key, refusal := e.Finish(engine.Done{Request: 3, Err: &metadata.Error{Code: metadata.InvalidValue}})
	if key != "color" || refusal == nil || len(f.edits) > 0 {
		t.Errorf("got %q, %v, with %v stored", key, refusal, f.edits)
	}
}
