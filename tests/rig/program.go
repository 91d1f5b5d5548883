package rig

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Program is an executable that uses Sluice as a library.
type Program struct {
	path string
}

// BuildProgram builds one file of the checkout as the main package of a module
// of its own, from which Sluice's internal packages are out of reach. It
// downloads nothing.
func BuildProgram(tb testing.TB, source string) Program {
	tb.Helper()
	root, err := goTool("list", "-m", "-f", "{{.Dir}}", modulePath)
	if err != nil {
		tb.Fatal(err)
	}
	root, dir := strings.TrimSuffix(root, "\n"), tb.TempDir()
	// Starting from Sluice's requirements keeps to what the module cache holds.
	for _, name := range []string{source, "go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			tb.Fatal(err)
		}
		writeFile(tb, filepath.Join(dir, filepath.Base(name)), data)
	}
	program := Program{filepath.Join(dir, "program")}
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.org/program", "-require=" + modulePath + "@v0.0.0", "-replace=" + modulePath + "=" + root},
		{"build", "-buildvcs=false", "-o", program.path},
	} {
		cmd := exec.CommandContext(tb.Context(), "go", args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOPROXY=off", "GOWORK=off")
		if out, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
	return program
}

// Start runs the program until the test ends.
func (p Program) Start(tb testing.TB, args ...string) {
	tb.Helper()
	start(tb, exec.CommandContext(context.Background(), p.path, args...))
}
