// Package upgrade replaces a running server with a new binary, and keeps its sockets open.
// It knows nothing of IRC, except that a connection carries lines.
//
// The old process starts the new one, which is its [Successor] and sees it as a [Predecessor].
// They talk over a socket pair, which also carries file descriptors:
//
//  1. The old one sends an [Offer], with its listeners. The new one checks that it could take over.
//  2. The old one stops serving, closes its store, and sends its connections. The new one opens the store.
//  3. The old one commits. Until then the new one has read from no socket, so the old one can still carry on.
//
// The socket pair then stays open for as long as the old process runs: see [Retired].
//
// The messages, and the names of their fields, are a released format. Fields may be added.
package upgrade
