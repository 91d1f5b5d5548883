// Package stress runs the binary under faults and past its limits, on loopback
// and on Linux. By default each test is short; with -full, as 'make stress'
// gives it, there are 200 kills of each kind, ten minutes of churn, and floods
// five times as large.
package stress
