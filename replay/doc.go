// Package replay records IRC traffic, and runs it through the same engine as a
// live connection, on the log's own clock: an hour takes milliseconds, and
// every run gives the same result.
//
//   - [Capture] records a client's traffic, with its secrets masked.
//   - [Open] loads a log in a test, and [Golden] compares with a stored result.
//   - [Player] does the same outside tests. It streams, and reads the raw logs
//     of irssi, WeeChat, ZNC, soju and Ergo as well as captures.
//   - [Script] plays a conversation that is written in the test itself.
//   - [Serve] plays a log to any other client, over a socket.
//
// # Concurrency
//
// A Capture is safe for concurrent use. Every other value of this package
// belongs to one goroutine at a time.
package replay
