package bouncer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/device"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/testkit/script"
	"example.com/sluice/storage"
)

func init() { accounts.HashCost = bcrypt.MinCost }

// What the scenes expect of the bouncer: limits from the manual, and texts that clients see.
const (
	userFailures     = 10
	ctcpBurst        = 3
	maxPlayback      = 1000
	maxPlaybackBytes = 8 << 20
	liveBudget       = 8 << 20
	maxQueued        = 512 << 10
	ackPrefix        = "sluice-"
	gapText          = "Messages may be missing in #go: Sluice was not connected, and the server has no history of them"
)

// A peer is the far end of one of the bouncer's connections.
type peer struct {
	conn  net.Conn
	mu    sync.Mutex
	lines script.Lines
	// reading is a token that the peer needs for each read; a script takes it to stall the peer.
	reading chan struct{}
	// A device answers acks by itself, unless it is deaf. They are kept out of lines.
	deaf bool
	acks int
	// acked counts the lines that stood before the last ack that it answered.
	read, acked int
}

func newPeer(conn net.Conn) *peer {
	p := &peer{conn: conn, reading: make(chan struct{}, 1)}
	p.reading <- struct{}{}
	go func() {
		for scanner := bufio.NewScanner(conn); ; {
			<-p.reading
			p.reading <- struct{}{}
			more := scanner.Scan()
			p.hear(scanner.Text())
			if !more {
				return
			}
		}
	}()
	return p
}

func (p *peer) hear(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	token, isAck := strings.CutPrefix(line, "PING :"+ackPrefix)
	if !isAck {
		p.lines = append(p.lines, cmp.Or(strings.TrimPrefix(line, ":"+network.ServerName+" "), "(closed)"))
		p.read++
		return
	}
	p.acks++
	if !p.deaf {
		go func(read int) {
			if _, err := p.conn.Write([]byte("PONG " + ackPrefix + token + "\r\n")); err == nil {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.acked = max(p.acked, read)
			}
		}(p.read)
	}
}

// A scene is a bouncer with the user al, whose network net leads to a scripted
// upstream, on a clock that the script moves. Each line of a script is a step:
//
//	<- LINE, -> PATTERN, ->> PATTERN   the upstream sends, gets next, gets at some point
//	A> LINE, A< PATTERN, A<< PATTERN   the same for the device A, which connects on first use
//	silence [PATTERN], A! [PATTERN]    the upstream or A has got nothing more, or nothing that matches
//	pong                               the upstream answers the next PING that it has got
//	skip, cut, A.cut, A.stall, A.resume, A.deaf, wait DURATION, restart, kill
//
// Lines from the bouncer itself are matched without their source.
type scene struct {
	t       tester
	tempDir func() string
	dir     string
	bouncer *Bouncer
	logs    strings.Builder
	// endpoints, if set, takes all pushes from the next start on.
	endpoints http.RoundTripper

	mu    sync.Mutex
	peers map[string]*peer // the upstream is ""
	down  bool             // the upstream refuses connections
}

// play runs a test in a new scene.
func play(t *testing.T, test func(*scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { playIn(t, t.TempDir, test) })
}

// A tester is what a scene needs of a test, or of a property's.
type tester interface {
	Helper()
	Fatal(args ...any)
	Fatalf(format string, args ...any)
}

// playIn is play for a caller that is already on a simulated clock.
func playIn(t tester, tempDir func() string, test func(*scene)) {
	s := &scene{t: t, tempDir: tempDir, dir: tempDir(), peers: map[string]*peer{}}
	s.start()
	defer s.stop()
	s.ok(s.bouncer.Accounts.AddUser("al", "pass:word", false))
	s.addNetwork()
	test(s)
}

func (s *scene) addNetwork() {
	_, err := s.bouncer.Networks.Add(storage.Network{User: "al", Name: "net", URL: "irc://irc.test", Nick: "me", NoAutoAway: true}, nil)
	s.ok(err)
	synctest.Wait()
}

func (s *scene) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) start(handovers ...network.Handover) {
	var err error
	s.bouncer, err = Open(s.dir, "test", slog.New(slog.NewTextHandler(&s.logs, nil)))
	s.ok(err)
	s.bouncer.env.Dial = func(context.Context, string, string) (net.Conn, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.down {
			return nil, errors.New("connection refused")
		}
		ours, theirs := net.Pipe()
		s.peers[""] = newPeer(theirs)
		return ours, nil
	}
	s.bouncer.Push.Transport = s.endpoints
	s.ok(s.bouncer.Start(handovers...))
}

func (s *scene) stop() {
	s.ok(s.bouncer.Close())
	for name, p := range s.peers {
		select {
		case p.reading <- struct{}{}:
		default:
		}
		_ = p.conn.Close()
		delete(s.peers, name)
	}
}

func (s *scene) peer(name string) *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peers[name] == nil {
		ours, theirs := net.Pipe()
		s.peers[name] = newPeer(theirs)
		b := s.bouncer
		b.running.Go(func() { b.ServeDevice(b.ctx, ours, device.Peer{}) })
	}
	return s.peers[name]
}

func (s *scene) setDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

func (s *scene) run(text string) *scene {
	s.t.Helper()
	for step := range script.Steps(text) {
		if err := s.take(step); err != nil {
			s.t.Fatalf("%.300v\n%v", step, err)
		}
		synctest.Wait()
	}
	return s
}

func (s *scene) runf(format string, args ...any) *scene {
	s.t.Helper()
	return s.run(fmt.Sprintf(format, args...))
}

var upstreamVerbs = map[string]string{"<-": ">", "->": "<", "->>": "<<", "silence": "!", "cut": ".cut"}

func (s *scene) take(step script.Step) error {
	name, verb := "", upstreamVerbs[step.Verb]
	switch {
	case step.Verb == "wait":
		d, err := time.ParseDuration(step.Rest)
		time.Sleep(d)
		return err
	case step.Verb == "restart":
		s.stop()
		s.start()
		return nil
	case step.Verb == "kill":
		// What is on the disk now is all that the next process has.
		dir := s.tempDir()
		s.ok(os.CopyFS(dir, os.DirFS(s.dir)))
		s.stop()
		s.dir = dir
		s.start()
		return nil
	case step.Verb == "pong":
		return s.pong()
	case step.Verb == "skip":
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, p := range s.peers {
			p.take()
		}
		return nil
	case verb == "":
		name, verb = step.Verb[:1], step.Verb[1:]
	}
	p := s.peer(name)
	switch verb {
	case ">":
		_, err := p.conn.Write([]byte(step.Rest + "\r\n"))
		return err
	case ".cut":
		if name != "" {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.peers, name)
		}
		select {
		case p.reading <- struct{}{}:
		default:
		}
		return p.conn.Close()
	case ".deaf":
		p.mu.Lock()
		defer p.mu.Unlock()
		p.deaf = true
		return nil
	case ".stall":
		<-p.reading
		return nil
	case ".resume":
		p.reading <- struct{}{}
		return nil
	}
	return p.check(verb, step.Rest)
}

func (s *scene) pong() error {
	p := s.peer("")
	p.mu.Lock()
	i := slices.IndexFunc(p.lines, func(line string) bool { return strings.HasPrefix(line, "PING ") })
	if i < 0 {
		p.mu.Unlock()
		return errors.New("the upstream has got no PING")
	}
	ping := p.lines[i]
	p.lines = slices.Delete(p.lines, i, i+1)
	p.mu.Unlock()
	_, err := p.conn.Write([]byte(":irc.test PONG irc.test " + strings.TrimPrefix(ping, "PING ") + "\r\n"))
	return err
}

func (p *peer) check(verb, pattern string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch verb {
	case "<":
		return p.lines.Next(pattern)
	case "<<":
		return p.lines.Find(pattern)
	case "!":
		return p.lines.None(cmp.Or(pattern, "..."))
	default:
		return errors.New("no such step")
	}
}

// take returns the lines that no step has accounted for.
func (p *peer) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := p.lines
	p.lines = nil
	return lines
}

// stateCaps are what an upstream needs for the state to stay current by itself.
const stateCaps = "draft/message-redaction account-notify account-tag away-notify batch chghost extended-join extended-monitor message-tags multi-prefix server-time setname userhost-in-names "

// register has the upstream welcome us, with the given capabilities and ISUPPORT.
func (s *scene) register(caps, tokens string) *scene {
	s.t.Helper()
	return s.runf(`
		<- :irc.test CAP * LS :%s
		<- :irc.test CAP * ACK :%[1]s
		<- :irc.test 001 me :Welcome
		<- :irc.test 005 me CASEMAPPING=ascii WHOX soju.im/SAFERATE %s :are supported
		<- :irc.test 376 me :End
		->> CAP END
	`, caps, tokens)
}

// serve answers the upstream's backlog of PING, MODE and WHO as a server would,
// with rows for the given members of #go, and forgets the rest.
func (s *scene) serve(members ...string) *scene {
	s.t.Helper()
	for lines := s.peer("").take(); len(lines) > 0; lines = s.peer("").take() {
		for _, line := range lines {
			label := ""
			if line[0] == '@' {
				label, line, _ = strings.Cut(line, " ")
			}
			var replies []string
			switch words := strings.Fields(line); words[0] {
			case "PING":
				replies = []string{"PONG irc.test " + words[1]}
			case "MODE":
				replies = []string{"324 me #go +nt", "329 me #go 1700000000"}
			case "WHO":
				for _, member := range members {
					nick := strings.TrimLeft(member, "@+")
					replies = append(replies, fmt.Sprintf("354 me 1 #go u %s.host irc.test %[1]s H%s 0 :Real %[1]s", nick, strings.TrimSuffix(member, nick)))
				}
				replies = append(replies, "315 me #go :End")
			}
			s.reply(label, replies...)
		}
	}
	return s
}

// reply has the upstream send replies, in a batch if there is a label.
func (s *scene) reply(label string, replies ...string) {
	s.t.Helper()
	tag := ""
	if label != "" {
		tag = "@batch=r "
		s.run("<- " + label + " :irc.test BATCH +r labeled-response")
		defer s.run("<- :irc.test BATCH -r")
	}
	for _, line := range replies {
		s.run("<- " + tag + ":irc.test " + line)
	}
}

// inChannel brings the upstream to rest in #go with the given members.
func (s *scene) inChannel(caps string, members ...string) *scene {
	s.t.Helper()
	s.register(caps, "").serve()
	return s.join(members...)
}

func (s *scene) join(members ...string) *scene {
	s.t.Helper()
	s.run("<- :me!u@me.host JOIN #go * :Real me\n<- :irc.test 332 me #go :Topic\n<- :irc.test 333 me #go bo 1700000000")
	for _, member := range members {
		s.runf("<- :irc.test 353 me = #go :%s!u@%s.host", member, strings.TrimLeft(member, "@+"))
	}
	return s.run("<- :irc.test 366 me #go :End").serve(append(members, "me")...)
}

// logIn logs a device in as al/net@name with the given capabilities.
func (s *scene) logIn(name, caps string) *scene {
	s.t.Helper()
	return s.runf(`
		%s> CAP LS 302
		%[1]s> CAP REQ :%s
		%[1]s<< CAP * ACK ...
		%[1]s> PASS pass:word
		%[1]s> NICK x
		%[1]s> USER al/net@%[1]s 0 * :x
		%[1]s> CAP END
		%[1]s<< 422 ...
	`, name, caps)
}

// attach is logIn for a script that does not care what the device is sent at first.
func (s *scene) attach(name, caps string) *scene {
	s.t.Helper()
	s.logIn(name, caps).peer(name).take()
	return s
}
