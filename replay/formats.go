package replay

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/sluice/wire"
)

// A Format is a kind of raw log.
type Format string

// The formats that can be read.
const (
	Sluice        Format = "capture"        // what a [Capture] writes
	Bare          Format = "bare"           // IRC lines and nothing else
	Irssi         Format = "irssi"          // from /rawlog
	WeeChat       Format = "weechat"        // /server raw, as its logger writes it
	WeeChatScreen Format = "weechat-screen" // /server raw, copied from the screen
	ZNC           Format = "znc"            // from znc -D
	Soju          Format = "soju"           // from soju -debug
	Ergo          Format = "ergo"           // its userinput and useroutput logs
)

// How programs write a backslash, beside \xNN for other bytes.
const (
	weeChatBackslash = `\\`
	zncBackslash     = `\.`
)

// A rowKind is what one line of a log holds.
type rowKind uint8

const (
	unreadable   rowKind = iota
	traffic              // an IRC message
	remark               // the program's own note, or a second copy of a message
	continuation         // more of the message before, wrapped by a screen
)

// A parser reads one line of a log into e, which means something only for traffic or a continuation.
type parser func(row string, e *Entry) rowKind

// parsers is in order of preference when several fit a file equally well.
var parsers = []struct {
	format Format
	parse  parser
}{
	{Sluice, parseCapture}, {Irssi, parseIrssi}, {WeeChat, parseWeeChat}, {WeeChatScreen, parseWeeChatScreen},
	{ZNC, parseZNC}, {Soju, parseSoju}, {Ergo, parseErgo}, {Bare, parseBare},
}

// Formats lists the formats that can be read.
func Formats() []Format {
	formats := make([]Format, len(parsers))
	for i, p := range parsers {
		formats[i] = p.format
	}
	return formats
}

func parseCapture(row string, e *Entry) rowKind {
	stamp, rest, _ := strings.Cut(row, " ")
	if stamp == "<-" || stamp == "->" {
		rest = row // a conversation written by hand needs no times
	} else if at, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
		e.Time = at
	} else {
		return unreadable
	}
	arrow, line, _ := strings.Cut(rest, " ")
	e.Line, e.Sent = line, arrow == "->"
	if arrow != "<-" && !e.Sent {
		return unreadable
	}
	return traffic
}

// clientCommands are what a client sends and a server never does without a source.
var clientCommands = []string{
	"PASS", "NICK", "USER", "PONG", "JOIN", "PART", "QUIT", "PRIVMSG", "TAGMSG", "MODE", "TOPIC", "KICK", "INVITE",
	"WHO", "WHOIS", "NAMES", "LIST", "AWAY", "MONITOR", "CHATHISTORY", "OPER",
}

var sourcelessCommands = []string{"PING", "ERROR", "NOTICE", "CAP", "AUTHENTICATE", "BATCH", "FAIL", "WARN", "NOTE", "METADATA"}

func parseBare(row string, e *Entry) rowKind {
	head, command, tail := wire.SplitCommand(row)
	e.Line = row
	switch {
	case !isCommand(command):
		return unreadable
	case strings.HasPrefix(head, ":") || strings.Contains(head, " :"):
	case command == "CAP":
		verb, _, _ := strings.Cut(strings.TrimSpace(tail), " ")
		e.Sent = slices.Contains([]string{"LS", "REQ", "END", "LIST"}, verb)
	case slices.Contains(clientCommands, command):
		e.Sent = true
	case !slices.Contains(sourcelessCommands, command):
		return unreadable
	}
	return traffic
}

func isCommand(word string) bool {
	_, err := strconv.ParseUint(word, 10, 16)
	return len(word) == 3 && err == nil || len(word) > 1 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func parseIrssi(row string, e *Entry) rowKind {
	arrow, line, _ := strings.Cut(row, " ")
	switch arrow {
	case "<<", ">>":
		e.Line, e.Sent = line, arrow == "<<"
		return traffic
	case "-->":
		return remark
	default:
		return unreadable
	}
}

// parseWeeChat reads "time<TAB>--> network<TAB>line".
func parseWeeChat(row string, e *Entry) rowKind {
	stamp, rest, _ := strings.Cut(row, "\t")
	prefix, line, ok := strings.Cut(rest, "\t")
	e.Time = parseLocalTime(stamp)
	if e.Time.IsZero() {
		return unreadable
	}
	if !ok || prefix == "" {
		return remark // the start or end of the log, or a hex dump
	}
	return weeChatRow(prefix, line, e)
}

// parseWeeChatScreen reads "buffer list│time --> network | line", in which all but the arrow, the network and the line may be missing.
func parseWeeChatScreen(row string, e *Entry) rowKind {
	rest := strings.TrimRight(row, " ")
	if match := barlessRow.FindStringSubmatch(rest); match != nil {
		e.Time = screenTime(match[1])
		return weeChatRow(match[2]+" "+match[3], match[4], e)
	}
	for range 2 { // the first bar may be the edge of the buffer list
		bar := strings.IndexAny(rest, "|│")
		if bar < 0 {
			break
		}
		left := strings.Fields(rest[:bar])
		rest = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(rest[bar:], "│"), "|"), " ")
		if n := len(left); n >= 2 && len(left[n-2]) == 3 {
			e.Time = screenTime(left[max(n-3, 0)])
			if kind := weeChatRow(left[n-2]+" "+left[n-1], rest, e); kind != unreadable {
				return kind
			}
		}
		if bar > 0 && len(left) == 0 && rest != "" && !strings.ContainsAny(rest[:min(len(rest), 60)], "|│") && rest[0] != '[' {
			e.Line = wire.Unescape(rest, weeChatBackslash)
			return continuation
		}
	}
	if strings.Contains(row, "│") {
		return remark // the empty rows and the bars of the window
	}
	return unreadable
}

// barlessRow is a row with no bar before the line, as in WeeChat's bare display or with weechat.look.prefix_suffix empty.
var barlessRow = regexp.MustCompile(`^(?:[^│]*│)? *(?:\[?(\d\d:\d\d(?::\d\d)?)\]? +)?(-->|<--|==>|<==|R>>) +(\S+) +([^|│ ].*)$`)

// screenTime returns the zero time if stamp is not a time of day.
func screenTime(stamp string) time.Time {
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if at, err := time.Parse(layout, stamp); err == nil {
			return at.AddDate(Epoch.Year(), 0, 0)
		}
	}
	return time.Time{}
}

func weeChatRow(prefix, line string, e *Entry) rowKind {
	arrow, network, _ := strings.Cut(prefix, " ")
	switch {
	case network == "":
		return unreadable
	case arrow == "-->" || arrow == "<--":
		e.Line, e.Sent, e.Connection = wire.Unescape(line, weeChatBackslash), arrow == "<--", network
		return traffic
	case arrow == "==>" || arrow == "<==" || arrow == "R>>":
		return remark
	default:
		return unreadable
	}
}

// parseZNC reads "[time] (user/network) IRC -> ZNC [line]", after anything that a journal puts before it.
func parseZNC(row string, e *Entry) rowKind {
	const stampLen = len("[2026-01-02 03:04:05.123456")
	end := strings.Index(row, "] ")
	for end >= 0 && (end < stampLen || row[end-stampLen] != '[') {
		row = row[end+1:]
		end = strings.Index(row, "] ")
	}
	if end < 0 {
		return unreadable
	}
	e.Time = parseLocalTime(row[end-stampLen+1 : end])
	if e.Time.IsZero() {
		return unreadable
	}
	name, rest, _ := strings.Cut(row[end+2:], ") ")
	direction, line, _ := strings.Cut(rest, " [")
	line, whole := strings.CutSuffix(line, "]") // "(queued)" follows a line that is logged again when sent
	if !whole || !strings.HasPrefix(name, "(") {
		return remark
	}
	e.Connection, e.Line = name[1:], wire.Unescape(line, zncBackslash)
	e.Sent = direction == "ZNC -> IRC" || direction == "CLI -> ZNC"
	switch direction {
	case "IRC -> ZNC", "ZNC -> IRC":
	case "ZNC -> CLI", "CLI -> ZNC":
		e.Connection = clientPrefix + e.Connection
	default:
		return remark
	}
	return traffic
}

// parseSoju reads `time user "u": upstream "n": received: line`. Under a journal soju's own time may be missing.
func parseSoju(row string, e *Entry) rowKind {
	at := strings.Index(row, `stream "`)
	before, user := row[:max(at, 0)], ""
	if start := strings.Index(before, `user "`); start >= 0 {
		user, _ = quoted(before[start+len("user "):])
		before = before[:start]
	}
	const layout = "2006/01/02 15:04:05"
	if slash := strings.IndexByte(row, '/') - len("2006"); slash >= 0 && len(row) >= slash+len(layout) && (at < 0 || slash < len(before)) {
		e.Time, _ = time.Parse(layout, row[slash:slash+len(layout)])
	}
	if at < 0 {
		if e.Time.IsZero() {
			return unreadable
		}
		return remark
	}
	name, rest := quoted(row[at+len("stream "):])
	direction, line, _ := strings.Cut(strings.TrimPrefix(rest, ": "), ": ")
	if direction != "sent" && direction != "received" {
		return remark
	}
	e.Line, e.Sent, e.Connection = line, direction == "sent", user+"/"+name
	if !strings.HasSuffix(row[:at], "up") {
		e.Sent, e.Connection = !e.Sent, clientPrefix+name
	}
	return traffic
}

// parseErgo reads "time : debug : useroutput : session : nick : -> : line".
func parseErgo(row string, e *Entry) rowKind {
	fields := strings.SplitN(row, " : ", 7)
	at, err := time.Parse(time.RFC3339Nano, fields[0][strings.LastIndexByte(fields[0], ' ')+1:])
	if err != nil || len(fields) < 3 {
		return unreadable
	}
	kind := strings.TrimSpace(fields[2])
	if len(fields) < 7 || kind != "userinput" && kind != "useroutput" {
		return remark
	}
	e.Time, e.Connection, e.Sent, e.Line = at, fields[3], kind == "userinput", fields[6]
	return traffic
}

// quoted reads the Go string at the start of s, and returns what follows it.
func quoted(s string) (value, rest string) {
	literal, _ := strconv.QuotedPrefix(s)
	value, _ = strconv.Unquote(literal)
	return value, s[len(literal):]
}

// parseLocalTime returns the zero time if stamp is not one. The zone is
// unstated and taken as UTC: a replay needs only the time between lines.
func parseLocalTime(stamp string) time.Time {
	at, _ := time.Parse(time.DateTime, strings.TrimSuffix(stamp, "Z"))
	return at
}
