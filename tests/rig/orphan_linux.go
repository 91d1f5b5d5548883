package rig

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the cases in which no cleanup runs, such as a test
// binary that times out.
func dieWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}
