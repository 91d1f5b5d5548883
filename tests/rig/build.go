package rig

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	modulePath  = "example.com/sluice"
	mainPackage = modulePath + "/cmd/sluice"
)

// executable is the path of the program under test, set by Main.
var executable string

// Main builds the sluice binary, runs the tests and returns the exit code.
// A package that uses [NewSluice] must call it from TestMain.
func Main(m *testing.M) int {
	// These tests wait on the servers' throttles rather than on the CPU, so
	// one per core is too few.
	return MainInParallel(m, 16)
}

// MainInParallel is like [Main], and says how many tests run at once.
func MainInParallel(m *testing.M, parallel int) int {
	code, err := run(m, parallel)
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		return 1
	}
	return code
}

func run(m *testing.M, parallel int) (code int, err error) {
	// The command line is parsed later, and wins.
	if err := flag.Set("test.parallel", strconv.Itoa(parallel)); err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp("", "sluice-build-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	executable = filepath.Join(dir, "sluice")
	race := fmt.Sprintf("-race=%t", racing())
	if _, err := goTool("build", race, "-buildvcs=false", "-o", executable, mainPackage); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// racing reports whether the tests were built with the race detector, which
// is of most use in the binary.
func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// dependOnSources keeps "go test" from answering out of its cache after Sluice
// has changed. The tests import only part of Sluice, but the cache also watches the
// folders that are read while tests run.
var dependOnSources = sync.OnceValue(func() error {
	dirs, err := goTool("list", "-deps", "-buildvcs=false", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", mainPackage)
	if err != nil {
		return err
	}
	for dir := range strings.Lines(dirs) {
		if _, err := os.ReadDir(strings.TrimSuffix(dir, "\n")); err != nil {
			return err
		}
	}
	return nil
})

func goTool(args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}
