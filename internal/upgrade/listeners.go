package upgrade

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
)

// A ListenerFile keeps a listening socket open while nothing accepts on it. New connections wait in its queue.
type ListenerFile struct {
	key  string
	file *os.File
}

// CloseAll closes files that no [Listeners] has been given.
func CloseAll(files []ListenerFile) {
	for _, f := range files {
		_ = f.file.Close() // nothing is written to a listener
	}
}

// Listeners knows every socket that a server listens on, so that they can be passed on.
// The zero value has inherited none. It is safe for concurrent use.
type Listeners struct {
	mu        sync.Mutex
	inherited []ListenerFile
	open      []*listener // in the order in which they were made
	// unused has the paths of the inherited Unix sockets that nothing has asked for.
	unused []string
}

// Inherit returns Listeners that use files in place of binding again, and own them.
func Inherit(files []ListenerFile) *Listeners { return &Listeners{inherited: slices.Clone(files)} }

type listener struct {
	net.Listener
	key   string
	owner *Listeners
	// borrowed is set while an earlier process may yet carry on with the socket.
	borrowed bool
}

// Listen returns an inherited listener that has a key, which names its address, or else the result of bind.
func (ls *Listeners) Listen(key string, bind func() (net.Listener, error)) (net.Listener, error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	i := slices.IndexFunc(ls.inherited, func(f ListenerFile) bool { return f.key == key })
	if i >= 0 {
		file := ls.inherited[i].file
		defer file.Close()
		ls.inherited = slices.Delete(ls.inherited, i, i+1)
		bind = func() (net.Listener, error) { return net.FileListener(file) }
	}
	socket, err := bind()
	if err != nil {
		return nil, err
	}
	if unixSocket, ok := socket.(*net.UnixListener); ok {
		unixSocket.SetUnlinkOnClose(false) // Close decides that
	}
	l := &listener{socket, key, ls, i >= 0}
	ls.open = append(ls.open, l)
	return l, nil
}

// Close also removes a Unix socket's file, unless the listener is borrowed or has been released.
func (l *listener) Close() error {
	ls := l.owner
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if i := slices.Index(ls.open, l); i >= 0 {
		ls.open = slices.Delete(ls.open, i, i+1)
		if address, ok := l.Addr().(*net.UnixAddr); ok && !l.borrowed {
			_ = os.Remove(address.Name) // the next to bind it replaces a stale one
		}
	}
	return l.Listener.Close()
}

// Keep makes the inherited listeners this process's own.
func (ls *Listeners) Keep() {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.open {
		l.borrowed = false
	}
}

// Files returns a copy of each open listener. The caller closes them, or gives them to [Inherit].
func (ls *Listeners) Files() (files []ListenerFile, _ error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.open {
		socket, ok := l.Listener.(syscall.Conn)
		if !ok {
			CloseAll(files)
			return nil, errors.New("a listener has no file descriptor")
		}
		file, err := duplicate(socket)
		if err != nil {
			CloseAll(files)
			return nil, err
		}
		files = append(files, ListenerFile{l.key, file})
	}
	return files, nil
}

// CloseUnused closes the inherited sockets that nothing has asked for.
func (ls *Listeners) CloseUnused() {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, f := range ls.inherited {
		if socket, err := net.FileListener(f.file); err == nil {
			if address, ok := socket.Addr().(*net.UnixAddr); ok {
				ls.unused = append(ls.unused, address.Name)
			}
			_ = socket.Close() // which leaves the file, since it did not bind it
		}
	}
	CloseAll(ls.inherited)
	ls.inherited = nil
}

// UnusedPaths returns the files of the Unix sockets that [Listeners.CloseUnused] has closed.
// They stay until it is certain that the earlier process will not carry on.
func (ls *Listeners) UnusedPaths() []string {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.unused
}

// Release stops accepting, and leaves each socket to whoever has a copy of it.
func (ls *Listeners) Release() {
	ls.CloseUnused()
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for _, l := range ls.open {
		_ = l.Listener.Close() // nothing is written to a listener
	}
	ls.open = nil
}
