package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"pgregory.net/rapid"

	"example.com/sluice/engine"
	"example.com/sluice/internal/testkit/seeded"
	"example.com/sluice/replay"
)

// A twin is a Core on a clock of its own, and all that it has sent and reported.
type twin struct {
	core *engine.Core
	now  time.Time
	log  []string
}

func resumed(t rapid.TB, from *engine.Core) *twin {
	t.Helper()
	snapshot, err := from.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	core, err := engine.NewCore(engine.Config{Nick: "me", Channels: from.Wanted(), Rand: rand.New(rand.NewPCG(1, 1))})
	if err == nil {
		err = core.Resume(from.Now(), snapshot)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &twin{core: core, now: from.Now()}
}

func (w *twin) flush() {
	for _, line := range w.core.Flush(func(e engine.Event) { w.log = append(w.log, replay.Event{Time: w.now, Event: e}.String()) }) {
		w.log = append(w.log, fmt.Sprint(w.now.Sub(replay.Epoch), " -> ", line))
	}
}

// take plays one step: a line from the server, "send LINE", "wait", or "answer", which is the server's answer to the oldest line that has had none.
func (w *twin) take(step string, answered int) {
	switch verb, rest, _ := strings.Cut(step, " "); verb {
	case "send":
		m, _ := ircmsg.ParseLine(rest)
		_, _ = w.core.Send(m)
	case "cancel":
		w.core.CancelQueued()
	case "wait":
		w.now = w.now.Add(700 * time.Millisecond)
		w.core.Tick(w.now)
	case "answer":
		if sent := w.sent(); answered < len(sent) {
			w.core.Receive(w.now, answerTo(sent[answered]))
		}
	default:
		w.core.Receive(w.now, step)
	}
	w.flush()
}

func (w *twin) sent() (lines []string) {
	for _, entry := range w.log {
		if _, line, ok := strings.Cut(entry, " -> "); ok {
			lines = append(lines, line)
		}
	}
	return lines
}

func answerTo(line string) string {
	m, _ := ircmsg.ParseLine(line)
	if m.Command == "PING" {
		return ":irc.test PONG irc.test " + m.Params[0]
	}
	if labelled, _ := m.GetTag("label"); !labelled {
		return ":irc.test 999 me :nothing"
	}
	m.Source = "me!u@h"
	line, _ = m.Line()
	return strings.TrimSpace(line)
}

func describe(c *engine.Core) (lines []string) {
	for _, channel := range c.State().Channels() {
		modes, _ := channel.Modes()
		lines = append(lines, fmt.Sprint(channel.Name(), channel.Topic(), modes))
		for m := range channel.Members() {
			account, _ := m.Account()
			lines = append(lines, fmt.Sprint(channel.Name(), m.Prefixes, m.Mask(), m.Away(), account))
		}
	}
	return slices.Sorted(slices.Values(lines))
}

var snapshotSteps = []string{
	"wait", "wait", "answer", "answer", "answer", "cancel",
	"send PRIVMSG #go :one", "send PRIVMSG #go :caf\xe9", "send PRIVMSG bo :" + strings.Repeat("long ", 250), "send NOTICE cy :two",
	"send NICK other", "send WHOIS bo", "send JOIN #new", "send PART #go", "send AWAY :gone",
	":bo!u@bo PRIVMSG #go :hi", ":dee!u@h PRIVMSG me :psst", ":cy!u@h JOIN #go", ":cy!u@h QUIT :bye", ":bo!u@bo NICK rob", ":rob!u@bo NICK bo",
	":bo!u@bo AWAY :out", ":bo!u@bo ACCOUNT b\xf6", ":op!u@h MODE #go +ov me bo", ":op!u@h MODE #go -o+l me 5", ":op!u@h TOPIC #go :\xff",
	":irc.test 404 me #go :Cannot send", ":irc.test 707 me bo :Targets changing too fast", ":irc.test 474 me #new :Banned", ":irc.test 470 me #new #other :Forwarding",
	":irc.test BATCH +h chathistory #go", "@batch=h :bo!u@bo PRIVMSG #go :old", ":irc.test BATCH -h",
	":bo!u@bo BATCH +m draft/multiline #go", "@batch=m :bo!u@bo PRIVMSG #go :part", ":irc.test BATCH -m", "PING :x",
}

func TestCoreThatIsResumedAtEveryStepActsLikeOneThatNeverIs(t *testing.T) {
	var starts []*engine.Core
	for _, to := range []server{bare, labelled, pipelined, solanum, {version: "ergo-2", caps: labelled.caps}, {version: "u2.10.12"}} {
		starts = append(starts, inChannel(t, to, "me", "@op", "bo").Core())
	}
	seeded.Check(t, 30, func(t *rapid.T) {
		start := starts[rapid.IntRange(0, len(starts)-1).Draw(t, "server")]
		steady, moved, answered := resumed(t, start), resumed(t, start), 0
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(snapshotSteps), 40, 40).Draw(t, "steps") {
			next := min(answered+1, len(steady.sent()))
			steady.take(step, answered)
			moved.take(step, answered)
			if step == "answer" {
				answered = next
			}
			if !slices.Equal(steady.log, moved.log) || !slices.Equal(describe(steady.core), describe(moved.core)) {
				t.Fatalf("after %q, one has\n%q\n%q\nand the other\n%q\n%q", step, steady.log, describe(steady.core), moved.log, describe(moved.core))
			}
			if moved.core.Settled() {
				moved.core = resumed(t, moved.core).core
			}
		}
	})
}

func TestResumedCoreKnowsWhatTheLastOneDid(t *testing.T) {
	s := inChannel(t, draft3, "me", "@op", "bo").Run(`
		<- :irc.test METADATA bo display-name * :Bo B
		<- :op!u@op TOPIC #go :caf` + "\xe9")
	next := resumed(t, s.Core())
	if got, want := describe(next.core), describe(s.Core()); len(got) != 4 || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if profile := next.core.Profiles().Of(next.core.State().Person("bo")); len(profile) != 1 || profile[0].Value != "Bo B" {
		t.Errorf("bo's profile is %v", profile)
	}
	if next.flush(); len(next.log) > 0 {
		t.Errorf("it began with %q", next.log)
	}
}

func TestConnectionThatIsLoggingInHasNoSnapshot(t *testing.T) {
	for name, s := range map[string]*replay.Script{
		"offline":     offline(t, engine.Config{}),
		"registering": offline(t, engine.Config{}).Run("connect"),
		"on connect":  connect(t, open, engine.Config{OnConnect: []string{"WAIT 5s"}}),
	} {
		if _, err := s.Core().Snapshot(); !errors.Is(err, engine.ErrNotSettled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// FuzzResume holds that a damaged snapshot is refused or works.
func FuzzResume(f *testing.F) {
	s := replay.NewScript(f, engine.Config{Nick: "me"}).Run(solanum.registration())
	w := &twin{core: join(s, "me", "@op", "bo").Core(), now: s.Now()}
	for _, step := range snapshotSteps {
		if w.take(step, 0); strings.Contains(step, "batch=") {
			snapshot, _ := w.core.Snapshot()
			f.Add(snapshot)
		}
	}
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		core, _ := engine.NewCore(engine.Config{Nick: "me"})
		if err := core.Resume(s.Now(), snapshot); (err == nil) != core.Ready() {
			t.Fatalf("Ready is %v after the error %v", core.Ready(), err)
		}
		w := &twin{core: core, now: s.Now()}
		for _, step := range snapshotSteps {
			w.take(step, 0)
		}
	})
}
