package identd

import (
	"io"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type addressed struct {
	net.Conn
	local, remote string
}

func (c addressed) LocalAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.local))
}
func (c addressed) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.remote))
}

func dialled(s *Server, user, from string) (forget func()) {
	conn, _ := net.Pipe()
	return s.Track(addressed{conn, from, "192.0.2.9:6667"}, user)
}

func ask(t *testing.T, s *Server, from, to, query string) string {
	t.Helper()
	ours, theirs := net.Pipe()
	go s.Answer(t.Context(), addressed{ours, to + ":113", from + ":50000"})
	go func() { _, _ = io.WriteString(theirs, query) }() // the server may stop reading
	answer, _ := io.ReadAll(theirs)
	return string(answer)
}

func TestOnlyAConnectionsOwnServerIsToldWhoseItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Server
		dialled(&s, "al", "192.0.2.1:4000")
		dialled(&s, "bo", "192.0.2.2:4000")
		dialled(&s, "cy", "192.0.2.1:4001")()
		for _, c := range []struct{ from, to, query, want string }{
			{"192.0.2.9", "192.0.2.1", " 4000 , 6667\r\n", "4000, 6667 : USERID : UNIX : al\r\n"},
			{"[::ffff:192.0.2.9]", "192.0.2.2", "4000,6667\n", "4000, 6667 : USERID : UNIX : bo\r\n"},
			{"192.0.2.8", "192.0.2.1", "4000, 6667\r\n", "4000, 6667 : ERROR : NO-USER\r\n"},
			{"192.0.2.9", "192.0.2.1", "4001, 6667\r\n", "4001, 6667 : ERROR : NO-USER\r\n"},
			{"192.0.2.9", "192.0.2.1", "70000, \x1b[2J\r\n", "0, 0 : ERROR : INVALID-PORT\r\n"},
			{"192.0.2.9", "192.0.2.1", strings.Repeat("1", 2*maxQuery) + "\n", ""},
			{"192.0.2.9", "192.0.2.1", "4000, 66", ""},
		} {
			if got := ask(t, &s, c.from, c.to, c.query); got != c.want {
				t.Errorf("%.30q from %s: got %q, want %q", c.query, c.from, got, c.want)
			}
		}
	})
}

func TestQueryMayComeBeforeTheDialReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Server
		time.AfterFunc(dialGrace/2, func() { dialled(&s, "al", "192.0.2.1:4000") })
		if got := ask(t, &s, "192.0.2.9", "192.0.2.1", "4000, 6667\r\n"); !strings.HasSuffix(got, ": al\r\n") {
			t.Errorf("got %q", got)
		}
	})
}

func TestLongNamesStayApart(t *testing.T) {
	if a, b := Name("christopher-a"), Name("christopher-b"); a == b || len(a) != maxName || !strings.HasPrefix(a, "christ") {
		t.Errorf("got %q and %q", a, b)
	}
}

// FuzzQuery checks that an answer is one line with none of the query's text, and names a user only for their ports.
func FuzzQuery(f *testing.F) {
	f.Add("4000 , 6667\r\n")
	f.Add("1,65536\r : USERID\n")
	line := regexp.MustCompile(`^(4000, 6667 : USERID : UNIX : al\r\n|\d+, \d+ : ERROR : (NO-USER|INVALID-PORT)\r\n|)$`)
	f.Fuzz(func(t *testing.T, query string) {
		synctest.Test(t, func(t *testing.T) {
			var s Server
			dialled(&s, "al", "192.0.2.1:4000")
			if answer := ask(t, &s, "192.0.2.9", "192.0.2.1", query); !line.MatchString(answer) {
				t.Errorf("%q is answered with %q", query, answer)
			}
		})
	})
}
