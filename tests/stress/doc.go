// Package stress runs the binary under faults, on loopback and on Linux. By
// default each test is short; with -full, as 'make stress' gives it, there are
// 200 kills of each kind and ten minutes of churn.
package stress
