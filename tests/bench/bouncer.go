package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	firstUser = "alice"
	password  = "swordfish"
)

// A program is one of the bouncers that are compared.
type program struct {
	name, path string
	// install starts b, with firstUser and a network "test" that is b.server.
	install func(ctx context.Context, b *bouncer) error
}

func withPeers(sluice program) []program {
	programs := []program{sluice}
	for _, peer := range []program{{sojuName, "soju", installSoju}, {zncName, "znc", installZNC}} {
		if _, err := exec.LookPath(peer.path); err != nil {
			log.Printf("%s is not on PATH", peer.path)
			continue
		}
		programs = append(programs, peer)
	}
	return programs
}

// A bouncer is an installation of a program, and its process.
type bouncer struct {
	program

	dir, data    string // data is within dir, and is what counts as its use of the disk
	addr, server string

	process *os.Process
	exited  chan struct{}
}

func newBouncer(p program, dir, server string) (*bouncer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b := &bouncer{program: p, dir: dir, data: filepath.Join(dir, "data"), addr: listener.Addr().String(), server: server}
	return b, errors.Join(listener.Close(), os.Mkdir(b.data, 0o700))
}

// command keeps a program from the configuration of whoever runs it.
func (b *bouncer) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = b.dir
	cmd.Env = append(os.Environ(), "HOME="+b.dir, "XDG_CONFIG_HOME="+b.dir, "XDG_CONFIG_DIRS="+b.dir)
	return cmd
}

// configure runs a command to its end, with the password as its input.
func configure(cmd *exec.Cmd) error {
	cmd.Stdin = strings.NewReader(password + "\n")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// start runs cmd and waits until it listens.
func (b *bouncer) start(cmd *exec.Cmd) error {
	output, err := os.Create(filepath.Join(b.dir, "output"))
	if err != nil {
		return err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	b.process, b.exited = cmd.Process, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait() // An early end shows as a lost connection.
	}()
	return b.awaitListener("tcp", b.addr)
}

func (b *bouncer) awaitListener(network, addr string) error {
	for deadline := time.Now().Add(idleTimeout); time.Now().Before(deadline); {
		if conn, err := net.Dial(network, addr); err == nil {
			return conn.Close()
		}
		select {
		case <-b.exited:
			return errors.New("it exited without listening")
		case <-time.After(time.Millisecond):
		}
	}
	return fmt.Errorf("nothing listens on %s", addr)
}

func (b *bouncer) stop() {
	if b.process == nil {
		return
	}
	_ = b.process.Signal(syscall.SIGTERM) // It may have exited already.
	defer time.AfterFunc(idleTimeout, func() { _ = b.process.Kill() }).Stop()
	<-b.exited
}

func (b *bouncer) lastOutput() []byte {
	const tail = 1000
	output, _ := os.ReadFile(filepath.Join(b.dir, "output")) // There is none before the start.
	return output[max(0, len(output)-tail):]
}
