//go:build !linux

package scripting

import "os"

// unread cannot look into a pipe from its writing end on this system, so a line counts as read once it is written.
func unread(*os.File) (left int, gone bool) { return 0, false }
