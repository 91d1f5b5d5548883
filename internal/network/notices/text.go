package notices

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
)

// MaxText is how many bytes of text fit in a line that the bouncer composes.
const MaxText = 380

// OneLine cuts text to [MaxText] and replaces what would end a line, so that it can quote anyone.
func OneLine(text string) string {
	return lineBreaks.Replace(ircmsg.TruncateUTF8Safe(text, MaxText))
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ", "\x00", " ")
