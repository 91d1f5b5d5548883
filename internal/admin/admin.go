// Package admin holds the commands that read and change a bouncer's data. A
// command checks its caller's rights and returns a typed result. It prints
// nothing: package report turns results into text or JSON.
//
// A [Runner] runs a command in whichever process has the data folder open, so
// commands and results must survive encoding/gob.
package admin

import (
	"context"
	"io"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/bouncer"
)

// A Command is one administrative request with a result of type R. Each type of command needs a call of [Register].
type Command[R any] interface {
	Run(ctx context.Context, env Env) (R, error)
}

// A Streamer is a command whose result may be too large for memory. It passes the result to yield in
// pieces, each valid only during that call. Each type of Streamer needs a call of [RegisterStreamer].
type Streamer[R any] interface {
	Stream(ctx context.Context, env Env, yield func(R) error) error
}

// Env is the bouncer that a command acts on, and who gave the command.
type Env struct {
	Bouncer *bouncer.Bouncer
	Caller  accounts.Caller
	// Server is nil unless the bouncer is that of "sluice serve".
	Server Server
	// input is the file of [RunWithInput].
	input io.Reader
}
