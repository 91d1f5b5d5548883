package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/sluice/tests/rig"
)

// A logShape is a kind of history.
type logShape struct {
	name, letters  string
	words, perFile int
}

// write makes WeeChat logs of so many lines in a folder, and a capture of the same talk.
func (shape logShape) write(b *testing.B, lines int) (folder, capture string) {
	b.Helper()
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune(shape.letters)
	vocabulary := make([]string, 5000)
	for i := range vocabulary {
		for range 2 + random.IntN(7) {
			vocabulary[i] += string(letters[random.IntN(len(letters))])
		}
	}
	rank := rand.NewZipf(random, 1.1, 2, uint64(len(vocabulary)-1))
	folder, capture = b.TempDir(), filepath.Join(b.TempDir(), "capture")
	save := func(path string, text *strings.Builder) {
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			b.Fatal(err)
		}
		text.Reset()
	}
	var log, raw strings.Builder
	for i := range lines {
		at, nick, room := time.Unix(1_600_000_000+int64(i)*7, 0).UTC(), fmt.Sprint("nick", random.IntN(200)), i/shape.perFile
		words := make([]string, 1+random.IntN(2*shape.words))
		for w := range words {
			words[w] = vocabulary[rank.Uint64()]
		}
		fmt.Fprintf(&log, "%s\t%s\t%s\n", at.Format(time.DateTime), nick, strings.Join(words, " "))
		fmt.Fprintf(&raw, "%s <- :%s!u@h PRIVMSG #room%d :%s\n", at.Format(time.RFC3339), nick, room, strings.Join(words, " "))
		if (i+1)%shape.perFile == 0 || i == lines-1 {
			save(filepath.Join(folder, fmt.Sprintf("irc.test.#room%d.weechatlog", room)), &log)
		}
	}
	save(capture, &raw)
	return folder, capture
}

// BenchmarkCommands times each command whose work grows with history, in µs for
// each line of that, with and without a running bouncer. Use -benchtime 1x.
func BenchmarkCommands(b *testing.B) {
	const latin = "abcdefghijklmnopqrstuvwxyz"
	for _, shape := range []logShape{
		{"usual", latin, 8, 1 << 30},
		{"long non-Latin", "абвгдеЖЗИклмнопρστυφ日本語版", 14, 1 << 30},
		{"small buffers", latin, 8, 100},
	} {
		for _, lines := range []int{50_000, 500_000} {
			for _, serving := range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/%d/serving=%v", shape.name, lines, serving), func(b *testing.B) {
					folder, capture := shape.write(b, lines)
					for b.Loop() {
						timeCommands(b, folder, capture, lines, serving)
					}
				})
			}
		}
	}
}

func timeCommands(b *testing.B, folder, capture string, lines int, serving bool) {
	b.Helper()
	sluice, backup := rig.NewSluice(b), filepath.Join(b.TempDir(), "backup")
	sluice.RunWithInput(password, "user", "add", "alice", "--password-stdin")
	sluice.Run("network", "add", "test", "irc://127.0.0.1:1", "--disabled")
	if serving {
		sluice.Serve()
	}
	timed := func(name string, s *rig.Sluice, args ...string) string {
		start := time.Now()
		out := s.Run(args...)
		b.ReportMetric(float64(time.Since(start).Microseconds())/float64(lines), name)
		return out
	}
	timed("import", sluice, "import", folder)
	timed("reimport", sluice, "import", folder)
	timed("search", sluice, "search", "?!") // which is too short for the filters
	timed("backup", sluice, "backup", backup)
	timed("compact", sluice, "compact")
	restored := rig.NewSluice(b)
	timed("restore", restored, "restore", backup)
	timed("replay", sluice, "replay", capture, "--nick", "alice")
	for _, out := range []string{timed("export", sluice, "export"), timed("json", sluice, "export", "--json"), restored.Run("export")} {
		if got := strings.Count(out, "\n"); got != lines {
			b.Fatalf("exported %d lines of %d", got, lines)
		}
	}
}
