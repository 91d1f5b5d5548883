package bouncer

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func TestOwnerIsToldOfADamagedBlockOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").run("<- :bo!u@h PRIVMSG #go :hi")
		s.stop()
		path := filepath.Join(s.dir, "sluice.db")
		file, err := os.ReadFile(path)
		s.ok(err)
		s.ok(os.WriteFile(path, bytes.ReplaceAll(file, []byte("\x28\xb5\x2f\xfd"), []byte("\x28\xb5\x2f\xfc")), 0o600))
		for _, want := range []int{1, 0} {
			s.start()
			nw := s.bouncer.supervisor.running.find("al", "net")
			_, err = nw.History.Buffer("#go").Read(storage.Query{Kinds: storage.Visible, Limit: 10})
			s.ok(err)
			synctest.Wait()
			told := 0
			nw.Do(func(n network.Locked) {
				for _, notice := range n.Notices.Active() {
					if strings.Contains(notice.Text, "in #go. The gap is marked") {
						told += n.Notices.Dismiss(n, notice.ID)
					}
				}
			})
			if told != want || s.bouncer.disk.fault() != nil {
				t.Errorf("told %d times, want %d; the disk's fault is %v", told, want, s.bouncer.disk.fault())
			}
			s.stop()
		}
		if logs := s.logs.String(); !strings.Contains(logs, "user=al network=net buffer=#go") {
			t.Errorf("logged %s", logs)
		}
		s.start()
	})
}

func TestUpgradeIsAnnouncedOnce(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../tests/testdata/format1/data")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{true, false} {
		b, err := Open(dir, "test", slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		warnings := strings.Join(b.Warnings(), "\n")
		if err := b.Close(); err != nil || strings.Contains(warnings, "from format 1") != want {
			t.Errorf("warned %q, and the error is %v", warnings, err)
		}
	}
}
