// Package replay runs the engine without a socket, on a clock that a test moves.
//
// # Concurrency
//
// Every value of this package belongs to one goroutine at a time.
package replay
