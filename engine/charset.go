package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ergochat/irc-go/ircmsg"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// ErrCharset reports text that the network's charset cannot express.
var ErrCharset = errors.New("the text holds a character that this network's charset lacks")

// textCommands gives, for each command that ends in free text, how many
// parameters it has when it does. Every other parameter is a name, which must
// reach the server as the bytes that it was given as.
var textCommands = map[string]int{
	"PRIVMSG": 2, "NOTICE": 2, "TOPIC": 2, "PART": 2, "KICK": 3, "JOIN": 3, "USER": 4,
	"QUIT": 1, "AWAY": 1, "SETNAME": 1, "WALLOPS": 1,
	irc.RPL_AWAY: 3, irc.RPL_TOPIC: 3, irc.RPL_MOTD: 2, irc.RPL_LIST: 4,
	irc.RPL_WHOISUSER: 6, irc.RPL_WHOWASUSER: 6, irc.RPL_WHOREPLY: 8, wire.RplWhoX: 1 + len(whoFields),
}

// findCharset returns nil for no name and for UTF-8, which needs no converting.
func findCharset(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	switch charset, err := htmlindex.Get(name); {
	case err != nil || !keepsASCII(charset):
		return nil, fmt.Errorf("%q is not a charset that IRC can use: try windows-1252, koi8-r or iso-2022-jp", name)
	case charset == unicode.UTF8:
		return nil, nil
	default:
		return charset, nil
	}
}

func keepsASCII(charset encoding.Encoding) bool {
	const sample = "PRIVMSG #a :b"
	decoded, _ := charset.NewDecoder().String(sample)
	return decoded == sample
}

func (e *encoder) converts() bool { return e.charset != nil && !e.state.ISupport().Has("UTF8ONLY") }

func endsInText(m *ircmsg.Message) bool {
	n, ok := textCommands[m.Command]
	return ok && len(m.Params) >= n
}

func (e *encoder) decodeText(m *ircmsg.Message) {
	if e.converts() && endsInText(m) {
		text := &m.Params[len(m.Params)-1]
		*text, _ = e.charset.NewDecoder().String(*text) // a decoder replaces what it cannot read
	}
}

// encodeText returns m in the network's charset, or unchanged if that cannot express it.
func (e *encoder) encodeText(m ircmsg.Message) (ircmsg.Message, error) {
	if !e.converts() || !endsInText(&m) {
		return m, nil
	}
	text, err := e.charset.NewEncoder().String(wire.Last(&m))
	if err != nil {
		return m, ErrCharset
	}
	m.Params = append(slices.Clone(m.Params[:len(m.Params)-1]), text)
	return m, nil
}

func (e *encoder) encodedLen(text string) int {
	if e.converts() {
		text, _ = e.charset.NewEncoder().String(text) // it was checked on the way in
	}
	return len(text)
}
