package quirks

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// A Throttled is a server's word that it has ignored one line for coming too
// soon. The line had no effect, so it is safe to send again.
type Throttled struct {
	// Either Target or Command says which line.
	Target, Command string
	// Wait is how long until the line would be taken.
	Wait time.Duration
	// NewTarget is set if the line was to one new target too many. Wait then holds for all such lines.
	NewTarget bool
	// Pause is how long any line to a new target could be dropped without a word.
	Pause time.Duration
}

const (
	// A target's count on Solanum stops at 12, and drains by 1 a second in steps of 2.
	floodDrain = 14 * time.Second
	// Solanum and ratbox give back one new target a minute, and ircu one in 128 seconds.
	ratboxTargetDelay = time.Minute
	ircuTargetDelay   = 128 * time.Second
	maxWait           = 10 * time.Minute

	// Solanum's pace_wait and away_interval, and hybrid's away_time.
	paceWait       = 10 * time.Second
	awayInterval   = 30 * time.Second
	hybridAwayTime = 10 * time.Second
)

var (
	floodNotice = regexp.MustCompile(`^\*\*\* Message to (\S+) throttled due to flooding`)
	waitSeconds = regexp.MustCompile(`(\d{1,6}) seconds?`)
)

// ParseThrottled reads a server's refusal of a line that came too soon.
func ParseThrottled(m *ircmsg.Message) (Throttled, bool) {
	subject := wire.Param(m, 1)
	switch m.Command {
	case "NOTICE":
		return parseFloodNotice(m)
	case wire.ErrTargetChange:
		return Throttled{Target: subject, Wait: ratboxTargetDelay + time.Second, NewTarget: true}, true
	case wire.ErrTargetTooFast:
		// Each refusal adds 2 seconds to ircu's wait, and from 8 above the usual it stops answering.
		wait := statedWait(wire.Last(m), ircuTargetDelay)
		return Throttled{Target: subject, Wait: wait + time.Second, NewTarget: true, Pause: max(wait-ircuTargetDelay, 0)}, len(m.Params) > 2
	case irc.RPL_TRYAGAIN:
		if strings.EqualFold(subject, "AWAY") {
			return Throttled{Command: "AWAY", Wait: awayInterval + time.Second}, true
		}
		return Throttled{Command: strings.ToUpper(subject), Wait: paceWait + time.Second}, true
	case wire.ErrTooManyAway:
		return Throttled{Command: "AWAY", Wait: hybridAwayTime + time.Second}, true
	default:
		return Throttled{}, false
	}
}

func parseFloodNotice(m *ircmsg.Message) (Throttled, bool) {
	// Anyone can send these words, but only a server's name has a dot and no user.
	if m.Source != "" && (strings.ContainsAny(m.Source, "!@") || !strings.Contains(m.Source, ".")) {
		return Throttled{}, false
	}
	text := wire.Last(m)
	if match := floodNotice.FindStringSubmatch(text); match != nil {
		return Throttled{Target: match[1], Wait: floodDrain}, true
	}
	twitch := strings.HasPrefix(text, "Your message was not sent because you are sending messages too quickly")
	return Throttled{Target: wire.Param(m, 0), Wait: twitchMessages.Per}, twitch
}

func statedWait(text string, fallback time.Duration) time.Duration {
	if match := waitSeconds.FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1])
		return min(seconds(n), maxWait)
	}
	return fallback
}

// IsRefusal reports whether m says that a command failed. Caller ID's refusal is outside the range of errors.
func IsRefusal(m *ircmsg.Message) bool { return wire.IsError(m) || m.Command == wire.ErrCallerID }

var (
	floodedOff        = regexp.MustCompile(`(?i)flood|recvq`)
	connectingTooFast = regexp.MustCompile(`(?i)throttled|connect\w* too (fast|often|quickly)|too many recent connect`)
)

// FloodedOff reports whether the text of an ERROR says that we sent too much.
func FloodedOff(text string) bool { return floodedOff.MatchString(text) }

// ConnectingTooFast reports whether the text of an ERROR refuses a connection for coming too soon after others.
func ConnectingTooFast(text string) bool { return connectingTooFast.MatchString(text) }
