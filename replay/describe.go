package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/internal/textio"
	"example.com/sluice/metadata"
)

// String describes the event in one line that begins with the name of its
// type. It holds other people's text as they sent it.
func (e Event) String() string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", e.Event), "engine.")
	words := append([]string{name}, details(e.Event)...)
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func details(event engine.Event) []string {
	switch e := event.(type) {
	case engine.Message:
		return describeMessage(e)
	case engine.Ready:
		return []string{e.Nick}
	case engine.Disconnected:
		return []string{failure(e.Err)}
	case engine.Skipped:
		return []string{failure(e.Err)}
	case engine.Done:
		return []string{fmt.Sprint(e.Request), failure(e.Err)}
	case engine.Deferred:
		return []string{fmt.Sprint(e.Request), e.Wait.String()}
	case engine.LoginFailed:
		return []string{failure(e.Err)}
	case engine.Authenticated:
		return []string{failure(e.Err)}
	case engine.UserModesChosen:
		return []string{e.Modes}
	case engine.LoggedIn:
		return []string{e.Account}
	case engine.Presence:
		return []string{e.Nick, when(e.Online, "online"), when(!e.Online, "offline")}
	case engine.PolicyChanged:
		return []string{e.Host, e.Port, when(!e.Expires.IsZero(), "until "+e.Expires.UTC().Format(time.RFC3339))}
	case engine.Synced:
		return []string{e.Channel}
	case engine.JoinFailed:
		return []string{e.Channel, e.Reason}
	case engine.Wanted:
		return []string{e.Name, when(e.Key != "", "(key)"), when(e.Removed, "(removed)")}
	case engine.NickChosen:
		return []string{e.Nick}
	case engine.WhoApplied:
		return []string{cmp.Or(e.Channel, strings.Join(e.Nicks, ",")), fmt.Sprintf("(%d)", len(e.Nicks))}
	case engine.ProfileChanged:
		words := []string{e.Target}
		for _, u := range e.Updates {
			words = append(words, when(u.Deleted, "-")+u.Key+when(!u.Deleted, "="+u.Value))
		}
		return words
	case engine.LookedUp:
		return []string{e.Target, describeProfile(e.Profile), failure(e.Err)}
	case engine.ProfileSaved:
		return []string{e.Name, cmp.Or(describeProfile(e.Profile), "(removed)")}
	default:
		return nil
	}
}

func describeMessage(m engine.Message) []string {
	return append([]string{
		when(m.Request != 0, fmt.Sprintf("for=%d", m.Request)), when(m.Historical, "(historical)"), when(m.Own, "(own)"),
		when(m.Buffer != "", "["+m.Status+m.Buffer+"]"),
		when(m.Buffer == "" && len(m.Channels) > 0, "["+strings.Join(m.Channels, ",")+"]"),
		m.Nick(), m.Command,
	}, m.Params...)
}

func describeProfile(profile metadata.Profile) string {
	entries := make([]string, len(profile))
	for i, entry := range profile {
		entries[i] = entry.Key + "=" + entry.Value
	}
	return strings.Join(entries, " ")
}

func failure(err error) string {
	if err == nil {
		return ""
	}
	return "error: " + err.Error()
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Since returns the event as a line of a timeline that begins at start. It is safe to print.
func (e Event) Since(start time.Time) string { return timed(e.Time.Sub(start), "  ", e.String()) }

// Since returns the line as one of a timeline that begins at start. It is safe to print.
func (s Sent) Since(start time.Time) string { return timed(s.Time.Sub(start), "->", s.Line) }

func timed(at time.Duration, mark, text string) string {
	return fmt.Sprintf("%9.3f %s %s", at.Seconds(), mark, textio.Escape(text))
}
