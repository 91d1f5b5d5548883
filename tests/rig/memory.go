package rig

import (
	"fmt"
	"os"
	"strings"
)

// AnonymousMemory returns the bytes that a process has resident, other than its mapped files. It needs Linux.
func AnonymousMemory(pid int) (uint64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	var kibibytes uint64
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}
