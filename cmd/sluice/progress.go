package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// progressBar returns what draws one on w, or nil if standard error is no terminal.
func progressBar(w io.Writer) func(done, total int64) {
	const width = 40
	if !term.IsTerminal(int(os.Stderr.Fd())) {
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
