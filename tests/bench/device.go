package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"
)

var (
	deviceCaps = []string{"batch", "message-tags", "server-time", "draft/chathistory", "soju.im/search"}
	// playbackCaps are those of a device that is played what it has missed.
	playbackCaps = []string{"message-tags", "server-time"}
)

// A device is a scripted client. It answers PING, and drops what nobody watches for.
type device struct {
	conn    net.Conn
	watcher atomic.Pointer[watcher]
	lines   atomic.Int64 // read so far, other than PING
	lost    chan error
}

// A check is shown each line, on the goroutine that reads, until it is done or fails.
type check func(line) (done bool, err error)

type watcher struct {
	check check
	ended chan error
	at    time.Time // valid once ended
}

// attach logs a device in and waits for the members of channels. It returns the time from 001 to the last 366.
func attach(ctx context.Context, addr, user, name string, channels []*channel) (*device, time.Duration, error) {
	d, err := dialDevice(ctx, addr)
	if err != nil {
		return nil, 0, err
	}

	var welcomed time.Time
	welcomeEnded, names := false, namesOf(channels)
	w := d.watch(func(l line) (bool, error) {
		switch string(l.command) {
		case "001":
			welcomed = time.Now()
		case "376", "422":
			welcomeEnded = true
		}
		listed, err := names(l)
		return welcomeEnded && listed, err
	})
	d.logIn(user, name, deviceCaps)
	if err := d.await(w); err != nil {
		return nil, 0, fmt.Errorf("attaching: %w", err)
	}
	return d, w.at.Sub(welcomed), nil
}

func dialDevice(ctx context.Context, addr string) (*device, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	d := &device{conn: conn, lost: make(chan error, 1)}
	go d.read()
	return d, nil
}

func (d *device) logIn(user, name string, caps []string) {
	d.send("CAP LS 302\r\nPASS %s\r\nNICK %[2]s\r\nUSER %[2]s@%[3]s/test 0 * :%[2]s", password, user, name)
	for _, name := range caps {
		d.send("CAP REQ %s", name)
	}
	d.send("CAP END")
}

func (d *device) send(format string, args ...any) {
	_, _ = fmt.Fprintf(d.conn, format+"\r\n", args...) // The next read reports a dead link.
}

func (d *device) read() {
	for r := bufio.NewReaderSize(d.conn, 64<<10); ; {
		l, err := readLine(r)
		if err != nil {
			d.lost <- fmt.Errorf("the device lost its connection: %w", err)
			return
		}
		if l.is("PING") {
			d.send("PONG %s", l.params)
			continue
		}
		d.lines.Add(1)
		if w := d.watcher.Load(); w != nil {
			if done, err := w.check(l); done || err != nil {
				w.at = time.Now()
				d.watcher.Store(nil)
				w.ended <- err
			}
		}
	}
}

// watch must come before whatever causes the lines to be checked.
func (d *device) watch(c check) *watcher {
	w := &watcher{check: c, ended: make(chan error, 1)}
	d.watcher.Store(w)
	return w
}

func (d *device) await(w *watcher) error {
	for {
		before := d.lines.Load()
		select {
		case err := <-w.ended:
			return err
		case err := <-d.lost:
			return err
		case <-time.After(idleTimeout):
			if d.lines.Load() == before {
				return errors.New("what the device waits for never came")
			}
		}
	}
}

// timed returns the time from the start of cause until c is done.
func (d *device) timed(cause func(), c check) (time.Duration, error) {
	w, start := d.watch(c), time.Now()
	go cause() // which a bouncer that has stopped reading would block
	if err := d.await(w); err != nil {
		return 0, err
	}
	return w.at.Sub(start), nil
}

// inOrder checks that exactly these messages arrive, and calls arrived, if set, for each.
func inOrder(messages []message, arrived func(i int)) check {
	i := 0
	return func(l line) (bool, error) {
		if !l.is("PRIVMSG") {
			return false, nil
		}
		want := messages[i]
		if target, _ := cutWord(l.params); string(target) != want.channel.name || !bytes.Equal(l.after(1), want.text) {
			return false, fmt.Errorf("message %d of %d is %q, want %q", i+1, len(messages), l.params, want.line)
		}
		if arrived != nil {
			arrived(i)
		}
		i++
		return i == len(messages), nil
	}
}
