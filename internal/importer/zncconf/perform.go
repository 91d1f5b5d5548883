package zncconf

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
)

// maxClipped is longer than any setting may be, so what was clipped is then refused.
const maxClipped = 512

// clip keeps the expansion of variables from multiplying the size of the file.
func clip(text string) string { return text[:min(len(text), maxClipped)] }

// variables expands those of ZNC's variables that are the same on each connection.
func variables(user, network string, id, inherited identity, nick string) *strings.Replacer {
	pairs := []string{
		"%user%", user, "%network%", network, "%nick%", nick, "%defnick%", id.nick, "%altnick%", id.altNick,
		"%ident%", id.username, "%realname%", id.realname, "%bindhost%", id.bind, "%vhost%", inherited.bind, "%empty%", "",
	}
	for i := range pairs {
		pairs[i] = clip(pairs[i])
	}
	return strings.NewReplacer(pairs...)
}

// zncOnly matches the variables that describe the running ZNC.
var zncOnly = regexp.MustCompile(`%(time|uptime|version|znc|irc|rand)%`)

// performed returns the lines of the perform module.
func (c *converter) performed(s scope) ([]string, error) {
	if _, loaded := s.take("perform"); !loaded {
		return nil, nil
	}
	values, err := c.registry(s, "perform")
	if _, found := values["Perform"]; err == nil && !found {
		c.leave(s.where, "no lines of the perform module were found in ZNC's data folder; if it has any, give them with --on-connect")
	}
	return strings.FieldsFunc(values["Perform"], func(r rune) bool { return r == '\n' }), err
}

// perform adds lines to n's on-connect lines. One that cannot be is named by its number, since it may hold a password.
func (c *converter) perform(where, module string, lines []string, expand *strings.Replacer, n *storage.Network) {
	for i, line := range lines {
		if len(n.OnConnect) == engine.MaxOnConnect || i == engine.MaxOnConnect {
			c.leave(where, fmt.Sprintf("%s is left out from line %d on; a network may have %d on-connect lines", module, i+1, engine.MaxOnConnect))
			return
		}
		var err error
		switch variable := zncOnly.FindString(line); {
		case strings.TrimSpace(line) == "":
		case variable != "":
			err = errors.New("only ZNC has " + variable)
		case len(line) > maxClipped:
			err = addOnConnect(n, line)
		default:
			err = addOnConnect(n, expand.Replace(strings.TrimSuffix(line, "\r")))
		}
		if err != nil {
			c.leave(where, fmt.Sprintf("line %d of %s is left out (%v); give what replaces it with --on-connect", i+1, module, err))
		}
	}
}

func addOnConnect(n *storage.Network, line string) error {
	if _, err := engine.ParseOnConnect(line); err != nil {
		return err
	}
	if !utf8.ValidString(line) {
		return errors.New("it is not UTF-8")
	}
	n.OnConnect = append(n.OnConnect, line)
	return nil
}
