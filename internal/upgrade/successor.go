package upgrade

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// channelVariable tells a new process that its descriptor 3 leads to the old one.
	channelVariable = "SLUICE_UPGRADE"

	// checkTimeout bounds the answer to an offer. openTimeout bounds the opening
	// of the store, and is well within the time that servers wait for a PONG.
	checkTimeout = 30 * time.Second
	openTimeout  = time.Minute
)

// A Successor is a new process that has said that it could take over.
type Successor struct {
	Process
	cmd     *exec.Cmd
	channel *channel
}

// Start runs binary with this process's arguments, environment and output, and makes it an offer.
// After an error, which says why it cannot take over, it has been stopped.
func Start(ctx context.Context, binary string, offer Offer, listeners []ListenerFile) (*Successor, error) {
	conn, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, os.Args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{theirs}
	// systemd names the process that its watchdog watches. With no name, that is whichever is the main one.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WATCHDOG_PID=") }), channelVariable+"=1")
	err = cmd.Start()
	_ = theirs.Close() // so that its end is seen
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the new binary: %w", err), conn.Close())
	}
	s := &Successor{Process: Process{PID: cmd.Process.Pid}, cmd: cmd, channel: newChannel(conn)}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	offer.Format, offer.Listeners = Format, len(listeners)
	return s, s.ask(checkTimeout, func() error {
		err := s.channel.send(offer, nil)
		for i := 0; err == nil && i < len(listeners); i++ {
			err = s.channel.send(listenerMessage{listeners[i].key}, listeners[i].file)
		}
		return err
	})
}

// HandOver sends h, and waits for the successor to open the store. After an error it has been stopped, and has used no socket.
func (s *Successor) HandOver(h Handover) error {
	return s.ask(openTimeout, func() error {
		err := s.channel.send(handoverMessage{len(h.Retired), len(h.Connections), h.State}, nil)
		for i := 0; err == nil && i < len(h.Retired); i++ {
			err = s.channel.send(h.Retired[i].Process, h.Retired[i].conn)
		}
		for i := 0; err == nil && i < len(h.Connections); i++ {
			c := h.Connections[i]
			err = s.channel.send(connectionMessage{c.ID, c.Via, c.State}, c.Conn.(syscall.Conn))
		}
		return err
	})
}

// ask calls send, and waits for the answer. Unless that is yes, it stops the successor.
func (s *Successor) ask(timeout time.Duration, send func() error) error {
	_ = s.channel.conn.SetDeadline(time.Now().Add(timeout)) // it fails only on a closed socket, which send then reports
	sendErr := send()
	if sendErr != nil {
		_ = s.cmd.Process.Kill() // it may have exited already, and have said why
	}
	var a answer
	_, err := s.channel.receive(&a)
	if err == nil && sendErr == nil && a.Refusal == "" {
		s.Version = a.Version
		return nil
	}
	state := s.Stop()
	switch {
	case a.Refusal != "":
		return fmt.Errorf("the new binary cannot take over: %s", a.Refusal)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the new binary did not answer within %v", timeout)
	case errors.Is(err, net.ErrClosed):
		return errors.New("the bouncer is stopping")
	default:
		return fmt.Errorf("the new binary ended (%v) without an answer; it must be a release of Sluice that has 'upgrade', and the log may say more", state)
	}
}

// Stop ends a successor that has not been committed to, and returns how it ended.
func (s *Successor) Stop() *os.ProcessState {
	// The socket stays open until it is dead, since it would take a close to mean that we have died.
	defer s.channel.conn.Close()
	_ = s.cmd.Process.Kill() // it may have ended already
	_ = s.cmd.Wait()         // the state has the same news
	return s.cmd.ProcessState
}

// Commit lets the successor serve. If it has died meanwhile, [Successor.Outlive] reports that.
func (s *Successor) Commit() {
	_ = s.channel.conn.SetDeadline(time.Time{})
	_ = s.channel.send(commitMessage{true}, nil)
	s.channel = &channel{conn: s.channel.conn} // without its buffers
}
