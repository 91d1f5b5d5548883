// Package simulator is an IRC server with one channel of made-up people, for
// the demo and for tests. It sends a member's profile only when asked for it,
// and refuses SYNC, so that the demo shows profiles being looked up one by one.
//
// A Server is safe for concurrent use. One mutex guards all of its state, and
// nothing waits on a connection while holding it.
package simulator

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/transport"
	"example.com/sluice/wire"
)

// Channel is the one channel that has simulated members.
const Channel = "#demo"

const (
	serverName = "irc.simulated.invalid"
	host       = "simulated.invalid"
	maxBacklog = 32 << 20 // room for several WHO replies on 10,000 members
)

// Options describes the channel.
type Options struct {
	// Members is the number of simulated people.
	Members int
	// Listed is the number of further, made-up channels that LIST names.
	Listed int
	// Chatter is the mean time between the members' messages. Zero means silence.
	Chatter time.Duration
	// Seed decides who the members are and what they say.
	Seed uint64
}

// A Server is a simulated network. Make one with [New].
type Server struct {
	opts Options

	mu      sync.Mutex
	rand    *rand.Rand
	members []*person
	people  map[string]*person // members and registered clients, by folded nick
	clients []*client          // the registered ones
	lookups []string
	serial  int // numbers messages and batches
	chatter chatter
}

// New returns a Server with no connections.
func New(opts Options) *Server {
	s := &Server{opts: opts, rand: rand.New(rand.NewPCG(opts.Seed, 0)), people: map[string]*person{}}
	s.populate()
	return s
}

// Serve accepts clients until ctx is done or l fails. It closes l and the
// connections, and returns when they have ended.
func (s *Server) Serve(ctx context.Context, l net.Listener) {
	var group sync.WaitGroup
	defer group.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group.Go(func() {
		<-ctx.Done()
		_ = l.Close()
	})
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		group.Go(func() { s.ServeConn(ctx, conn) })
	}
}

// ServeConn serves one client until it leaves or ctx is done, and closes conn.
func (s *Server) ServeConn(ctx context.Context, conn net.Conn) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	c := &client{
		person: person{nick: "*", profile: map[string]string{}, channels: map[string]bool{}},
		server: s, out: transport.NewWriter(conn, maxBacklog), caps: map[string]bool{},
	}
	for reader := wire.NewReader(conn); !c.quitting; {
		line, err := reader.ReadLine()
		if err != nil && !errors.Is(err, wire.ErrLineTooLong) {
			break
		}
		if m, err := ircmsg.ParseLine(line); err == nil {
			s.mu.Lock()
			c.handle(&m)
			s.mu.Unlock()
		}
	}
	s.remove(c)
	c.out.Close()
	_ = c.out.Wait()
}

func (s *Server) remove(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !c.registered {
		return
	}
	delete(s.people, fold(c.nick))
	s.clients = slices.DeleteFunc(s.clients, func(other *client) bool { return other == c })
	s.broadcast(c.from("QUIT", "Quit"), c.canSee)
	if len(s.clients) == 0 {
		s.stopChatter()
	}
}

// Lookups returns the targets of every METADATA LIST so far, in order, other
// than "*" and channels.
func (s *Server) Lookups() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.lookups)
}

// Send sends a raw line, given without its ending, to every registered client.
func (s *Server) Send(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.clients {
		c.out.Queue([]byte(line + "\r\n"))
	}
}

func (s *Server) broadcast(m ircmsg.Message, to func(*client) bool) {
	for _, c := range s.clients {
		if to(c) {
			c.send(m)
		}
	}
}

func in(channel string) func(*client) bool {
	return func(c *client) bool { return c.channels[channel] }
}

// newID includes the time because a bouncer's history may outlive the Server.
func (s *Server) newID() string {
	s.serial++
	return strconv.FormatInt(time.Now().UnixMilli(), 36) + "-" + strconv.Itoa(s.serial)
}
