package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// MaxLine is the longest line that a Reader accepts, with its ending. The protocol
// allows 8,191 bytes of tags and 512 of body; the rest is room for servers with LINELEN.
const MaxLine = 16 << 10

// readSize is the buffer that each connection holds, idle or not. Few lines are longer.
const readSize = 4 << 10

// ErrLineTooLong reports a line that was skipped. The Reader remains usable.
var ErrLineTooLong = fmt.Errorf("line is longer than %d bytes", MaxLine)

// A Reader splits a stream into lines, in fixed memory.
//
// It stands on bufio and not on ircreader, which cannot continue after an
// overlong line.
type Reader struct {
	buf *bufio.Reader
	cut bool
}

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader {
	return &Reader{buf: bufio.NewReaderSize(r, readSize)}
}

// ReadLine returns the next line without its ending. If the stream ends within
// a line, the fragment is returned together with the error: it is a whole line
// in a file, but must not be acted on when a connection was cut.
func (r *Reader) ReadLine() (string, error) {
	line, err := r.buf.ReadSlice('\n')
	var long []byte
	size := len(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		if size <= MaxLine {
			long = append(long, line...)
		}
		line, err = r.buf.ReadSlice('\n')
		size += len(line)
	}
	switch {
	case size > MaxLine && (err == nil || errors.Is(err, io.EOF)):
		return "", ErrLineTooLong
	case size > MaxLine:
		r.cut = true
		return "", err
	case long != nil:
		line = append(long, line...)
	}
	return string(bytes.TrimRight(line, "\r\n")), err
}

// InLongLine reports whether a read has failed within a line that was being skipped as too long.
func (r *Reader) InLongLine() bool { return r.cut }
