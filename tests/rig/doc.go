// Package rig runs the sluice binary, real IRC servers and scripted clients
// on loopback, for tests and benchmarks on Unix systems.
//
// Whatever a function starts belongs to the [testing.TB] it was given: it
// stops when that test ends, and logs what it saw if the test failed. Errors
// end the test, so call everything from the test's own goroutine unless a
// comment says otherwise. Reading happens in the background; a client answers
// PING and timestamps lines while the test is busy elsewhere.
//
// The rig shares no code with Sluice, so that a fault in Sluice's handling of
// the protocol cannot cancel itself out.
package rig
