// Package ctcp decides which client-to-client requests are answered without
// the user, with what, and how often. The bouncer uses it, and so does the
// terminal client when it is directly on a server.
package ctcp

import (
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"golang.org/x/time/rate"

	"example.com/sluice/wire"
)

// NewLimiter returns the limit on the requests that one network answers.
func NewLimiter() *rate.Limiter { return rate.NewLimiter(rate.Every(5*time.Second), 3) }

// IsRequest reports whether m is for a client and not for its user: it is neither an action nor an offer.
func IsRequest(m *ircmsg.Message) bool {
	body, ok := bodyOf(m)
	_, isAction := wire.ParseAction(wire.Last(m))
	return ok && !isAction && !wire.IsOffer(body)
}

// IsOffer reports whether m is a message that [wire.IsOffer] is true of.
func IsOffer(m *ircmsg.Message) bool {
	body, ok := bodyOf(m)
	return ok && wire.IsOffer(body)
}

func bodyOf(m *ircmsg.Message) (body string, ok bool) {
	body, ok = wire.ParseCTCP(wire.Last(m))
	return body, ok && m.Command == "PRIVMSG"
}

// Answer returns the text of the NOTICE that answers a request, and whether the request is
// one that a client answers by itself. The text is empty if it would be too long.
func Answer(text string) (answer string, known bool) {
	body, _ := wire.ParseCTCP(text)
	request, _, _ := strings.Cut(body, "\x01") // so that an answer cannot hold a second request
	verb, _, _ := strings.Cut(request, " ")
	answer, known = map[string]string{
		"VERSION": "VERSION Sluice", "CLIENTINFO": "CLIENTINFO ACTION CLIENTINFO PING VERSION", "PING": request,
	}[strings.ToUpper(verb)]
	if !known || len(answer) >= wire.MaxBody/2 {
		return "", known
	}
	return wire.CTCP(answer), true
}
