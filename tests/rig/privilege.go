package rig

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// nobody is the conventional id of the user and group that own nothing.
const nobody = 65534

// dropRoot makes cmd run as nobody if the tests run as root, and hands it the
// files it needs.
func dropRoot(tb testing.TB, cmd *exec.Cmd, files ...string) {
	tb.Helper()
	if os.Geteuid() != 0 {
		return
	}
	for _, file := range files {
		if err := os.Chown(file, nobody, nobody); err != nil {
			tb.Fatal(err)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}
