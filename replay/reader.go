package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/importer/chatlog"
	"example.com/sluice/internal/textio"
	"example.com/sluice/wire"
)

const (
	// sampleSize is how much of a file's start decides its format.
	sampleSize = 256 << 10

	// clientPrefix begins the name of a connection between a bouncer and one of its clients.
	clientPrefix = "client:"
)

// ErrUnknownFormat reports a file in which no IRC traffic was recognised.
var ErrUnknownFormat = errors.New("no IRC traffic found; a replay needs a Sluice capture, bare IRC lines, " +
	"an irssi rawlog, WeeChat's raw buffer, or the debug output of ZNC, soju or Ergo")

// A ChatLogError reports a log of conversation, which lacks the protocol that a replay needs.
type ChatLogError struct {
	// Program is what wrote the log.
	Program string
}

var rawLogAdvice = map[chatlog.Format]string{
	chatlog.ZNC:     "the output of 'znc -D' or 'soju -debug'",
	chatlog.WeeChat: "what '/server raw' shows",
	chatlog.Irssi:   "the file from '/rawlog open FILE'",
}

func (e *ChatLogError) Error() string {
	return fmt.Sprintf("this is a chat log in %s's format, which holds no raw traffic; replay %s instead, or put it into history with 'sluice import'",
		e.Program, cmp.Or(rawLogAdvice[chatlog.Format(e.Program)], "bare IRC lines or a Sluice capture"))
}

// An Entry is one IRC message of a log.
type Entry struct {
	// Number is its line in the file, from 1.
	Number int
	// Time is zero if the log has none.
	Time time.Time
	// Sent is set for a line from the client to the server.
	Sent bool
	// Connection names the connection, in a format that can hold several.
	Connection string
	// Line is the message as it was on the wire.
	Line string
}

// A LineError reports a line that was skipped. Reading may go on.
type LineError struct {
	Number int
	Err    error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Number, e.Err) }

// Unwrap returns the reason.
func (e *LineError) Unwrap() error { return e.Err }

// A Reader streams the messages of a raw log.
type Reader struct {
	format Format
	parse  parser
	lines  *wire.Reader
	number int
	// The first time, and the first nick that the client asked for, near the start of the file.
	start time.Time
	nick  string
	// addressee is the nick on the first numeric there, in a log of one connection with no NICK before that.
	addressee string

	// A screen wraps long lines and shows no date, so that format needs to look
	// a row ahead and to count midnights.
	ahead    *row
	previous time.Time
	days     int
}

// A row is one line of a file, parsed.
type row struct {
	Entry
	kind rowKind
	err  error
}

// NewReader returns a Reader of a log in the given format. If that is empty it
// is recognised from the start of the file; the error is then a [*ChatLogError]
// or [ErrUnknownFormat].
func NewReader(r io.Reader, format Format) (*Reader, error) {
	whole, sample, err := textio.Sample(r, sampleSize)
	if err != nil {
		return nil, err
	}
	rows := sampleRows(sample)
	if format == "" {
		if format, err = detect(rows); err != nil {
			return nil, err
		}
	}
	for _, p := range parsers {
		if p.format == format {
			reader := &Reader{format: format, parse: p.parse, lines: wire.NewReader(whole)}
			reader.preview(rows)
			return reader, nil
		}
	}
	return nil, fmt.Errorf("%q is not a format; the formats are %v", format, Formats())
}

func sampleRows(sample string) []string {
	const enough = 500
	var rows []string
	for row := range strings.Lines(sample) {
		if strings.TrimSpace(row) != "" && len(rows) < enough {
			rows = append(rows, strings.TrimRight(row, "\r\n"))
		}
	}
	return rows
}

// preview takes from the first rows what a Player must know before it starts.
func (r *Reader) preview(rows []string) {
	connections, renamed := map[string]bool{}, false
	for _, row := range rows {
		var e Entry
		if r.parse(row, &e) != traffic {
			continue
		}
		connections[e.Connection] = true
		m, _ := ircmsg.ParseLine(e.Line)
		if !e.Sent && r.addressee == "" && !renamed && wire.IsNumeric(m.Command) && wire.Param(&m, 0) != "*" {
			r.addressee = strings.Clone(wire.Param(&m, 0))
		} else if m.Command == "NICK" && e.Sent {
			renamed = true
		}
		if r.start.IsZero() {
			r.start = cmp.Or(e.Time, serverTime(e.Line))
		}
		if nick, ok := strings.CutPrefix(e.Line, "NICK "); ok && e.Sent && r.nick == "" {
			r.nick = strings.Clone(strings.TrimPrefix(nick, ":"))
		}
	}
	if len(connections) > 1 {
		r.addressee = ""
	}
}

// detect returns the format that finds the most messages. The same arrow means
// different things in different formats, so it is chosen once for the file.
func detect(rows []string) (best Format, err error) {
	most := 0
	for _, p := range parsers {
		n := 0
		for _, row := range rows {
			var e Entry
			if p.parse(row, &e) == traffic {
				if _, command, _ := wire.SplitCommand(e.Line); isCommand(command) {
					n++
				}
			}
		}
		if n > most {
			best, most = p.format, n
		}
	}
	if program, n := chatlog.Detect(rows); n > most {
		return "", &ChatLogError{string(program)}
	}
	// Prose has the odd line that begins with a word in capitals.
	if most == 0 || best == Bare && most*4 < len(rows) {
		return "", ErrUnknownFormat
	}
	return best, nil
}

// Format returns the format of the log.
func (r *Reader) Format() Format { return r.format }

// Next returns the next message. The error is [io.EOF] at the end, and a
// [*LineError] for a line that cannot be read.
func (r *Reader) Next() (Entry, error) {
	next := r.nextRow()
	for next.kind == remark {
		next = r.nextRow()
	}
	switch {
	case next.err != nil:
		return Entry{}, next.err
	case next.kind != traffic:
		return Entry{}, &LineError{next.Number, fmt.Errorf("not in the %s format", r.format)}
	case r.format == WeeChatScreen:
		r.unwrap(&next.Entry)
	}
	return next.Entry, nil
}

func (r *Reader) nextRow() (next row) {
	if r.ahead != nil {
		next, r.ahead = *r.ahead, nil
		return next
	}
	text, err := r.lines.ReadLine()
	r.number++
	next.Number = r.number
	switch {
	case errors.Is(err, wire.ErrLineTooLong):
		next.err = &LineError{r.number, err}
	case err != nil && (text == "" || !errors.Is(err, io.EOF)):
		next.err = err
	case strings.TrimSpace(text) == "":
		next.kind = remark
	default:
		next.kind = r.parse(text, &next.Entry)
	}
	return next
}

// unwrap adds to a row of a screen the rows that continue it, and its date.
func (r *Reader) unwrap(e *Entry) {
	for r.ahead == nil {
		next := r.nextRow()
		if next.kind == continuation && len(e.Line) < wire.MaxLine {
			e.Line += " " + next.Line
		} else if next.kind != remark {
			r.ahead = &next
		}
	}
	if !e.Time.IsZero() {
		if e.Time.Before(r.previous.Add(-time.Hour)) {
			r.days++
		}
		r.previous, e.Time = e.Time, e.Time.AddDate(0, 0, r.days)
	}
}

// serverTime returns the time tag of a line, or the zero time.
func serverTime(line string) time.Time {
	head, _, _ := wire.SplitCommand(line)
	tags, _, _ := strings.Cut(strings.TrimPrefix(head, "@"), " ")
	for tag := range strings.SplitSeq(tags, ";") {
		if stamp, ok := strings.CutPrefix(tag, "time="); ok {
			at, _ := time.Parse(time.RFC3339Nano, stamp)
			return at
		}
	}
	return time.Time{}
}
