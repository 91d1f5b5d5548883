// Bench compares the sluice binary with soju and ZNC, where they are on PATH.
// It needs Linux, and is run from the checkout:
//
//	go run ./tests/bench [-runs N] [-only REGEXP]
//
// Each bouncer runs alone, as its own process, between a scripted server and
// scripted clients on loopback. It has its defaults, except that ZNC has its
// log module and that none of them paces its commands to the server. A time
// counts only if every message arrived, in order.
//
// The rows that begin with "10M", "1000 users", "10000 users" or "upgrade" are for Sluice alone.
// They take minutes, and run only if -only matches them.
//
// The exit code is 1 if a workload failed. A missed target is not a failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
)

func main() {
	log.SetFlags(log.Ltime)
	runs := flag.Int("runs", 3, "take the median of `N` runs")
	only := flag.String("only", "", "measure only the rows whose name matches `REGEXP`")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *runs, *only)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, runs int, only string) error {
	if runs < 1 || flag.NArg() > 0 {
		return errors.New("want at least one run, and no arguments but flags")
	}
	chosen, err := choose(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sluice-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sluice, err := buildSluice(ctx, dir)
	if err != nil {
		return err
	}

	programs, all := withPeers(sluice), results{}
	var failures []error
	// The programs take turns, so that a busy spell of the machine falls on all of them.
	for range runs {
		for _, w := range workloadsOf(chosen) {
			for _, p := range programs {
				if ctx.Err() != nil || w.alone && p.name != sluiceName {
					continue
				}
				log.Printf("%s: %s", w.name, p.name)
				got, err := w.measure(ctx, p)
				all.add(p.name, got)
				if err != nil {
					failures = append(failures, fmt.Errorf("%s: %s: %w", w.name, p.name, err))
				}
			}
		}
	}
	return errors.Join(append(failures, ctx.Err(), all.print(os.Stdout, chosen))...)
}

func choose(only string) ([]*row, error) {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return nil, err
	}
	var chosen []*row
	for _, r := range rows {
		if pattern.MatchString(r.name) && (only != "" || !r.workload.alone || r.workload.usual) {
			chosen = append(chosen, &r)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no row matches %q", only)
	}
	return chosen, nil
}

func workloadsOf(chosen []*row) (workloads []*workload) {
	for _, r := range chosen {
		if !slices.Contains(workloads, r.workload) {
			workloads = append(workloads, r.workload)
		}
	}
	return workloads
}
