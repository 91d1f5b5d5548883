package network

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

// maxQuietTime bounds [storage.AutoDetach.After].
const maxQuietTime = 366 * 24 * time.Hour

// quietTimers holds a timer for each attached channel that has a quiet time, by the name in its preferences.
type quietTimers map[string]*quietTimer

// A quietTimer is not set anew for each message: when it fires, it waits for the rest of the time since lastActive.
type quietTimer struct {
	lastActive time.Time
	cancel     func()
}

// start begins a channel's quiet time, if it has one that is not already running.
func (ts *quietTimers) start(n Locked, channel string) {
	p := n.Preferences.of(channel)
	if p.AutoDetach.After == 0 || p.On&storage.Detached != 0 || (*ts)[p.Name] != nil || !n.timers.running {
		return
	}
	if *ts == nil {
		*ts = quietTimers{}
	}
	(*ts)[p.Name] = &quietTimer{lastActive: time.Now()}
	ts.wait(n, p.Name, p.AutoDetach.After)
}

func (ts *quietTimers) wait(n Locked, name string, quiet time.Duration) {
	t := (*ts)[name]
	t.cancel = n.After(quiet-time.Since(t.lastActive), func(n Locked) {
		if time.Since(t.lastActive) < quiet {
			ts.wait(n, name, quiet)
			return
		}
		delete(*ts, name)
		_ = detach(n, name, "Detached after "+FormatQuietTime(quiet)+" of quiet") // it fails only if we have left the channel
	})
}

func (ts *quietTimers) stop(n Locked, channel string) {
	name := n.Preferences.of(channel).Name
	if t := (*ts)[name]; t != nil {
		t.cancel()
		delete(*ts, name)
	}
}

// noteActivity restarts a channel's quiet time, or reattaches it, if its settings say that this message does.
func noteActivity(n Locked, channel string, r *storage.Record, d rules.Decision) {
	if r.Kind != storage.Chat || d.Ignored || len(n.Preferences.byName) == 0 {
		return
	}
	p := n.Preferences.of(channel)
	auto, t := p.AutoDetach.WithDefaults(), n.Channels.quiet[p.Name]
	if t == nil && p.On&storage.Detached == 0 {
		return
	}
	switch own := r.Sent || n.Core.State().Equal(r.Nick(), n.Core.Nick()); {
	case t != nil && (own || auto.ResetOn.Matches(d.Highlight)):
		t.lastActive = time.Now()
	case !own && auto.ReattachOn.Matches(d.Highlight):
		n.Channels.Reattach(n, channel)
	}
}

// SetAutoDetach lets change alter when a channel is detached and reattached, and starts its quiet time again.
func (c *Channels) SetAutoDetach(n Locked, channel string, change func(*storage.AutoDetach)) (storage.AutoDetach, error) {
	channel, err := wantedChannel(n, channel)
	if err != nil {
		return storage.AutoDetach{}, err
	}
	auto := n.Preferences.of(channel).AutoDetach
	change(&auto)
	if auto.After < 0 || auto.After > maxQuietTime || auto.After%time.Second != 0 {
		return auto, errors.New("the quiet time must be whole seconds, and at most 366d")
	}
	c.quiet.stop(n, channel)
	if !n.Preferences.update(channel, func(p *storage.Preferences) { p.AutoDetach = auto }) {
		return auto, fmt.Errorf("%d channels and people of this network already have a setting", maxPreferences)
	}
	if n.Core.State().Channel(channel) != nil {
		c.quiet.start(n, channel)
	}
	return auto, nil
}

// ParseQuietTime reads a time such as 1h30m or 7d. It returns 0 for never.
func ParseQuietTime(text string) (time.Duration, error) {
	if strings.EqualFold(text, "never") {
		return 0, nil
	}
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	if d, err := ParseAge(text); err == nil {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a time: write one such as 30m, 12h or 7d, or never", text)
}

// FormatQuietTime is the reverse of [ParseQuietTime].
func FormatQuietTime(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d == 0:
		return "never"
	case d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return strings.TrimSuffix(d.String(), "0s")
	default:
		return d.String()
	}
}
