package notices

import (
	"maps"
	"slices"
	"testing"

	"example.com/sluice/storage"
)

// A fake is a board's store and owner.
type fake struct {
	notices map[string]storage.Notice
	faults  map[string]storage.Fault
	told    []string
}

func newFake() *fake {
	return &fake{notices: map[string]storage.Notice{}, faults: map[string]storage.Fault{}}
}

// open returns the board that a new process would have.
func (f *fake) open() *List {
	b := New(f, 1, maps.Clone(f.notices), maps.Clone(f.faults))
	return &b
}

func (f *fake) QueueNotice(n storage.Notice)           { f.notices[n.ID] = n }
func (f *fake) QueueNoticeRemoval(id string)           { delete(f.notices, id) }
func (f *fake) QueueFault(key string, c storage.Fault) { f.faults[key] = c }
func (f *fake) Retract(string)                         { f.told = append(f.told, "(retracted)") }
func (f *fake) Overflowed()                            {}

func (f *fake) Tell(_, text string) storage.Record {
	f.told = append(f.told, text)
	return storage.Record{Seq: storage.Seq(len(f.told)), Time: storage.Millis(len(f.told))}
}

func (f *fake) wantTold(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(f.told, want) {
		t.Errorf("told %q, want %q", f.told, want)
	}
}

func TestStoredFaultAndIDEachKeepANoticeQuiet(t *testing.T) {
	for name, c := range map[string]struct {
		noFault, noID bool
		want          int
	}{"only the id": {true, false, 1}, "only the fault": {false, true, 1}, "neither": {true, true, 2}} {
		t.Run(name, func(t *testing.T) {
			f := newFake()
			f.open().Raise(f, Join, "#ban", "banned for 60 s", "banned")
			if c.noFault {
				clear(f.faults)
			}
			if c.noID {
				clear(f.notices)
			}
			f.open().Raise(f, Join, "#BAN", "banned for 5 s", "banned")
			f.wantTold(t, slices.Repeat([]string{"banned"}, c.want)...)
		})
	}
}

func TestDismissedFaultIsToldAgainOnlyAfterARecovery(t *testing.T) {
	f := newFake()
	b := f.open()
	b.Raise(f, Login, "", "wrong", "failed")
	if count := b.Dismiss(f, "all"); count != 1 {
		t.Errorf("dismissed %d", count)
	}
	b.Raise(f, Login, "", "wrong", "failed")
	if standing := b.Active(); len(standing) > 0 {
		t.Errorf("%v stands", standing)
	}
	b.Clear(f, Login, "", "recovered")
	b.Clear(f, Login, "", "recovered")
	b.Raise(f, Login, "", "wrong", "failed")
	f.wantTold(t, "failed", "(retracted)", "recovered", "failed")
}

func TestMentionsNeitherEvictNorExpireAFault(t *testing.T) {
	f := newFake()
	b := f.open()
	b.Raise(f, Disk, "", "full", "disk")
	for i := range maxNotices + 5 {
		b.Post(f, b.ID(Mention, i), Mention, "mention", "quotation")
	}
	if standing := b.Active(); len(standing) != maxNotices || standing[0].Text != "disk" {
		t.Errorf("%d stand, starting with %v", len(standing), standing[0])
	}
	b.Expire(storage.End.Time)
	b.ClearNetworkFaults(f)
	if standing := f.open().Active(); len(standing) != 1 || standing[0].Text != "disk" {
		t.Errorf("%v stand", standing)
	}
}

func TestEraseDeletesTheQuotation(t *testing.T) {
	f := newFake()
	b := f.open()
	b.Post(f, "id", Mention, "mention", "quotation")
	b.Erase(f, "id")
	b.Erase(f, "id")
	b.Post(f, "id", Mention, "mention", "quotation")
	f.wantTold(t, "mention", "(retracted)")
	if text := f.notices["id"].Text; text != "" {
		t.Errorf("the store holds %q", text)
	}
}
