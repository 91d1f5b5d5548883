package chatlog

import (
	"regexp"
	"strings"
	"time"
)

// A marker is a line that frames a log, and may give the date of those after it.
type marker struct {
	format Format
	// day is zero if it cannot be read.
	day time.Time
	// opens and closes are set at the ends of irssi's log, and translated if HexChat's wording is not English.
	opens, closes, translated bool
}

// hexChatMarker ends in a date that is English in every translation.
var hexChatMarker = regexp.MustCompile(`^\*{4} (.*) \w{3} (\w{3} +\d+ [\d:]{8} \d{4})\s*$`)

func parseMarker(line string) (m marker, ok bool) {
	if match := hexChatMarker.FindStringSubmatch(line); match != nil {
		return marker{format: HexChat, day: markerDay(match[2]), translated: !strings.HasSuffix(match[1], " LOGGING AT")}, true
	}
	for _, words := range []string{"--- Log opened ", "--- Day changed "} {
		if rest, ok := strings.CutPrefix(line, words); ok {
			_, rest, _ = strings.Cut(rest, " ") // the day of the week
			return marker{format: Irssi, day: markerDay(rest), opens: strings.Contains(words, "opened")}, true
		}
	}
	return marker{closes: true}, strings.HasPrefix(line, "--- Log closed ")
}

func markerDay(text string) time.Time {
	for _, layout := range []string{"Jan _2 15:04:05 2006", "Jan _2 2006"} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return t.Truncate(24 * time.Hour)
		}
	}
	return time.Time{}
}

func date(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

// A calendar completes the stamps of one log from its name, its markers and the stamps before.
type calendar struct {
	// day is the date of the latest line or marker, in UTC, or zero if it is unknown.
	day time.Time
	// countsMidnights is set for a log that does not mark a change of day.
	countsMidnights bool

	monthName string
	clock     time.Duration
	previous  time.Time
}

func (c *calendar) setDay(day time.Time) { c.day, c.monthName, c.clock = day, "", 0 }

// timeOf returns the zero time if the date is unknown.
func (c *calendar) timeOf(s stamp, zone *time.Location) time.Time {
	switch {
	case s.year != 0:
		c.day = date(s.year, s.month, s.day)
	case c.day.IsZero():
		return time.Time{}
	case s.monthName != "":
		c.day, c.monthName = c.dayNamed(s.monthName, s.day), s.monthName
	case c.countsMidnights && s.clock < c.clock-2*time.Hour: // a change of clocks goes back by less
		c.day = c.day.AddDate(0, 0, 1)
	}
	c.clock = s.clock
	if s.zone != nil {
		return inZone(c.day.Add(s.clock), s.zone)
	}
	return c.local(c.day.Add(s.clock), zone)
}

// dayNamed returns the date without a year that is nearest to the latest. It may be
// earlier, since a bouncer's playback is logged with its own times.
func (c *calendar) dayNamed(monthName string, day int) time.Time {
	year, month := c.day.Year(), int(c.day.Month())
	if monthName == c.monthName {
		return date(year, month, day)
	}
	candidates := []time.Time{date(year, month-1, day), date(year, month+1, day), date(year, month, day)}
	if english, err := time.Parse("Jan", monthName); err == nil {
		month = int(english.Month())
		candidates = []time.Time{date(year-1, month, day), date(year+1, month, day), date(year, month, day)}
	} else if c.monthName != "" {
		candidates = candidates[:2] // the name has changed, so the month has
	}
	nearest := candidates[0]
	for _, t := range candidates {
		if t.Sub(c.day).Abs() < nearest.Sub(c.day).Abs() {
			nearest = t
		}
	}
	return nearest
}

func inZone(wall time.Time, zone *time.Location) time.Time {
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	return time.Date(year, month, day, hour, minute, second, wall.Nanosecond(), zone)
}

// local places a wall-clock time in the zone. In the hour that is lived twice,
// it takes the first reading unless that would go back in time.
func (c *calendar) local(wall time.Time, zone *time.Location) time.Time {
	const slack = 10 * time.Minute // a log may be a little out of order
	t := inZone(wall, zone)
	if start, end := t.ZoneBounds(); t.Sub(start) > time.Hour && (end.IsZero() || end.Sub(t) > time.Hour) {
		c.previous = t
		return t
	}
	same := func(other time.Time) bool { return other.Hour() == wall.Hour() && other.Minute() == wall.Minute() }
	if earlier := t.Add(-time.Hour); same(earlier) {
		t = earlier
	}
	if later := t.Add(time.Hour); same(later) && t.Before(c.previous.Add(-slack)) {
		t = later
	}
	c.previous = t
	return t
}
