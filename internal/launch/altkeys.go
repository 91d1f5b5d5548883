package launch

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gdamore/tcell/v2"
)

const (
	escape = '\x1b'
	// stringMarks, after an escape, start or end a control string or a single shift.
	stringMarks = `]X^_N\`
)

var controlString = regexp.MustCompile(`\x1b[]PX^_][ -~]+(?:\a|\x1b\\)`)

// An altKeysTty keeps tcell from taking a key such as Alt+_ for the start of a control string, after
// which it would drop all input until that string ended. It respells such keys as in the kitty
// keyboard protocol. The client expects no control string, so one that arrives whole is dropped.
type altKeysTty struct {
	tcell.Tty
	unread      []byte
	afterEscape bool
}

func (t *altKeysTty) Read(p []byte) (int, error) {
	if len(t.unread) == 0 {
		n, err := t.Tty.Read(p)
		if n == 0 {
			return 0, err
		}
		for _, c := range controlString.ReplaceAll(p[:n], nil) {
			if t.afterEscape && strings.IndexByte(stringMarks, c) >= 0 {
				// tcell adds Alt for the escape before this, unless it has already taken that for the Esc key.
				t.unread = fmt.Appendf(t.unread, "\x1b[%du", c)
			} else {
				t.unread = append(t.unread, c)
			}
			t.afterEscape = c == escape
		}
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}
