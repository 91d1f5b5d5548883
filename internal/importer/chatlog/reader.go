package chatlog

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/textio"
	"example.com/sluice/wire"
)

const sampleSize = 64 << 10

// Why a file cannot be read.
var (
	ErrUnknown = errors.New("not a chat log of ZNC, soju, WeeChat or irssi in its default format")
	ErrEmpty   = errors.New("empty")
	errNoDate  = errors.New("its lines have no date, and neither has its name; name it like 2026-01-02.log")
)

// ErrSkipped is returned for a line that holds no message or event. Reading may go on.
var ErrSkipped = errors.New("not a message or event")

// An Entry is one line of a chat log, as the message that it was made from.
// Its target is the buffer, whoever sent it.
type Entry struct {
	Time time.Time
	ircmsg.Message
}

// A Reader streams one chat log.
type Reader struct {
	// Origin is what the file's path and contents say it is a log of. Set its
	// Buffer before the first call of Next if that is empty or wrong.
	Origin
	// Line is the number of the last line read.
	Line int

	format   Format
	lines    *wire.Reader
	zone     *time.Location
	previous time.Time
}

// NewReader returns a Reader of the log at path, whose local times are in zone.
func NewReader(r io.Reader, path string, zone *time.Location) (*Reader, error) {
	whole, sample, err := textio.Sample(r, sampleSize)
	if err != nil {
		return nil, err
	}
	lines := strings.FieldsFunc(sample, func(r rune) bool { return r == '\n' || r == '\r' })
	format, _ := Detect(lines)
	switch {
	case strings.TrimSpace(sample) == "":
		return nil, ErrEmpty
	case format == "":
		return nil, ErrUnknown
	}
	reader := &Reader{Origin: originOf(path, format), format: format, lines: wire.NewReader(whole), zone: zone}
	if format == ZNC && reader.day.IsZero() {
		return nil, errNoDate
	}
	// A channel that the log itself names is surer than a file's name, which may have been changed.
	for _, line := range lines {
		if _, channel, err := reader.parse(line); err == nil && channel != "" {
			reader.Buffer = channel
			break
		}
	}
	reader.previous = time.Time{} // the sample will be read again
	return reader, nil
}

// Next returns the next entry. The error is [io.EOF] at the end, or [ErrSkipped].
func (r *Reader) Next() (Entry, error) {
	for {
		line, err := r.lines.ReadLine()
		r.Line++
		switch {
		case errors.Is(err, wire.ErrLineTooLong):
			return Entry{}, ErrSkipped
		case err != nil && (line == "" || !errors.Is(err, io.EOF)):
			return Entry{}, err
		case strings.TrimSpace(line) == "", r.takeMarker(line):
		default:
			e, _, err := r.parse(line)
			return e, err
		}
	}
}

// takeMarker reads the lines that frame a log, which give irssi's dates. After a date that cannot be read, lines are skipped.
func (r *Reader) takeMarker(line string) bool {
	if date, ok := strings.CutPrefix(line, "--- Log opened "); ok {
		r.day, _ = time.Parse(time.ANSIC, strings.TrimSpace(date))
		return true
	}
	if date, ok := strings.CutPrefix(line, "--- Day changed "); ok {
		r.day, _ = time.Parse("Mon Jan _2 2006", strings.TrimSpace(date))
		return true
	}
	return strings.HasPrefix(line, "--- Log closed ") || r.format == WeeChat && strings.Contains(line, "\t****  ")
}

func (r *Reader) parse(line string) (e Entry, channel string, err error) {
	var text string
	var ok bool
	if r.format == WeeChat {
		e, text, ok = r.parseWeeChat(line)
	} else {
		stamp, rest, _ := strings.Cut(line, " ")
		e.Time = r.onDay(strings.Trim(stamp, "[]"))
		text = strings.TrimPrefix(strings.TrimPrefix(rest, "*** "), "-!- ")
		e.Message, ok = parseTalk(rest, r.Buffer)
	}
	if !ok {
		e.Message, channel, ok = parseEvent(r.format, text, r.Buffer)
	}
	// Trailing spaces come off second, since they may belong to a topic or stand before an empty one.
	if trimmed := strings.TrimRight(text, " \t"); !ok && trimmed != text {
		e.Message, channel, ok = parseEvent(r.format, trimmed, r.Buffer)
	}
	if !ok || !wire.IsWord(e.Source) || e.Time.IsZero() && channel == "" {
		return e, "", ErrSkipped
	}
	return e, channel, nil
}

// parseWeeChat returns the text of a line that is not talk.
func (r *Reader) parseWeeChat(line string) (e Entry, text string, isTalk bool) {
	stamp, rest, _ := strings.Cut(line, "\t")
	prefix, text, _ := strings.Cut(rest, "\t")
	// Since 4.8 the default is UTC, and a file may hold both.
	stamp, utc := strings.CutSuffix(stamp, "Z")
	e.Time, _ = time.Parse(time.DateTime, stamp)
	if !utc && !e.Time.IsZero() {
		e.Time = r.local(e.Time)
	}
	prefix = strings.TrimSpace(prefix)
	switch prefix {
	case "", "--", "-->", "<--", "=!=":
		return e, text, false
	case "*":
		e.Message = action(text, r.Buffer)
	default:
		e.Message = talk("PRIVMSG", prefix, r.Buffer, text)
	}
	return e, "", true
}

// onDay returns the zero time unless both the day and the time of day are known.
func (r *Reader) onDay(stamp string) time.Time {
	if len(stamp) == len("15:04") {
		stamp += ":00"
	}
	clock, err := time.Parse(time.TimeOnly, stamp)
	if err != nil || r.day.IsZero() {
		return time.Time{}
	}
	year, month, day := r.day.Date()
	return r.local(clock.AddDate(year, int(month)-1, day-1))
}

// local places a wall-clock time in the zone. In the hour that is lived twice,
// it takes the first reading unless that would go back in time.
func (r *Reader) local(wall time.Time) time.Time {
	const slack = 10 * time.Minute // a log may be a little out of order
	t := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), r.zone)
	same := func(other time.Time) bool { return other.Hour() == wall.Hour() && other.Minute() == wall.Minute() }
	if earlier := t.Add(-time.Hour); same(earlier) {
		t = earlier
	}
	if later := t.Add(time.Hour); same(later) && t.Before(r.previous.Add(-slack)) {
		t = later
	}
	r.previous = t
	return t
}
