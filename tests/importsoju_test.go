package tests

import (
	"compress/gzip"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // the driver "sqlite"

	"example.com/sluice/tests/rig"
)

// sojuFixture unpacks a database that soju wrote in schema 30, connected to Ergo, and then runs statements on it.
func sojuFixture(tb testing.TB, statements string) string {
	tb.Helper()
	packed, err := os.Open(filepath.Join("testdata", "soju.db.gz"))
	if err != nil {
		tb.Fatal(err)
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		tb.Fatal(err)
	}
	data, err := io.ReadAll(unpacked)
	if err != nil {
		tb.Fatal(err)
	}
	path := writeFileIn(tb, tb.TempDir(), "main.db", string(data))
	db, err := sql.Open("sqlite", path)
	if err != nil {
		tb.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(tb.Context(), statements); err != nil {
		tb.Fatal(err)
	}
	return path
}

// manySojuMessages returns statements that add count messages to three channels of the fixture, in turn.
func manySojuMessages(count int) string {
	return fmt.Sprintf(`DROP TRIGGER MessageFTSInsert;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d),
			m AS (SELECT i, strftime('%%Y-%%m-%%dT%%H:%%M:%%fZ', 1700000000 + i * 7, 'unixepoch') AS at FROM n)
		INSERT INTO Message(target, time, sender, raw) SELECT t.id, at, 'bo',
			printf('@msgid=%%026x;time=%%s;account=user%%d :user%%d!u@example.net PRIVMSG %%s :line %%d of some ordinary chat about build %%x',
				i * 2654435761, at, i %% 97, i %% 97, t.target, i, i * 40503)
		FROM m CROSS JOIN MessageTarget t ON t.id = 1 + i %% 3`, count)
}

// sumsOf returns the checksum of a database and of each file that SQLite keeps beside it.
func sumsOf(t *testing.T, database string) map[string][sha256.Size]byte {
	t.Helper()
	sums := map[string][sha256.Size]byte{}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if data, err := os.ReadFile(database + suffix); err == nil {
			sums[suffix] = sha256.Sum256(data)
		}
	}
	return sums
}

func importUnchanged(t *testing.T, sluice *rig.Sluice, database string) string {
	t.Helper()
	before := sumsOf(t, database)
	out := sluice.Run("import", database)
	if after := sumsOf(t, database); !maps.Equal(before, after) {
		t.Errorf("soju's files were %x, and are %x", before, after)
	}
	return out
}

func TestImportSojuFixture(t *testing.T) {
	t.Parallel()
	sluice := rig.NewSluice(t)
	database := sojuFixture(t, `UPDATE Network SET enabled = 0; INSERT INTO Message(target, raw, time, sender) VALUES
		(1, '', '2027-01-04T18:00:00.000Z', ''), (1, ':bo PRIVMSG #Go :no time', 'soon', ''), (1, ':bo REDACT #Go x', '2027-01-04T18:00:00.000Z', '')`)
	wantIn(t, sluice.Run("import", database, "--dry-run"), "dana/home #Go: 5 lines new", "dana/home Bo[m]: 1 line new")
	out := importUnchanged(t, sluice, database)
	wantIn(t, out, "Imported 11 messages and events from soju; 0 were", "Skipped 3 rows", "connect command 2", "eli/127.0.0.1, the right to reach a private address")
	wantIn(t, sluice.Run("import", database), "Imported 0 messages and events from soju; 11 were")

	history := sluice.Run("export", "--user", "dana", "--json")
	wantIn(t, history, "w5uqjr5hqcgvqxctiujiit86xa", "2027-01-04T18:01:56.964Z", "+draft/reply", "hello, ça va?")
	if shown := out + history; strings.Contains(shown, "-secret") || strings.Contains(shown, "second-key") {
		t.Errorf("a secret is in\n%s", shown)
	}
	wantIn(t, sluice.Run("network", "show", "certs", "--user", "dana"), "ircs://127.0.0.1:1", "EXTERNAL", "Dana Example")
	wantIn(t, sluice.Run("network", "show", "127.0.0.1", "--user", "eli", "--json"), `"restricted":true`, "PLAIN")
	wantIn(t, sluice.Run("network", "show", "home", "--user", "dana", "--json"), `"restricted":false`, "84dddfe3bcb62161", "PRIVMSG doorbot ***")
	wantIn(t, sluice.Run("channel", "list", "--user", "dana", "--network", "home"), "detached", "2h")

	bouncer := sluice.Serve()
	device := rig.Dial(t, bouncer.Addr, "laptop")
	device.Register(rig.Login{Nick: "Dana", Account: "Dana/Home", Password: "dana-password", Caps: []string{"draft/read-marker"}})
	device.Send("MARKREAD #go")
	device.Expect(rig.Is("MARKREAD").Containing("timestamp=2027-01-04T18:01:57.000Z"))
	disabled := rig.Dial(t, bouncer.Addr, "fay")
	disabled.Introduce(rig.Login{Nick: "fay", Pass: "fay:fay-password"})
	disabled.AwaitHangup()

	wantIn(t, sluice.Run("imports", "undo", importID(t, out), "--yes"), "Deleted 11 lines, 3 networks and 4 users.")
}

func TestImportSojuSchemas(t *testing.T) {
	t.Parallel()
	for statements, want := range map[string]string{
		"PRAGMA user_version = 31": "version 31",
		"PRAGMA user_version = 23": "version 23",
		"DROP TABLE Channel":       "not soju's",
		// These are values as PostgreSQL prints them.
		`UPDATE User SET admin = 't' WHERE admin;
			UPDATE Network SET sasl_external_cert = '\x' || hex(sasl_external_cert), sasl_external_key = '\x' || hex(sasl_external_key)`: "Added the network dana/certs",
		"UPDATE Message SET time = replace(replace(time, 'T', ' '), 'Z', '+05:30')": "Imported 11 messages",
		"DROP TABLE Message": "no such table: Message",
		`DROP TABLE DeviceCertificate; ALTER TABLE User DROP max_networks; ALTER TABLE MessageTarget DROP pinned;
			ALTER TABLE MessageTarget DROP muted; ALTER TABLE MessageTarget DROP blocked; PRAGMA user_version = 24`: "Imported 11 messages",
	} {
		sluice := rig.NewSluice(t)
		result := sluice.Try("", "import", sojuFixture(t, statements))
		wantIn(t, result.Stdout+result.Stderr, want)
		if result.ExitCode != 0 {
			wantIn(t, sluice.Run("imports"), "no import")
		}
	}
}

func TestMoveFromSoju(t *testing.T) {
	t.Parallel()
	server := rig.Ergo.Start(t)
	s := &scene{tb: t, server: server, bob: server.Connect(t, "bob"), sluice: rig.NewSluice(t)}
	s.bob.Join(channel)
	soju := rig.RunSoju(t, "alice", password)
	old := rig.Dial(t, soju.Addr, "old")
	old.Register(rig.Login{Nick: "alice", Account: "alice", Password: password})
	old.Send("PRIVMSG BouncerServ :network create -name test -addr ircs://%s -certfp %s -connect-command 'JOIN %s'", server.TLSAddr, server.SojuFingerprint(t), channel)
	s.bob.Expect(rig.Is("JOIN", channel).From("alice"))
	old = rig.Dial(t, soju.Addr, "old")
	old.Register(rig.Login{Nick: "alice", Account: "alice/test", Password: password})
	old.Expect(rig.EndOfNames(channel))
	say(s.bob, old, channel, "while soju runs")
	s.sluice.Run("import", soju.Database)
	wantIn(t, s.sluice.Run("export", "--user", "alice"), "while soju runs")

	say(s.bob, old, channel, "only in the WAL")
	soju.Kill()
	s.bob.Expect(rig.Is("QUIT").From("alice"))
	s.bob.Send("PRIVMSG %s :between the two", channel)
	wantIn(t, importUnchanged(t, s.sluice, soju.Database), "Imported 1 messages")
	if err := os.Remove(soju.Database + "-shm"); err != nil {
		t.Fatal(err)
	}
	copied := rig.NewSluice(t)
	importUnchanged(t, copied, soju.Database)
	wantIn(t, copied.Run("export", "--user", "alice"), "only in the WAL")

	s.sluice.Run("network", "set", "test", "--url", "ircs://"+server.TLSAddr) // alice is not an administrator
	s.bouncer = s.sluice.Serve()
	laptop := s.joined()
	s.sluice.AwaitOutput("between the two", "export", "--user", "alice")
	say(s.bob, laptop, channel, "through Sluice")
	history := s.sluice.Run("export", "--user", "alice")
	for _, text := range []string{"while soju runs", "only in the WAL"} {
		if played := laptop.Seen(rig.Is("PRIVMSG").Containing(text)); len(played) > 0 || strings.Count(history, text) != 1 {
			t.Errorf("%q was played %d times, and history is\n%s", text, len(played), history)
		}
	}

	first, _, _ := strings.Cut(s.sluice.Run("imports"), " ")
	wantIn(t, s.sluice.Run("imports", "undo", first, "--yes"), "It keeps alice/test, which has received messages since")
	history = s.sluice.Run("export", "--user", "alice")
	if wantIn(t, history, "through Sluice", "only in the WAL"); strings.Contains(history, "while soju runs") {
		t.Errorf("after the undo, history is\n%s", history)
	}
}

// BenchmarkImportSoju reports the import's speed and its peak of memory, which leaves out mapped files.
func BenchmarkImportSoju(b *testing.B) {
	for _, count := range []int{200_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			database := sojuFixture(b, manySojuMessages(count))
			var usage rig.Usage
			for b.Loop() {
				usage = rig.NewSluice(b).Measure("import", database)
			}
			b.ReportMetric(float64(count*b.N)/b.Elapsed().Seconds(), "msgs/s")
			b.ReportMetric(float64(count)/usage.CPU.Seconds(), "msgs/CPU-s")
			b.ReportMetric(float64(usage.PeakMemory)/(1<<20), "peak-MiB")
		})
	}
}
