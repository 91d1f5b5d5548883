package device

import (
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/transport"
	"example.com/sluice/storage"
)

// Each call panics within the device, because it is given no network.
func TestPanicUnderTheNetworksLockEndsOnlyTheDevice(t *testing.T) {
	var none network.Locked
	record := storage.Record{Seq: 1, Kind: storage.Chat, Line: ":bo PRIVMSG #go :hi"}
	for name, call := range map[string]func(*device){
		"Receive": func(d *device) { d.Receive(none, network.Publication{Record: record}) },
		"Notify":  func(d *device) { d.Notify(none, network.Connected{}) },
		"Reply":   func(d *device) { (&forwarded{reply: d.unsolicited()}).Reply(none, &engine.Message{}, record) },
		"Done": func(d *device) {
			(&forwarded{reply: d.unsolicited(), done: func(n network.Locked, _ error) { n.Core.Nick() }}).Done(none, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			ours, theirs := net.Pipe()
			var log strings.Builder
			d := &device{out: output{writer: transport.NewWriter(ours, liveBudget)}}
			d.out.logger.Store(slog.New(slog.NewTextHandler(&log, nil)))
			d.stream.device = d
			call(d)
			call(d)
			if got, err := io.ReadAll(theirs); err != nil || strings.Count(string(got), "ERROR :An internal error") != 1 {
				t.Errorf("the client got %q, %v", got, err)
			}
			if strings.Count(log.String(), "dropped a device") != 1 || !strings.Contains(log.String(), "device_test.go") {
				t.Errorf("want one entry with a stack, got %s", &log)
			}
		})
	}
}
