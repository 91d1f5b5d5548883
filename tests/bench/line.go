package main

import (
	"bufio"
	"bytes"
)

// A line is a message, cut up no further than is needed to count it. It is
// valid until the next read.
type line struct {
	command, params []byte
}

func readLine(r *bufio.Reader) (line, error) {
	raw, err := r.ReadSlice('\n')
	raw = bytes.TrimRight(raw, "\r\n")
	for len(raw) > 0 && (raw[0] == '@' || raw[0] == ':') {
		_, raw = cutWord(raw)
	}
	command, params := cutWord(raw)
	return line{command, params}, err
}

func cutWord(b []byte) (word, rest []byte) {
	word, rest, _ = bytes.Cut(b, []byte(" "))
	return word, rest
}

func (l line) is(command string) bool { return string(l.command) == command }

// after returns the last parameter, given how many precede it.
func (l line) after(n int) []byte {
	rest := l.params
	for range n {
		_, rest = cutWord(rest)
	}
	return bytes.TrimPrefix(rest, []byte(":"))
}
