package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/sluice/engine"
	"example.com/sluice/wire"
)

const (
	// maxNamed is how many people a summary names for each thing that happened.
	maxNamed = 3
	// maxChanges bounds the changes in one line.
	maxChanges = 10_000
	// Someone has spoken lately if they did within spokeWithin, and within the last spokeLines lines.
	spokeWithin = 30 * time.Minute
	spokeLines  = 500
)

// A change is one JOIN, PART, QUIT or NICK.
type change struct {
	nick, verb string
	// detail is the reason or the new nick.
	detail string
	own    bool
}

const joined, renamed = "joined", "changed nick"

var changeVerbs = map[string]string{"JOIN": joined, "PART": "left", "QUIT": "quit", "NICK": renamed}

// membership is the content of a [Membership] line: the changes of one minute, oldest first.
type membership struct {
	changes []change
	// summary and speakersSummary are nil until they are needed.
	summary, speakersSummary *string
}

func membershipOf(m *engine.Message) *membership {
	c := change{nick: m.Nick(), verb: changeVerbs[m.Command], own: m.Own}
	switch m.Command {
	case "PART":
		c.detail = wire.Param(&m.Message, 1)
	case "QUIT", "NICK":
		c.detail = wire.Param(&m.Message, 0)
	}
	return &membership{changes: []change{c}}
}

// merge adds a new line to l if both are Membership lines of one minute, and reports whether it did.
func (l *Line) merge(other *Line, from direction) bool {
	if l.Kind != Membership || other.Kind != Membership || len(l.membership.changes) >= maxChanges ||
		!l.Time.Truncate(time.Minute).Equal(other.Time.Truncate(time.Minute)) {
		return false
	}
	changes, at := l.membership.changes, 0
	if from == newer {
		at = len(changes)
	}
	*l.membership = membership{changes: slices.Insert(changes, at, other.membership.changes...)}
	return true
}

// Summary words a Membership line, as in "al, bo, cy and 2 more joined; di quit and rejoined".
func (l *Line) Summary() string {
	if l.membership.summary == nil {
		l.membership.summary = new(summarize(l.membership.changes))
	}
	return *l.membership.summary
}

// SpeakersSummary is like [Line.Summary] for the line at index i, but of only
// ourselves and those who have spoken lately. It is empty if there are none.
func (ls *Lines) SpeakersSummary(i int) string {
	l := ls.list[i]
	if l.membership.speakersSummary != nil {
		return *l.membership.speakersSummary
	}
	first := max(ls.after(l.Time.Add(-spokeWithin)), i-spokeLines)
	spoke := map[string]bool{}
	for _, earlier := range ls.list[min(first, i) : i+1] {
		if earlier.IsMessage() {
			spoke[earlier.Nick] = true
		} else if earlier.Kind == Membership {
			for _, c := range earlier.membership.changes {
				if c.verb == renamed && spoke[c.nick] {
					spoke[c.detail] = true
				}
			}
		}
	}
	summary := summarize(slices.DeleteFunc(slices.Clone(l.membership.changes), func(c change) bool { return !c.own && !spoke[c.nick] }))
	if first > 0 { // otherwise an older page may yet show more speakers
		l.membership.speakersSummary = &summary
	}
	return summary
}

// summarize groups people by what they did, in the order in which it began.
func summarize(changes []change) string {
	if len(changes) == 1 && changes[0].verb != renamed && changes[0].detail != "" {
		return fmt.Sprintf("%s %s (%s)", changes[0].nick, changes[0].verb, changes[0].detail)
	}
	var people, deeds []string
	byPerson, byDeed := map[string][]change{}, map[string][]string{}
	for _, c := range changes {
		if byPerson[c.nick] == nil {
			people = append(people, c.nick)
		}
		byPerson[c.nick] = append(byPerson[c.nick], c)
	}
	for _, nick := range people {
		deed := describeChanges(byPerson[nick])
		if byDeed[deed] == nil {
			deeds = append(deeds, deed)
		}
		byDeed[deed] = append(byDeed[deed], nick)
	}
	const maxClauses = 8
	var clauses []string
	for _, deed := range deeds[:min(len(deeds), maxClauses)] {
		clauses = append(clauses, listOf(byDeed[deed], maxNamed)+" "+deed)
	}
	if len(deeds) > maxClauses {
		clauses = append(clauses, fmt.Sprintf("%d other changes", len(deeds)-maxClauses))
	}
	return strings.Join(clauses, "; ")
}

// describeChanges words what one person did. Of a long series it gives the count and the last.
func describeChanges(changes []change) string {
	var verbs []string
	for i, c := range changes {
		switch {
		case c.verb == renamed:
			verbs = append(verbs, "is now "+c.detail)
		case c.verb == joined && i > 0:
			verbs = append(verbs, "rejoined")
		default:
			verbs = append(verbs, c.verb)
		}
	}
	if len(verbs) > maxNamed {
		return fmt.Sprintf("came or went %d times, then %s", len(verbs)-1, verbs[len(verbs)-1])
	}
	return listOf(verbs, maxNamed)
}

// listOf joins words as "a, b and c", or if there are more than most, as "a, b, c and 2 more".
func listOf(words []string, most int) string {
	switch last := len(words) - 1; {
	case len(words) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	case last > 0:
		return strings.Join(words[:last], ", ") + " and " + words[last]
	default:
		return words[0]
	}
}
