package storage

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func moveUser(t *testing.T, name string, backup []byte, to *Store) *IncomingUser {
	t.Helper()
	in := must(to.ReadUser(name, bytes.NewReader(backup)))
	ok(t, in.Stage())
	return in
}

func TestUserMovesWholeAndAlone(t *testing.T) {
	from, id := withNetwork(t, t.TempDir())
	defer from.Close()
	ok(t, from.AddUser(User{Name: "zed", PasswordHash: "zeds-hash"}))
	other := must(from.Log(must(from.AddNetwork(Network{User: "zed", Name: "zeds-network"}, nil))))
	must(from.Secret("key", func() ([]byte, error) { return []byte("the-secret"), nil }))
	l := must(from.Log(id))
	for i := range 60_000 {
		l.Append(&Record{Time: Millis(1000 + i), Kind: Chat, ID: []string{"", noise(i)}[i%2], Line: ":bo PRIVMSG #go :" + noise(i)}, "#go")
		if i == 59_000 {
			ok(t, from.writer.checkpoint())
		}
	}
	other.Append(&Record{Time: 1, Kind: Chat, Line: ":cy PRIVMSG zed :zeds-message"}, "cy")
	const future = Seq(1) << 62
	from.Tables(id).QueuePosition("phone", Position{Seq: future})
	var backup bytes.Buffer
	ok(t, from.BackupUser("al", &backup))
	if bytes.Contains(backup.Bytes(), []byte("zeds-")) || bytes.Contains(backup.Bytes(), []byte("the-secret")) {
		t.Error("the backup has what is not the user's")
	}

	to := open(t, t.TempDir())
	defer to.Close()
	ok(t, to.AddUser(User{Name: "bo"}))
	must(to.AddNetwork(Network{User: "bo", Name: "net"}, nil))
	in := moveUser(t, "al", backup.Bytes(), to)
	must(in.Commit())
	ok(t, in.Close())

	moved := must(to.Log(must(to.Networks("al"))[0].ID))
	if !slices.EqualFunc(everything(t, l, "#go"), everything(t, moved, "#go"), func(a, b Record) bool {
		if !l.HasServerID(&a) && !moved.HasServerID(&b) {
			a.ID = b.ID
		}
		return a == b
	}) {
		t.Error("the history differs")
	}
	if head, _ := moved.Head(); head < future || moved.id == id {
		t.Errorf("the network %d goes on from %d", moved.id, head)
	}
	if report := must(to.Check()); len(report.Damage) > 0 || report.Records != 60_000 {
		t.Errorf("the check gives %+v", report)
	}
	for name, want := range map[string]error{"al": ErrExists, "zed": ErrNotFound} {
		if _, err := to.ReadUser(name, bytes.NewReader(backup.Bytes())); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if left := must(filepath.Glob(filepath.Join(to.dir, scratchPrefix+"*"))); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestCrashDuringARestoreLeavesNothingOfTheUser(t *testing.T) {
	from, id := withNetwork(t, t.TempDir())
	defer from.Close()
	appendLines(must(from.Log(id)), "#go", 0, 1000)
	var backup bytes.Buffer
	ok(t, from.Backup(&backup))
	to := open(t, t.TempDir())
	in := moveUser(t, "al", backup.Bytes(), to)
	ok(t, errors.Join(in.Store.Close(), to.Close()))

	to = open(t, to.dir)
	defer to.Close()
	if _, err := os.Stat(in.dir); err == nil || len(must(to.Users()))+len(must(to.Networks(""))) > 0 {
		t.Errorf("the folder gives %v, with the users %v", err, must(to.Users()))
	}
	in = moveUser(t, "al", backup.Bytes(), to)
	must(in.Commit())
	ok(t, in.Close())
}
