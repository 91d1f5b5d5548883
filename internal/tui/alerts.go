package tui

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircfmt"
	"golang.org/x/time/rate"

	"example.com/sluice/internal/chat"
	"example.com/sluice/internal/config"
)

const (
	// A flood of mentions gives alertBurst alerts, and then one every alertEvery. All are counted in the buffer list.
	alertBurst = 5
	alertEvery = 2 * time.Second
	// maxAlertText is in cells.
	maxAlertText  = 300
	notifyTimeout = 30 * time.Second
)

// alertSettings say how a mention is announced.
type alertSettings struct {
	bell, title, desktop bool
	command              []string
}

var notifyVariable = regexp.MustCompile(`\{[a-z]+\}`)

func parseAlerts(s *Settings) (a alertSettings, _ error) {
	names := []string{"bell", "title", "desktop"}
	if s.Alerts != nil {
		names = *s.Alerts
	}
	for _, name := range names {
		on, err := choose("alerts", name, map[string]*bool{"bell": &a.bell, "title": &a.title, "desktop": &a.desktop})
		if err != nil {
			return a, err
		}
		*on = true
	}
	a.command = s.NotifyCommand
	return a, config.Invalid(checkNotifyCommand(a.command), "notify-command")
}

func checkNotifyCommand(command []string) error {
	if len(command) == 0 {
		return nil
	}
	known := (&mention{}).variables()
	for _, variable := range notifyVariable.FindAllString(strings.Join(command, " "), -1) {
		if _, ok := known[variable]; !ok {
			return fmt.Errorf("the notify command has no variable %s; it has %s", variable, namesOf(known))
		}
	}
	if notifyVariable.MatchString(command[0]) {
		return errors.New("the notify command's program cannot come from a variable")
	}
	return nil
}

// A mention is what an alert tells, as plain text.
type mention struct {
	title, text, nick, buffer, network string
}

func mentionOf(b *chat.Buffer, l *chat.Line) *mention {
	m := &mention{
		title: oneLine(l.Nick), text: shorten(oneLine(ircfmt.Strip(l.Text)), maxAlertText),
		nick: oneLine(l.Nick), buffer: oneLine(b.Name), network: oneLine(b.Network.Name),
	}
	if b.IsChannel {
		m.title += " in " + m.buffer
	}
	return m
}

func (m *mention) variables() map[string]string {
	return map[string]string{"{title}": m.title, "{text}": m.text, "{nick}": m.nick, "{buffer}": m.buffer, "{network}": m.network}
}

// fill returns command with its variables filled in. A value never starts an option.
func (m *mention) fill(command []string) (args []string) {
	values := m.variables()
	for _, template := range command {
		arg := notifyVariable.ReplaceAllStringFunc(template, func(variable string) string { return values[variable] })
		if strings.HasPrefix(arg, "-") && !strings.HasPrefix(template, "-") {
			arg = " " + arg
		}
		args = append(args, arg)
	}
	return args
}

// An alerter announces mentions, and keeps the window's title.
type alerter struct {
	alertSettings
	limit *rate.Limiter
	// latest is the title of the latest mention, and shownTitle that of the window.
	latest, shownTitle string
}

func newAlerter(settings alertSettings) alerter {
	return alerter{alertSettings: settings, limit: rate.NewLimiter(rate.Every(alertEvery), alertBurst)}
}

func (a *alerter) announce(u *ui, b *chat.Buffer, l *chat.Line) {
	m, seen := mentionOf(b, l), u.Watching(b)
	if !seen {
		a.latest = m.title
	}
	if !a.limit.Allow() {
		return
	}
	if a.bell {
		_ = u.canvas.screen.Beep() // a terminal without a bell still shows the count
	}
	if a.desktop && !seen {
		u.canvas.terminal.notify(m.title, m.text)
	}
	if len(a.command) > 0 && !seen {
		runNotifyCommand(u, m.fill(a.command))
	}
}

func runNotifyCommand(u *ui, args []string) {
	loop := u.chat.Loop
	loop.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
		defer cancel()
		if err := exec.CommandContext(ctx, args[0], args[1:]...).Run(); err != nil {
			loop.Post(func() { u.status = "The notify command failed: " + err.Error() })
		}
	})
}

// setTitle names the open buffer in the window's title, after any unread mentions.
func (a *alerter) setTitle(u *ui) {
	title := u.chat.Current.Title() + " – Sluice"
	if _, mentions := u.chat.UnreadElsewhere(nil); mentions == 0 {
		a.latest = ""
	} else if a.latest == "" {
		title = fmt.Sprintf("(%d) %s", mentions, title)
	} else {
		title = fmt.Sprintf("(%d) %s – Sluice", mentions, a.latest)
	}
	if a.title && title != a.shownTitle {
		a.shownTitle = title
		// tcell would take "$<" to begin a delay.
		u.canvas.screen.SetTitle(strings.ReplaceAll(oneLine(title), "$<", "$ <"))
	}
}
