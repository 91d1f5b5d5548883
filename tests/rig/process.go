package rig

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A process is a child that runs until it is stopped or its test ends.
type process struct {
	tb             testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	transcript     transcript
	exited         chan struct{}
	err            error // valid once exited is closed
}

func start(tb testing.TB, cmd *exec.Cmd) *process {
	tb.Helper()
	p := &process{
		tb:         tb,
		cmd:        cmd,
		transcript: transcript{name: "output of " + filepath.Base(cmd.Path)},
		exited:     make(chan struct{}),
	}
	p.stdout.transcript, p.stderr.transcript = &p.transcript, &p.transcript
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	cmd.WaitDelay = patience // for a successor that keeps the output open
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		p.err = cmd.Wait()
		p.stdout.lines.end()
		p.stderr.lines.end()
	}()
	tb.Cleanup(func() {
		p.kill()
		p.transcript.logIfFailed(tb)
	})
	return p
}

// await returns the first line of out that contains text.
func (p *process) await(out *output, text string) string {
	p.tb.Helper()
	i, err := out.lines.await(0, func(line string) bool { return strings.Contains(line, text) })
	if err != nil {
		p.tb.Fatalf("%s: waiting for %q: %v", p.transcript.name, text, err)
	}
	return out.lines.all()[i]
}

// awaitListener is for a server that prints nothing once it listens.
func (p *process) awaitListener(addr string) {
	p.tb.Helper()
	var err error
	poll(func() bool {
		var conn net.Conn
		if conn, err = new(net.Dialer).DialContext(p.tb.Context(), "tcp", addr); err == nil {
			_ = conn.Close() // Nothing was sent.
		}
		select {
		case <-p.exited:
			err = fmt.Errorf("%w: %v", errEnded, p.cmd.ProcessState)
			return true
		default:
			return err == nil
		}
	})
	if err != nil {
		p.tb.Fatalf("%s: waiting for it to listen: %v", p.transcript.name, err)
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.exited
}

// terminate sends SIGTERM and returns how the process ended.
func (p *process) terminate() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // If it has exited, p.err says why.
	select {
	case <-p.exited:
		return p.err
	case <-time.After(patience):
		return errTimeout
	}
}

// An output cuts what a process writes into lines.
type output struct {
	transcript *transcript
	lines      feed[string]
	partial    []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.partial = append(o.partial, data...)
	for {
		line, rest, complete := bytes.Cut(o.partial, []byte("\n"))
		if !complete {
			return len(data), nil
		}
		o.transcript.note("|", string(line))
		o.lines.add(string(line))
		o.partial = rest
	}
}
