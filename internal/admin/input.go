package admin

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
)

// RunWithInput is [Run] for a command that reads a file, which it does in pieces.
func RunWithInput[R any](ctx context.Context, r *Runner, c Command[R], input io.Reader) (R, error) {
	with := *r
	with.env.input = input
	return Run(ctx, &with, c)
}

// An inputRequest asks the caller for more of a command's input. Like [endFrame], it decodes as a [frame].
type inputRequest struct {
	Want int
}

// An inputPiece answers an [inputRequest].
type inputPiece struct {
	Data []byte
	Err  string
	EOF  bool
}

// A remoteInput reads a command's input over the control socket. The caller sends only what is
// asked for, so a command can end at any point and leave the connection fit for the next.
type remoteInput struct {
	in  *gob.Decoder
	out *gob.Encoder
}

func (r remoteInput) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	piece := inputPiece{Data: p[:0]}
	if r.out.Encode(inputRequest{len(p)}) != nil || r.in.Decode(&piece) != nil {
		return 0, io.ErrUnexpectedEOF
	}
	switch n := copy(p, piece.Data); {
	case piece.EOF:
		return n, io.EOF
	case piece.Err != "":
		return n, errors.New(piece.Err)
	default:
		return n, nil
	}
}

// sendInput answers an [inputRequest].
func (r *remote) sendInput(input io.Reader, want int) error {
	if input == nil {
		return r.requests.Encode(inputPiece{Err: "no file was given"})
	}
	data := make([]byte, want)
	n, err := input.Read(data)
	piece := inputPiece{Data: data[:n], EOF: err == io.EOF}
	if err != nil {
		piece.Err = err.Error()
	}
	return r.requests.Encode(piece)
}
