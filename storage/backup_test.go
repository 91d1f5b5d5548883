package storage

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func backupOf(t *testing.T, s *Store) []byte {
	t.Helper()
	var backup bytes.Buffer
	ok(t, s.Backup(&backup))
	return backup.Bytes()
}

func TestBackupOnAFullDiskHasWhatIsOnlyInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, l, _ := withReports(t)
		defer s.Close()
		l.Append(chat(1, "a", "folded"), "#go")
		l.Append(chat(2, "b", "taken back"), "#go")
		ok(t, s.writer.checkpoint())
		fillJournal(t, s, 2)
		fillDatabase(s, l)
		l.Append(&Record{Time: 3, Kind: Redaction, Line: ":op REDACT #go b"}, "#go")
		l.Append(&Record{Time: 4, Kind: Membership, Line: ":bo QUIT :bye"}, "#go", "bo")
		s.Tables(l.id).QueueChannelRemoval("#gone")
		if s.writer.checkpoint() == nil {
			t.Fatal("the database has room")
		}
		dir := t.TempDir()
		ok(t, Restore(dir, bytes.NewReader(backupOf(t, s))))
		restored := open(t, dir)
		defer restored.Close()
		for _, name := range []string{"#go", "bo"} {
			if !slices.Equal(everything(t, must(restored.Log(l.id)), name), everything(t, l, name)) {
				t.Errorf("%s differs", name)
			}
		}
		if channels := must(restored.Tables(l.id).Channels()); len(channels) > 0 {
			t.Errorf("channels are %q", channels)
		}
	})
}

func TestRestoreSaysWhatIsWrong(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	must(s.Log(id)).Append(chat(1, "", "text"), "#go")
	ok(t, s.writer.checkpoint())
	good := backupOf(t, s)
	for want, bad := range map[string][]byte{
		"it is empty":   nil,
		"cut short":     good[:len(good)-trailerSize],
		"damaged since": bytes.ReplaceAll(good, []byte("#gone"), []byte("#gono")),
	} {
		dir := t.TempDir()
		if err := Restore(dir, bytes.NewReader(bad)); err == nil || !strings.Contains(err.Error(), want) || len(must(os.ReadDir(dir))) > 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestFailedBackupLeavesTheStoreWritable(t *testing.T) {
	s, _ := withNetwork(t, t.TempDir())
	if err := s.Backup(brokenWriter{}); err == nil {
		t.Error("no error")
	}
	ok(t, errors.Join(s.writer.checkpoint(), s.Close()))
}

// FuzzRestore changes bytes of a backup, or cuts it short. Only the whole may be restored, and a refusal leaves nothing.
func FuzzRestore(f *testing.F) {
	s, id := withNetwork(f, f.TempDir())
	must(s.Log(id)).Append(chat(1, "a", "text"), "#go")
	var whole bytes.Buffer
	ok(f, errors.Join(s.Backup(&whole), s.Close()))
	f.Add(uint32(0), []byte{}, uint8(0))
	f.Add(uint32(trailerSize), []byte{0xff, 0xff}, uint8(0))
	f.Add(uint32(9000), []byte{1}, uint8(3))
	f.Fuzz(func(t *testing.T, fromEnd uint32, patch []byte, cut uint8) {
		backup := slices.Clone(whole.Bytes()[:whole.Len()-int(cut)])
		copy(backup[len(backup)-int(fromEnd)%len(backup):], patch)
		dir := t.TempDir()
		err := Restore(dir, bytes.NewReader(backup))
		if intact, left := bytes.Equal(backup, whole.Bytes()), must(os.ReadDir(dir)); intact != (err == nil) || intact != (len(left) > 0) {
			t.Errorf("intact is %v, %d files are left, and the error is %v", intact, len(left), err)
		}
	})
}
