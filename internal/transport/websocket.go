package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/coder/websocket"
)

const (
	binaryProtocol = "binary.ircv3.net"
	textProtocol   = "text.ircv3.net"
)

// protocols is in order of preference: only binary messages carry any byte.
var protocols = []string{binaryProtocol, textProtocol}

// A webSocket presents a connection of one line a message as a stream of lines.
// Addresses and deadlines are those of the connection beneath it.
type webSocket struct {
	net.Conn
	socket  *websocket.Conn
	message io.Reader // that is being read
}

func newWebSocket(socket *websocket.Conn, beneath net.Conn) net.Conn {
	// A message is read as a stream, so the line reader bounds it and can skip it.
	socket.SetReadLimit(-1)
	return &webSocket{Conn: beneath, socket: socket}
}

// DialWebSocket opens an IRC WebSocket at url over conn, which already has TLS if url calls for it.
func DialWebSocket(ctx context.Context, url string, conn net.Conn) (net.Conn, error) {
	use := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{
		Subprotocols: protocols,
		HTTPClient: &http.Client{
			Transport:     &http.Transport{DialContext: use, DialTLSContext: use},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	if err != nil {
		return nil, err
	}
	return newResumableConn(newWebSocket(socket, conn)), nil
}

// Read adds a line ending to each message.
func (w *webSocket) Read(p []byte) (n int, err error) {
	if w.message == nil {
		_, w.message, err = w.socket.Reader(context.Background())
		if websocket.CloseStatus(err) != -1 {
			err = io.EOF
		}
	}
	for err == nil && n < len(p) {
		more, err := w.message.Read(p[n:])
		n += more
		// An error that only wraps EOF is a message cut short.
		switch ended := err == io.EOF; {
		case ended && n < len(p):
			p[n], w.message = '\n', nil
			return n + 1, nil
		case ended:
			w.message = strings.NewReader("") // whose end brings the line ending
		case err != nil:
			return n, err
		}
	}
	return n, err
}

// Write sends p, which must be whole lines.
func (w *webSocket) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		kind, line := websocket.MessageBinary, bytes.TrimRight(line, "\r\n")
		if w.socket.Subprotocol() != binaryProtocol {
			kind, line = websocket.MessageText, bytes.ToValidUTF8(line, []byte("\uFFFD"))
		}
		if err := w.socket.Write(context.Background(), kind, line); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *webSocket) Close() error {
	return errors.Join(w.socket.Close(websocket.StatusNormalClosure, ""), w.socket.CloseNow())
}

// AcceptWebSocket answers a request for an IRC WebSocket that an [HTTPServer] has received. A page may open one only
// if its origin is the request's own host or matches one of origins. After an error, the refusal has been sent.
func AcceptWebSocket(w http.ResponseWriter, r *http.Request, origins []string) (net.Conn, error) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: offeredBy(r), OriginPatterns: origins})
	if err != nil {
		return nil, err
	}
	return newWebSocket(socket, r.Context().Value(httpConnKey{}).(*httpConn).Conn), nil
}

// offeredBy keeps the client's order of preference, where the library would go by ours.
func offeredBy(r *http.Request) (offered []string) {
	for protocol := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		protocol = strings.TrimSpace(protocol)
		if slices.Contains(protocols, protocol) {
			offered = append(offered, protocol)
		}
	}
	return offered
}
