// Package tests drives the sluice binary, and the library, against real IRC servers.
//
// The tests use inspircd and ngircd, which Debian packages, and ergo and
// unrealircd where they are on PATH. Package rig says what each needs.
//
// The benchmarks take minutes of real time, because they measure Sluice
// against the servers' own throttles:
//
//	go test ./tests -run '^$' -bench . -benchtime 1x -timeout 30m
//
// The program in bench compares Sluice with soju and ZNC.
package tests
