package bouncer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/sluice/internal/device"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

// fillBacklog appends records to al's history that count for size bytes of backlog in all.
func (s *scene) fillBacklog(size int) {
	history, line := s.bouncer.Networks.Running("al")[0].History, ":bo!u@h PRIVMSG #filler :"+strings.Repeat("x", 1<<20)
	for range size >> 20 {
		history.Append(&storage.Record{Time: 1, Kind: storage.Chat, Line: line}, "#filler")
		s.bouncer.store.Flush()
	}
}

// failDisk moves the data folder away, so that the journal can start no file.
func (s *scene) failDisk() (repair func()) {
	away := filepath.Join(s.tempDir(), "away")
	s.ok(os.Rename(s.dir, away))
	s.fillBacklog(2 << 20)
	s.run("wait 2s")
	return func() { s.ok(os.Rename(away, s.dir)) }
}

// holdCheckpoints keeps the store from taking checkpoints on a disk that works. The
// goroutine that takes them also reports a recovery, and is held in that report.
func (s *scene) holdCheckpoints() (release func()) {
	r, w := io.Pipe()
	s.bouncer.disk.log = slog.New(slog.NewTextHandler(w, nil))
	go func() { _, _ = r.Read(make([]byte, 4096)) }() // the report of the failure
	repair := s.failDisk()
	repair()
	s.run("wait 10s")
	return func() { _ = r.Close() }
}

func TestFloodMakesOnlyItsOwnUpstreamWait(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").withNeighbour()
		for i := range 200 {
			s.runf("<- :me!u@h JOIN #%d\n<- :irc.test 353 me = #%[1]d :me n0\n<- :irc.test 366 me #%[1]d :End", i)
		}
		release := s.holdCheckpoints()
		defer release()
		var flood strings.Builder
		for i := range 150 { // few enough for one read of the socket
			fmt.Fprintf(&flood, ":n%d!u@h NICK n%d\r\n", i, i+1)
		}
		s.peer("").write(flood.String())
		s.run("A<< ...NICK n9\nA! ...NICK n150\n" + neighbourIsServed + "\n" + neighbourIsServed)
		release()
		s.run("wait 1s\nA<< ...NICK n150")
	})
}

func TestFullDiskIsCountedMarkedAndToldOnce(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").withNeighbour()
		repair := s.failDisk()
		s.fillBacklog(128 << 20)
		s.bouncer.Networks.Running("al")[0].History.TakeDropped() // the last of the filler
		s.run("<- :bo!u@h PRIVMSG #go :one\n<- :bo!u@h PRIVMSG #go :two\n" + neighbourIsServed)
		repair()
		s.run("wait 1m\nE! ...could not save...").attach("A", "draft/chathistory").run(`
			A> CHATHISTORY LATEST #go * 10
			A<< NOTICE #go :History lacks 2 messages above...
			A> CHATHISTORY LATEST BouncerServ * 10
			A<< ...Sluice could not save 2 messages in 1 buffer...
			A! ...could not save...
		`)
		s.hasLogged("records=2")
	})
}

func TestNetworksLeaveFileDescriptorsForLogins(t *testing.T) {
	play(t, func(s *scene) {
		s.bouncer.env.Budget.Max = 1
		_, err := s.bouncer.Networks.Add(storage.Network{User: "al", Name: "two", URL: "irc://irc.test", Nick: "me"}, nil)
		s.ok(err)
		s.run("wait 0s\nA> PASS al/two:pass:word\nA> NICK x\nA> USER x 0 * :x\nA<< ...limit of open files...")
		s.ok(s.bouncer.Networks.Remove("al", "net"))
		s.ok(s.bouncer.Networks.Reconnect("al", "two"))
		s.run("wait 0s").register(stateCaps, "").run("A<< ...Connected to two")
	})
}

// sendList has the upstream answer LIST with 50,000 channels, as fast as it is read.
func (s *scene) sendList() {
	s.run("wait 0s\n->> LIST")
	conn := s.peer("").conn
	go func() {
		out := bufio.NewWriter(conn)
		for i := range 50_000 {
			fmt.Fprintf(out, ":irc.test 322 me #%d 1 :%s\r\n", i, strings.Repeat("x", 300))
		}
		fmt.Fprint(out, ":irc.test 323 me :End\r\n:bo!u@h PRIVMSG #go :after\r\n")
		_ = out.Flush()
	}()
}

// A slowReader reads 1 MB/s.
type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	time.Sleep(time.Duration(n) * time.Microsecond)
	return n, err
}

func TestLongListReachesASlowClient(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo")
		ours, theirs := net.Pipe()
		defer theirs.Close()
		s.bouncer.running.Go(func() { s.bouncer.ServeDevice(s.bouncer.ctx, ours, device.Peer{Login: "al/net"}) })
		rows := make(chan int)
		go func() {
			count := 0
			for lines := bufio.NewScanner(slowReader{theirs}); lines.Scan() && !strings.Contains(lines.Text(), " 323 "); {
				count += strings.Count(lines.Text(), " 322 me ")
			}
			rows <- count
		}()
		_, err := io.WriteString(theirs, "NICK x\r\nUSER x 0 * :x\r\nLIST\r\n")
		s.ok(err)
		s.run("wait 1s").sendList()
		if got := <-rows; got != 50_000 {
			t.Errorf("got %d rows", got)
		}
	})
}

func TestStalledClientHoldsItsUpstreamOnlyBriefly(t *testing.T) {
	play(t, func(s *scene) {
		s.inChannel(stateCaps, "bo").attach("A", "").attach("B", "").run("A.stall\nA> LIST").sendList()
		s.run("wait 6s\nB<< :bo!u@h PRIVMSG #go :after")
	})
}

func TestJournalIsFlushedBeforeASocketWrite(t *testing.T) {
	play(t, func(s *scene) {
		// The bot's notice comes from no socket, so only the write to the device can flush it.
		s.inChannel(stateCaps, "bo").attach("A", "").run("A.deaf\nwait 10s")
		s.bouncer.Networks.Running("al")[0].Do(func(n network.Locked) { n.Notices.ReportDisk(n, errors.New("a marker")) })
		s.run("wait 0s\nA<< ...a marker...\nkill").attach("B", "draft/chathistory").run("B> CHATHISTORY LATEST BouncerServ * 10\nB<< ...a marker...")
	})
}

func TestPositionOnlyAdvances(t *testing.T) {
	play(t, func(s *scene) {
		s.bouncer.Networks.Running("al")[0].Do(func(n network.Locked) {
			n.Positions.Advance("A", storage.Position{Seq: 9})
			n.Positions.Advance("A", storage.Position{Seq: 5}) // a second connection of that name, which lags
		})
		if stored, err := s.bouncer.store.Tables(1).Positions(); err != nil || stored["A"].Seq != 9 {
			t.Errorf("got %v, %v", stored, err)
		}
	})
}
