package chatlog

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/textio"
	"example.com/sluice/wire"
)

const (
	sampleSize = 64 << 10
	// enoughToAgree is the number of first lines that decide a format if they all have it.
	enoughToAgree = 8
)

// Why a file cannot be read.
var (
	ErrUnknown    = errors.New("not a chat log of ZNC, soju, WeeChat, irssi, HexChat, Textual or The Lounge")
	ErrEmpty      = errors.New("it is empty")
	errNoMessages = errors.New("it has times, but no message or event in a known form")
	errNoDate     = errors.New("neither its lines nor its name have a date that can be read; name a day's log like 2026-01-02.log")
)

// errFrame is for a line that only frames a log, and so is not counted as skipped.
var errFrame = errors.New("frames the log")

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
	// Zone is that of the times which do not name theirs. It too may be set before the first call of Next.
	Zone *time.Location
	// Line is the number of the last line read.
	Line int

	format   Format
	lines    *wire.Reader
	calendar calendar
	// namedDay is the date in the path, or zero.
	namedDay time.Time
	speakers speakers
	prefixes prefixes
	// translated is set while HexChat's events are in another language, and so cannot be told from actions.
	translated bool
}

// NewReader returns a Reader of the log at path, whose local times are in zone.
func NewReader(r io.Reader, path string, zone *time.Location) (*Reader, error) {
	whole, sample, err := textio.Sample(r, sampleSize)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(sample))
	for i, line := range lines {
		lines[i] = withoutColours(strings.TrimRight(line, "\r\n"))
	}
	format, agreed := Detect(lines[:min(len(lines), enoughToAgree)])
	if agreed < enoughToAgree {
		format, _ = Detect(lines)
	}
	switch {
	case strings.TrimSpace(sample) == "":
		return nil, ErrEmpty
	case format == "" && slices.ContainsFunc(lines, func(line string) bool { _, _, ok := cutStamp(line); return ok }):
		return nil, errNoMessages
	case format == "":
		return nil, ErrUnknown
	}
	reader := &Reader{Zone: zone, format: format, lines: wire.NewReader(whole), speakers: speakers{}}
	if format == WeeChat {
		reader.prefixes = learnPrefixes(lines)
	}
	name := parsePath(path)
	reader.namedDay = name.day
	reader.rewind()
	found := reader.survey(lines, format == HexChat || !name.showsChannel())
	if found.undated && (format == ZNC || len(sample) < sampleSize) {
		return nil, errNoDate
	}
	reader.Origin = name.origin(format, found)
	reader.rewind()
	return reader, nil
}

func (r *Reader) rewind() {
	r.calendar, r.translated = calendar{day: r.namedDay, countsMidnights: r.format == HexChat}, false
}

// contents is what the start of a log shows of it.
type contents struct {
	speakers speakers
	// channels holds those that events name.
	channels []string
	// undated is set if there are messages, and none has a date. hasTalk is set if any is not a notice.
	undated, hasTalk bool
}

// survey reads only the lines that may name a channel, unless the speakers are needed.
func (r *Reader) survey(lines []string, needSpeakers bool) contents {
	found, dated := contents{speakers: r.speakers}, false
	for _, line := range lines {
		if dated && !needSpeakers && !strings.Contains(line, "#") && !strings.Contains(line, "&") {
			continue
		}
		e, channel, err := r.parse(line)
		if err != nil {
			continue
		}
		r.speakers.add(e.Nick())
		dated = dated || !e.Time.IsZero()
		found.undated, found.hasTalk = !dated, found.hasTalk || e.Command != "NOTICE"
		if isChannel(channel) && !containsFold(found.channels, channel) {
			found.channels = append(found.channels, channel)
		}
	}
	return found
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// Next returns the next entry. The error is [io.EOF] at the end, or a [SkipError].
func (r *Reader) Next() (Entry, error) {
	for {
		line, err := r.lines.ReadLine()
		r.Line++
		switch {
		case errors.Is(err, wire.ErrLineTooLong):
			return Entry{}, errTooLong
		case err != nil && (line == "" || !errors.Is(err, io.EOF)):
			return Entry{}, err
		}
		if r.format == WeeChat {
			line = withoutColours(line)
		}
		switch e, _, err := r.parse(line); {
		case errors.Is(err, errFrame):
		case err == nil && e.Time.IsZero():
			return Entry{}, errNoDay
		default:
			return e, err
		}
	}
}

// parse leaves the time zero if the date is unknown. It returns the channel, if the line names it.
func (r *Reader) parse(line string) (e Entry, channel string, err error) {
	s, body, ok := cutStamp(line)
	if !ok {
		return e, "", r.takeMarker(line)
	}
	e.Time = r.calendar.timeOf(s, r.Zone)
	switch {
	case strings.TrimSpace(body) == "":
		err = errFrame
	case r.format == WeeChat:
		e.Message, channel, err = r.parseWeeChat(body)
	case r.format == HexChat:
		e.Message, channel, err = r.parseHexChat(body)
	default:
		e.Message, channel, err = r.parseUntabbed(body)
	}
	if err == nil && !wire.IsWord(e.Source) {
		err = unread(body, r.speakers)
	}
	return e, channel, err
}

// takeMarker reads a line that has no time. After a date that cannot be read, lines are skipped.
func (r *Reader) takeMarker(line string) error {
	switch m, ok := parseMarker(line); {
	case ok && !m.closes:
		if m.day.IsZero() && m.opens {
			m.day = r.namedDay
		}
		r.calendar.setDay(m.day)
		r.translated = m.translated
	case !ok && strings.TrimSpace(line) != "":
		return errNoStamp
	}
	return errFrame
}

func (r *Reader) event(w wording, text string) (ircmsg.Message, string, error) {
	m, channel, ok := w.parse(text, r.Buffer)
	switch {
	case !ok:
		return m, "", unread(text, r.speakers)
	case m.Command == "MODE" && channel != "" && !isChannel(channel):
		return m, "", errUserMode
	default:
		return m, channel, nil
	}
}

// parseUntabbed reads the formats that have no columns. A user's timestamp can make one of
// them look like another, so each line's own mark chooses the wording.
func (r *Reader) parseUntabbed(body string) (ircmsg.Message, string, error) {
	if m, ok := parseTalk(body, r.Buffer); ok {
		return m, "", nil
	}
	if text, ok := strings.CutPrefix(body, "*** "); ok {
		return r.event(starredEvents, text)
	}
	if text, ok := strings.CutPrefix(body, "-!- "); ok {
		return r.event(irssiEvents, text)
	}
	if isSessionRule(body) {
		return ircmsg.Message{}, "", errFrame
	}
	return r.event(textualEvents, body)
}

func (r *Reader) parseWeeChat(body string) (ircmsg.Message, string, error) {
	if strings.HasPrefix(body, "****  ") || strings.HasPrefix(body, "\t****  ") {
		return ircmsg.Message{}, "", errFrame
	}
	prefix, text := cutPrefix(body)
	switch role := r.prefixes.roleOf(prefix); {
	case !strings.Contains(body, "\t"):
		return ircmsg.Message{}, "", unread(body, r.speakers)
	case role == speaks:
		return talk("PRIVMSG", prefixNick(prefix), r.Buffer, text), "", nil
	case role == acts:
		return action(text, r.Buffer), "", nil
	default:
		return r.event(weeChatEvents, text)
	}
}

// parseHexChat takes a line for an action only if it begins with a nick that the
// log has shown, because HexChat marks actions and its own remarks with the same star.
func (r *Reader) parseHexChat(body string) (ircmsg.Message, string, error) {
	prefix, text, ok := strings.Cut(body, "\t")
	if !ok {
		prefix, text, _ = strings.Cut(body, " ")
	}
	if m, ok := parseTalk(prefix+" "+text, r.Buffer); ok && prefix != "*" {
		r.speakers.add(m.Source)
		return m, "", nil
	}
	if isNick(strings.Trim(prefix, "*<>-")) && strings.IndexAny(prefix, "*>-") == 0 {
		return ircmsg.Message{}, "", errElsewhere
	}
	m, channel, err := r.event(hexChatEvents, text)
	switch {
	case err == nil && m.Command == "NICK":
		r.speakers.add(wire.Last(&m))
	case err == nil:
		r.speakers.add(m.Nick())
	case prefix == "*" && !r.translated && !hexChatRemark.MatchString(text):
		if m = action(text, r.Buffer); r.speakers.has(m.Source) {
			err = nil
		}
	}
	return m, channel, err
}
