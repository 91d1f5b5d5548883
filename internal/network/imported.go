package network

import (
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/storage"
)

// An ImportRecorder turns the messages that another bouncer has stored into the records that they would have made live.
type ImportRecorder struct {
	recorder recorder
}

// NewImportRecorder returns one that also masks the secrets of a network's settings.
func NewImportRecorder(settings storage.Network) *ImportRecorder {
	ir := new(ImportRecorder)
	ir.recorder.maskOnConnect(settings)
	return ir
}

// Record returns m with its id and tags, and with any secret masked.
func (ir *ImportRecorder) Record(m ircmsg.Message, at time.Time, state *ircstate.State) storage.Record {
	message := engine.Message{Message: m, Time: at}
	r := recordOf(&message)
	r.Line = ir.recorder.mask(state, &message, r.Line)
	return r
}
