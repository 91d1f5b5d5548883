package engine

import (
	"github.com/ergochat/irc-go/ircmsg"
	"github.com/rivo/uniseg"

	"example.com/sluice/wire"
)

// splitMessage cuts text into pieces of at most room bytes. Each piece of an
// action is an action.
func splitMessage(text string, room int) []string {
	body, isAction := wire.ParseAction(text)
	if len(text) <= room || !isAction {
		return splitText(text, room)
	}
	pieces := splitText(body, room-len(wire.Action("")))
	for i, piece := range pieces {
		pieces[i] = wire.Action(piece)
	}
	return pieces
}

// splitText cuts text into pieces of at most room bytes that join up to it.
func splitText(text string, room int) []string {
	var pieces []string
	for len(text) > room {
		n := cutPoint(text, room)
		pieces, text = append(pieces, text[:n]), text[n:]
	}
	return append(pieces, text)
}

// cutPoint returns where to cut text, which is longer than room: at a space if
// one is near, and otherwise between two characters as a reader sees them. The
// space starts the next piece, because some servers trim the end of a line.
func cutPoint(text string, room int) int {
	end, space, state := 0, 0, -1
	for {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(text[end:], state)
		if cluster == " " && end > 0 && text[end-1] != ' ' {
			space = end
		}
		if end+len(cluster) > room {
			break
		}
		end += len(cluster)
	}
	switch {
	case space > room*3/4:
		return space
	case end > 0:
		return end
	default: // one endless character
		return max(len(ircmsg.TruncateUTF8Safe(text, room)), 1)
	}
}
