package main

import (
	"context"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"time"
)

// An archive is the server's history of #room0: count messages, evenly spaced from start.
type archive struct {
	start   time.Time
	spacing time.Duration
	count   int
}

func (a *archive) stamp(i int) string {
	return a.start.Add(time.Duration(i) * a.spacing).UTC().Format(timeFormat)
}

func (a *archive) appendMessage(b []byte, tags string, i int) []byte {
	return fmt.Appendf(b, "@%stime=%s;msgid=%d :bo!b@h PRIVMSG #room0 :while you were out %[3]d\r\n", tags, a.stamp(i), i)
}

// answer gives a page after or before a reference, and an empty one to any other CHATHISTORY.
func (a *archive) answer(l line) []byte {
	params := strings.Fields(string(l.params))
	if params[0] == "TARGETS" {
		return []byte("BATCH +h draft/chathistory-targets\r\nBATCH -h\r\n")
	}
	kind, reference, _ := strings.Cut(params[2], "=")
	limit, _ := strconv.Atoi(params[3])
	first, _ := strconv.Atoi(reference)
	end := first + 1
	if kind == "timestamp" {
		first = sort.Search(a.count, func(i int) bool { return a.stamp(i) >= reference })
		end = sort.Search(a.count, func(i int) bool { return a.stamp(i) > reference })
	}
	var from, to int
	switch params[0] {
	case "AFTER":
		from, to = end, min(end+limit, a.count)
	case "BEFORE":
		from, to = max(first-limit, 0), first
	}
	b := []byte("BATCH +h chathistory #room0\r\n")
	for i := from; i < to; i++ {
		b = a.appendMessage(b, "batch=h;", i)
	}
	return append(b, "BATCH -h\r\n"...)
}

// prepareBackfill returns the preparation of an outage in which messages were sent at a spacing.
func prepareBackfill(spacing time.Duration) func(context.Context, *setup, int) (func() error, int, error) {
	return func(ctx context.Context, s *setup, scale int) (func() error, int, error) {
		n := 5000 * scale
		a := &archive{start: time.Now().Add(-20 * time.Hour), spacing: spacing, count: n + 1}
		channels := newChannels(s.generate.people(10), 1, 2)
		if err := s.relaying(a.appendMessage(s.upstream.joinLines(channels, a.stamp(0)), "", 0), "PRIVMSG", 1)(); err != nil {
			return nil, 0, err
		}
		s.server.archive.Store(a)
		_ = s.upstream.conn.Close() // the next receive shows whether that worked
		u, err := receive(ctx, s.server.arrivals)
		if err != nil {
			return nil, 0, err
		}
		s.upstream = u
		return s.relaying(u.joinLines(channels, time.Now().UTC().Format(timeFormat)), "PRIVMSG", n), n, nil
	}
}
