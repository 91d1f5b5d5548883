package batcher

import (
	"strings"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

// whoxOrder is the order in which a 354 gives its fields, whatever order they were asked in.
const whoxOrder = "tcuihsnfdlaor"

// A Query is what a WHO command asks.
type Query struct {
	// Mask is a channel, a nick or a pattern.
	Mask string
	// Filter holds any flags that narrow the answer, such as "o" for operators.
	Filter string
	// Fields holds the WHOX field letters in the order of the reply. It is
	// empty for a plain WHO.
	Fields string
	// Token is the WHOX token.
	Token string
}

// ParseQuery reads the parameters of a WHO command.
func ParseQuery(params []string) Query {
	var q Query
	if len(params) > 0 {
		q.Mask = params[0]
	}
	if len(params) > 1 {
		var asked string
		q.Filter, asked, _ = strings.Cut(params[1], "%")
		asked, q.Token, _ = strings.Cut(asked, ",")
		for _, field := range whoxOrder {
			if strings.ContainsRune(asked, field) {
				q.Fields += string(field)
			}
		}
	}
	return q
}

// Command returns the WHO command that asks q.
func (q Query) Command() ircmsg.Message {
	options := q.Filter
	if q.Fields != "" {
		options += "%" + q.Fields
	}
	if q.Token != "" {
		options += "," + q.Token
	}
	if options == "" {
		return wire.New("WHO", q.Mask)
	}
	return wire.New("WHO", q.Mask, options)
}

// parsePlain reads the parameters of a 352 that follow our nick.
func parsePlain(params []string) (row ircstate.WhoRow, channel string, ok bool) {
	if len(params) < 7 {
		return row, "", false
	}
	_, realname, _ := strings.Cut(params[6], " ") // after the hop count
	return ircstate.WhoRow{
		Fields: ^ircstate.WhoAccount, // all but that
		User:   params[1], Host: params[2], Server: params[3], Nick: params[4], Flags: params[5],
		Realname: realname,
	}, params[0], true
}

// parseExtended reads the parameters of a 354 that follow our nick, if they
// can be an answer to q. A 354 does not describe itself.
func (q Query) parseExtended(params []string) (row ircstate.WhoRow, channel string, ok bool) {
	if q.Fields == "" || len(params) != len(q.Fields) || q.Fields[0] == 't' && params[0] != q.Token {
		return row, "", false
	}
	channel = q.Mask
	for i, value := range params {
		switch q.Fields[i] {
		case 'c':
			channel = value
		case 'n':
			row.Nick = value
		case 'u':
			row.User, row.Fields = value, row.Fields|ircstate.WhoUser
		case 'h':
			row.Host, row.Fields = value, row.Fields|ircstate.WhoHost
		case 's':
			row.Server, row.Fields = value, row.Fields|ircstate.WhoServer
		case 'f':
			row.Flags, row.Fields = value, row.Fields|ircstate.WhoPresence|ircstate.WhoRanks
		case 'r':
			row.Realname, row.Fields = value, row.Fields|ircstate.WhoRealname
		case 'a':
			row.Fields |= ircstate.WhoAccount
			if value != "0" {
				row.Account = value
			}
		}
	}
	return row, channel, true
}
