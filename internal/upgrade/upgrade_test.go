package upgrade

import (
	"bufio"
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"example.com/sluice/internal/testkit/released"
)

func TestMessagesKeepTheirReleasedFields(t *testing.T) {
	released.Fields(t, "testdata/message-fields.txt", Offer{}, listenerMessage{}, answer{}, handoverMessage{}, Process{}, connectionMessage{}, commitMessage{})
}

// channels returns the old process's end of a channel, and the new one's view of it.
func channels(t testing.TB) (*channel, *Predecessor) {
	t.Helper()
	ours, file, err := socketPair()
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := asUnixConn(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
	return newChannel(ours), &Predecessor{channel: newChannel(theirs)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOfferFromALaterReleaseIsRefused(t *testing.T) {
	old, predecessor := channels(t)
	must(t, old.send(Offer{Format: Format + 1}, nil))
	if _, _, err := predecessor.Offer(); err == nil || !strings.Contains(err.Error(), "format") {
		t.Errorf("got %v", err)
	}
}

func TestNewProcessKeepsWhatItGotFromOneThatDies(t *testing.T) {
	old, predecessor := channels(t)
	server, file, err := socketPair()
	must(t, err)
	defer server.Close()
	must(t, old.send(handoverMessage{Connections: 2}, nil))
	must(t, old.send(connectionMessage{ID: 7, State: []byte("state")}, file))
	must(t, file.Close())
	must(t, old.conn.CloseWrite())

	got, err := predecessor.Accept("new")
	if must(t, err); len(got.Connections) != 1 || got.Connections[0].ID != 7 {
		t.Fatalf("got %+v", got)
	}
	predecessor.Ready("new") // which must not wait for a commit
	_, _ = io.WriteString(got.Connections[0].Conn, "hello")
	must(t, got.Connections[0].Conn.Close())
	if heard, _ := io.ReadAll(server); string(heard) != "hello" {
		t.Errorf("the server heard %q", heard)
	}
}

func TestPipeCarriesWholeLinesAndIsNotChained(t *testing.T) {
	var pipes Pipes
	remote, server := net.Pipe()
	c, err := pipes.Passable(Connection{Conn: remote})
	must(t, err)
	if again, err := pipes.Passable(c); err != nil || again.Conn != c.Conn || again.Via != os.Getpid() {
		t.Errorf("a pipe became %+v, %v", again, err)
	}
	_, _ = io.WriteString(server, "PING :x\r\n")
	if line, _ := bufio.NewReader(c.Conn).ReadString('\n'); line != "PING :x\r\n" {
		t.Errorf("got %q", line)
	}
	long := "PRIVMSG #go :" + strings.Repeat("x", 20_000) + "\r\n"
	_, _ = io.WriteString(c.Conn, long+"QUIT\r\nPRIVMSG #go :cut sh")
	must(t, c.Conn.Close())
	if heard, _ := io.ReadAll(server); string(heard) != long+"QUIT\r\n" {
		t.Errorf("the server heard %d bytes that end in %q", len(heard), heard[max(len(heard)-30, 0):])
	}
	<-pipes.ended()
}

// FuzzChannel holds that no bytes from the other process make this one panic or wait.
func FuzzChannel(f *testing.F) {
	old, predecessor := channels(f)
	_, _ = old.send(Offer{Format: Format, Samples: [][]byte{{1}}}, nil), old.send(handoverMessage{Retired: 1, Connections: 1}, nil)
	_, _, _ = old.send(Process{PID: 1}, nil), old.send(connectionMessage{ID: 1}, nil), old.conn.Close()
	seed, _ := io.ReadAll(predecessor.channel.conn)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		old, predecessor := channels(t)
		go func() { _, _ = old.conn.Write(data); _ = old.conn.CloseWrite() }()
		if _, _, err := predecessor.Offer(); err == nil {
			if got, _ := predecessor.Accept("new"); len(got.Connections)+len(got.Retired) > 0 {
				t.Errorf("got %+v with no sockets", got)
			}
		}
	})
}
