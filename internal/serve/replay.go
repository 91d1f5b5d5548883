package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"

	"example.com/sluice/replay"
)

// Replay plays the log at path to clients of a loopback address, until ctx is done.
func Replay(ctx context.Context, path, address string, opts replay.ServeOptions, out io.Writer) error {
	address = strings.TrimPrefix(address, "irc://")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	if host, _, _ := net.SplitHostPort(address); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("a log may contain private messages, so it is served on loopback only, not on %s", address)
	}
	if path == "-" {
		return errors.New("--serve needs a file, not standard input, because it replays the log from the start for each client")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	opts.Ready = func() { fmt.Fprintf(out, "Listening on irc://%s\n", listener.Addr()) }
	return replay.Serve(ctx, listener, func() (io.ReadCloser, error) { return os.Open(path) }, opts)
}
