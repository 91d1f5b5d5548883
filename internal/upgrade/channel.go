package upgrade

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxMessage is far above the state of a network at all of its limits.
const maxMessage = 1 << 30

// A channel carries messages between two processes. Each is its length in four bytes, to which
// a file descriptor may be attached, and then the next value of a gob stream.
type channel struct {
	conn    *net.UnixConn
	out, in bytes.Buffer
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newChannel(conn *net.UnixConn) *channel {
	c := &channel{conn: conn}
	c.encoder, c.decoder = gob.NewEncoder(&c.out), gob.NewDecoder(&c.in)
	return c
}

// send sends a message, with a copy of socket unless that is nil.
func (c *channel) send(message any, socket syscall.Conn) error {
	c.out.Reset()
	if err := c.encoder.Encode(message); err != nil {
		return err
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(c.out.Len()))
	var err error
	if socket == nil {
		_, err = c.conn.Write(header)
	} else {
		err = withDescriptor(socket, func(fd int) error {
			_, _, err := c.conn.WriteMsgUnix(header, unix.UnixRights(fd), nil)
			return err
		})
	}
	if err == nil {
		_, err = c.out.WriteTo(c.conn)
	}
	return err
}

// receive reads the next message, and returns the socket that came with it, if any.
// None does if this process is at its limit of open files.
func (c *channel) receive(message any) (socket *os.File, err error) {
	header, control := make([]byte, 4), make([]byte, unix.CmsgSpace(4))
	n, controlLen, _, _, err := c.conn.ReadMsgUnix(header, control)
	if err != nil {
		return nil, err
	}
	if attached, _ := unix.ParseSocketControlMessage(control[:controlLen]); len(attached) > 0 {
		if fds, _ := unix.ParseUnixRights(&attached[0]); len(fds) > 0 {
			socket = os.NewFile(uintptr(fds[0]), "socket")
		}
	}
	if err = c.readBody(header, n); err == nil {
		err = c.decoder.Decode(message)
	}
	if err != nil && socket != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, err
}

// readBody reads the rest of a header, of which some bytes have come, and then its message.
func (c *channel) readBody(header []byte, got int) error {
	if _, err := io.ReadFull(c.conn, header[got:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(header)
	if size > maxMessage {
		return fmt.Errorf("a message of %d bytes is not part of an upgrade", size)
	}
	c.in.Reset()
	_, err := io.CopyN(&c.in, c.conn, int64(size))
	return err
}
