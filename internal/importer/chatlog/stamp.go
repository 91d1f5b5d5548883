package chatlog

import (
	"strings"
	"time"
)

// A stamp is the time at the start of a line. What it does not show is zero.
type stamp struct {
	year, month, day int
	// monthName is in the user's language, and stands in place of a year and a month.
	monthName string
	clock     time.Duration
	zone      *time.Location

	bracketed, beforeTab bool
}

func (s stamp) isUTC() bool { return s.zone == time.UTC }

// cutStamp reads "[2026-01-02T|Jan 02 ]03:04[:05[.678]][ PM][Z|+0100]", which may be in brackets,
// and one blank after it. It reads no date that begins with a day or a month in digits, which could be either.
func cutStamp(line string) (s stamp, rest string, ok bool) {
	in := scanner(line)
	s.bracketed = in.skip("[(")
	if !s.readDate(&in) || !s.readClock(&in) {
		return s, "", false
	}
	s.readZone(&in)
	if s.bracketed && !in.skip("])") {
		return s, "", false
	}
	s.beforeTab = in.skip("\t")
	ok = s.beforeTab || in.skip(" ") || in == ""
	return s, string(in), ok
}

// readDate reports false if there is a date, and it is malformed.
func (s *stamp) readDate(in *scanner) bool {
	ahead := *in
	n, digits := ahead.number()
	switch digits {
	case 0:
		name, rest, _ := strings.Cut(string(*in), " ")
		s.monthName, *in = name, scanner(strings.TrimPrefix(rest, " "))
		s.day, digits = in.number()
		return name != "" && digits > 0 && s.day <= 31 && in.skip(" ")
	case len("2006"):
		*in, s.year = ahead, n
		in.skip("-/.")
		s.month, _ = in.number()
		in.skip("-/.")
		s.day, _ = in.number()
		_, month, day := date(s.year, s.month, s.day).Date()
		return int(month) == s.month && day == s.day && in.skip(" T_")
	default:
		return true
	}
}

func (s *stamp) readClock(in *scanner) bool {
	hour, digits := in.number()
	if digits == 0 || digits > 2 || !in.skip(":") {
		return false
	}
	minute, digits := in.number()
	var second, nanoseconds int
	if digits == 2 && in.skip(":") {
		if second, digits = in.number(); in.skip(".,") {
			var places int
			for nanoseconds, places = in.number(); places < maxDigits; places++ {
				nanoseconds *= 10
			}
		}
	}
	switch {
	case in.skipWord("AM"), in.skipWord("am"):
		hour %= 12
	case in.skipWord("PM"), in.skipWord("pm"):
		hour = hour%12 + 12
	}
	s.clock = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanoseconds)
	return digits == 2 && hour < 24 && minute < 60 && second < 60
}

func (s *stamp) readZone(in *scanner) {
	if in.skip("Z") || in.skipWord("UTC") {
		s.zone = time.UTC
		return
	}
	ahead := *in
	ahead.skip(" ")
	west := strings.HasPrefix(string(ahead), "-")
	if !ahead.skip("+-") {
		return
	}
	offset, digits := ahead.number()
	if digits == 2 && ahead.skip(":") {
		minutes, more := ahead.number()
		offset, digits = offset*100+minutes, digits+more
	}
	if digits != len("0100") {
		return
	}
	seconds := (offset/100*60 + offset%100) * 60
	if west {
		seconds = -seconds
	}
	*in, s.zone = ahead, time.FixedZone("", seconds)
}

// A scanner is what remains of a line.
type scanner string

const maxDigits = 9

func (in *scanner) number() (n, digits int) {
	for ; *in != "" && '0' <= (*in)[0] && (*in)[0] <= '9' && digits < maxDigits; digits++ {
		n, *in = n*10+int((*in)[0]-'0'), (*in)[1:]
	}
	return n, digits
}

// skip takes one byte, if it is in set.
func (in *scanner) skip(set string) bool {
	for i := 0; i < len(set) && *in != ""; i++ {
		if set[i] == (*in)[0] {
			*in = (*in)[1:]
			return true
		}
	}
	return false
}

// skipWord takes a word, with any space before it.
func (in *scanner) skipWord(word string) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(string(*in), " "), word)
	if found = found && (rest == "" || strings.IndexByte(" \t])", rest[0]) >= 0); found {
		*in = scanner(rest)
	}
	return found
}
