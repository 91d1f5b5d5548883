package transport

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// The limits on an HTTP request. A handler that moves a large body extends
// its deadlines with an [http.ResponseController].
const (
	maxHeaderBytes = 32 << 10
	headerTimeout  = 15 * time.Second
	readTimeout    = 30 * time.Second
	writeTimeout   = time.Minute
	idleTimeout    = 30 * time.Second
)

// An HTTPServer serves connections that its caller has accepted, admitted and secured.
type HTTPServer struct {
	server http.Server
	conns  chan net.Conn
	closed chan struct{}
}

// An httpConn is a connection that an HTTPServer has been given.
type httpConn struct {
	net.Conn
	ctx      context.Context
	hijacked atomic.Bool
	done     func()
}

type httpConnKey struct{}

// StartHTTPServer returns a server that runs until ctx is done. A handler's panic is logged, and ends only its connection.
func StartHTTPServer(ctx context.Context, handler http.Handler, log *slog.Logger) *HTTPServer {
	s := &HTTPServer{conns: make(chan net.Conn), closed: make(chan struct{})}
	s.server = http.Server{
		MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c := r.Context().Value(httpConnKey{}).(*httpConn)
			defer func() {
				if c.hijacked.Load() {
					c.done()
				}
			}()
			handler.ServeHTTP(w, r)
		}),
		ConnContext: func(base context.Context, conn net.Conn) context.Context {
			c := conn.(*httpConn)
			return context.WithValue(context.WithValue(c.ctx, http.ServerContextKey, base.Value(http.ServerContextKey)), httpConnKey{}, c)
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if c := conn.(*httpConn); state == http.StateHijacked {
				c.hijacked.Store(true)
			} else if state == http.StateClosed {
				c.done()
			}
		},
	}
	context.AfterFunc(ctx, func() { close(s.closed) })
	go func() { _ = s.server.Serve(handedListener{s}) }() // it ends only when closed is
	return s
}

// ServeConn returns when conn has ended and its last handler has returned. The context of each request
// derives from ctx. When ctx is done conn is closed, unless it has been hijacked: its handler must then end by itself.
func (s *HTTPServer) ServeConn(ctx context.Context, conn net.Conn) {
	done := make(chan struct{})
	c := &httpConn{Conn: conn, ctx: ctx, done: sync.OnceFunc(func() { close(done) })}
	defer context.AfterFunc(ctx, func() {
		if !c.hijacked.Load() {
			_ = conn.Close()
		}
	})()
	select {
	case s.conns <- c:
		<-done
	case <-s.closed:
	}
}

// CloseWhenIdle closes each connection, now or later, once it has no request to answer.
func (s *HTTPServer) CloseWhenIdle() { s.server.SetKeepAlivesEnabled(false) }

// A handedListener gives an [http.Server] the connections of [HTTPServer.ServeConn].
type handedListener struct{ *HTTPServer }

func (l handedListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (handedListener) Close() error   { return nil }
func (handedListener) Addr() net.Addr { return &net.TCPAddr{} }
