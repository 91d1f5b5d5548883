package stress

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.com/sluice/tests/rig"
)

var numbered = regexp.MustCompile(`<(\d+\.\d+)>`)

// sendMessages sends numbered messages in uneven bursts until it is stopped.
func (s *setup) sendMessages(round int) (stop func()) {
	ctx, cancel := context.WithCancel(s.Context())
	var talking sync.WaitGroup
	talking.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			s.server.Send(fmt.Sprintf("@msgid=%d.%d :bo!u@h PRIVMSG #demo :this is <%[1]d.%[2]d> of many", round, i))
			if i%(1+round%50) == 0 {
				time.Sleep(time.Millisecond)
			}
		}
	})
	return func() { cancel(); talking.Wait() }
}

// read returns the next count messages, or as many as come.
func (d device) read(count int) (seen []string) {
	for len(seen) < count {
		line, ok := d.next()
		if !ok {
			break
		}
		if match := numbered.FindStringSubmatch(line); match != nil {
			seen = append(seen, match[1])
		}
	}
	return seen
}

const untilTheEnd = 1 << 30

func TestKillsLoseNothingThatWasSeen(t *testing.T) {
	// Each way of ending returns the further messages that must survive it.
	for name, end := range map[string]func(*setup, *rig.Bouncer, device, *rand.Rand) []string{
		"plain": func(_ *setup, b *rig.Bouncer, d device, _ *rand.Rand) []string {
			b.Kill()
			return d.read(untilTheEnd)
		},
		"torn write": func(s *setup, b *rig.Bouncer, d device, random *rand.Rand) []string {
			b.Kill()
			s.tear(random)
			return d.read(untilTheEnd)
		},
		// What is relayed while no write succeeds is only in memory.
		"full disk": func(s *setup, b *rig.Bouncer, d device, _ *rand.Rand) []string {
			if err := unix.Prlimit(b.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1, Max: 1}, nil); err != nil {
				s.Fatal(err)
			}
			b.AwaitLog("cannot write to the data folder")
			if got := d.read(100); len(got) < 100 {
				s.Error("relaying stopped")
			}
			b.Kill()
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, random, kills := newSetup(t), rand.New(rand.NewPCG(1, 2)), 4
			if *full {
				kills = 200
			}
			var seen []string
			for round := range kills {
				b := s.sluice.Serve()
				d := s.attach(b, "laptop")
				stop := s.sendMessages(round)
				seen = append(seen, d.read(1+random.IntN(1500))...)
				seen = append(seen, end(s, b, d, random)...)
				stop()
				_ = d.Close()
			}
			s.checkHistory(seen)
			t.Logf("%d kills: the store opened each time, and holds all %d messages that were seen, once", kills, len(seen))
		})
	}
}

// tear ends the journal with the first part of a write, as a power cut would.
func (s *setup) tear(random *rand.Rand) {
	paths, _ := filepath.Glob(filepath.Join(s.sluice.Data, "journal-0*"))
	if len(paths) == 0 {
		s.Fatal("there is no journal")
	}
	path := slices.Max(paths)
	whole, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append(whole, whole[:min(len(whole), 1+random.IntN(24))]...), 0o600)
	}
	if err != nil {
		s.Fatal(err)
	}
}

func (s *setup) checkHistory(seen []string) {
	kept := map[string]int{}
	for _, match := range numbered.FindAllStringSubmatch(s.sluice.Run("export"), -1) {
		kept[match[1]]++
	}
	for _, id := range seen {
		if kept[id] != 1 {
			s.Fatalf("a device saw %s, and history has it %d times", id, kept[id])
		}
	}
}
