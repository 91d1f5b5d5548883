package rig

import (
	"os"
	"testing"
)

// shortTempDir replaces tb.TempDir, whose path can be too long for a Unix
// socket and whose parent is closed to a server that runs as another user.
func shortTempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("", "sluice-")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			tb.Error(err)
		}
	})
	return dir
}
