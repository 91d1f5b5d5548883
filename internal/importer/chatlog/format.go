// Package chatlog reads the chat logs that clients and bouncers keep for
// people to read, as opposed to their logs of raw traffic.
package chatlog

import "regexp"

// A Format is a kind of chat log, named by the program that writes it.
type Format string

// The formats. soju's file store writes that of ZNC.
const (
	ZNC     Format = "ZNC"
	WeeChat Format = "WeeChat"
	Irssi   Format = "irssi"
)

var signatures = []struct {
	format Format
	line   *regexp.Regexp
}{
	{ZNC, regexp.MustCompile(`^\[\d\d:\d\d:\d\d\] (<|\* |\*\*\* |-)`)},
	{WeeChat, regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.\d]*Z?\t *[^\t ]* *\t`)},
	{Irssi, regexp.MustCompile(`^(--- (Log opened|Day changed) |\d\d:\d\d(:\d\d)? (<| \* |-))`)},
}

// Detect returns the format that most of a file's first lines have, or "" if
// none has any, and how many have it.
func Detect(lines []string) (best Format, most int) {
	for _, s := range signatures {
		n := 0
		for _, line := range lines {
			if s.line.MatchString(line) {
				n++
			}
		}
		if n > most {
			best, most = s.format, n
		}
	}
	return best, most
}
