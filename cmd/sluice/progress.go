package main

import (
	"fmt"
	"os"
	"strings"
)

// progressBar returns what draws one on w, or nil if that is no terminal.
func progressBar(w *os.File) func(done, total int64) {
	const width = 40
	if !isTerminal(w) {
		return nil
	}
	drawn := -1
	return func(done, total int64) {
		percent := int(done * 100 / max(total, 1))
		if percent == drawn {
			return
		}
		drawn = percent
		fmt.Fprintf(w, "\r[%-*s] %3d%%", width, strings.Repeat("=", percent*width/100), percent)
		if done == total {
			fmt.Fprintln(w)
		}
	}
}
