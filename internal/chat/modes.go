package chat

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/sluice/engine"
	"example.com/sluice/internal/hostmask"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

var rankNames = map[byte]string{'q': "owner status", 'a': "admin status", 'o': "operator status", 'h': "half-operator status", 'v': "voice"}

// flagPhrases word the setting and the unsetting of the flags that mean the same on every server.
var flagPhrases = map[byte][2]string{
	'i': {"made the channel invite-only", "let people join without an invitation"},
	'm': {"made the channel moderated", "made the channel unmoderated"},
	'n': {"blocked messages from outside", "allowed messages from outside"},
	's': {"made the channel secret", "made the channel visible"},
	't': {"limited the topic to operators", "let anyone set the topic"},
}

// describeMode words a MODE, as in "cy gave voice to al and bo; banned *!*@example.org".
func describeMode(c *conn, m *engine.Message) string {
	who, params := cmp.Or(m.Nick(), "The server"), m.Params[min(1, len(m.Params)):]
	return withCore(c, func(core *engine.Core) string {
		support := core.State().ISupport()
		if !support.IsChannel(wire.Param(&m.Message, 0)) {
			return "Your modes changed: " + strings.Join(params, " ")
		}
		var verbs []string
		objects := map[string][]string{}
		for _, change := range support.ParseModes(params) {
			verb, object := modePhrase(support, change)
			if _, seen := objects[verb]; !seen {
				verbs = append(verbs, verb)
			}
			objects[verb] = append(objects[verb], object)
		}
		for i, verb := range verbs {
			verbs[i] = strings.TrimSpace(verb + " " + joinWords(objects[verb]))
		}
		if len(verbs) == 0 {
			return who + " set mode " + strings.Join(params, " ")
		}
		return who + " " + strings.Join(verbs, "; ")
	})
}

func modePhrase(support *ircstate.ISupport, c ircstate.ModeChange) (verb, object string) {
	either := func(set, unset string) string {
		if c.Add {
			return set
		}
		return unset
	}
	mode := either("+", "-") + string(c.Mode)
	quiets := maskListOf(support, Quiets)
	muted, isMute := hostmask.CutPrefix(c.Arg, quiets.mute)
	switch rank, phrases := rankNames[c.Mode], flagPhrases[c.Mode]; {
	case c.Kind == ircstate.MemberMode && rank != "":
		return fmt.Sprintf(either("gave %s to", "took %s from"), rank), c.Arg
	case c.Mode == quiets.mode && (isMute || !quiets.muted):
		return either("quieted", "unquieted"), muted
	case c.Mode == 'b':
		return either("banned", "unbanned"), c.Arg
	case c.Mode == maskListOf(support, Exceptions).mode:
		return either("added", "removed") + " a ban exception for", c.Arg
	case c.Mode == maskListOf(support, Invites).mode:
		return either("added", "removed") + " an invite exception for", c.Arg
	case c.Mode == 'k':
		return either("set the key to", "removed the key"), either(c.Arg, "")
	case c.Mode == 'l':
		return either("set the member limit to", "removed the member limit"), c.Arg
	case c.Kind == ircstate.FlagMode && phrases[0] != "":
		return either(phrases[0], phrases[1]), "(" + mode + ")"
	default:
		return "set mode", strings.TrimSpace(mode + " " + c.Arg)
	}
}

// joinWords returns "a", "a and b" or "a, b and c".
func joinWords(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
