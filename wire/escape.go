package wire

import (
	"strconv"
	"strings"
)

// Unescape undoes \xNN, as ISUPPORT and raw logs write it. If backslash is not
// empty, it is a further escape that stands for a backslash.
func Unescape(s, backslash string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		c, size := s[0], 1
		switch {
		case c != '\\':
		case backslash != "" && strings.HasPrefix(s, backslash):
			size = len(backslash)
		case len(s) >= 4 && s[1] == 'x':
			if n, err := strconv.ParseUint(s[2:4], 16, 8); err == nil {
				c, size = byte(n), 4
			}
		}
		out, s = append(out, c), s[size:]
	}
	return string(out)
}
