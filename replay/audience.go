package replay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/internal/delay"
	"example.com/sluice/ircstate"
	"example.com/sluice/wire"
)

const serverName = "replay.invalid"

// An audience is one client of [Serve].
type audience struct {
	conn    net.Conn
	opts    ServeOptions
	offered []string
	enabled []string
	nick    string
	support *ircstate.ISupport // of the log
}

func (a *audience) serve(ctx context.Context, open func() (io.ReadCloser, error)) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = a.conn.Close() })
	var playing sync.WaitGroup
	defer playing.Wait()
	defer cancel()

	user, negotiating, started := false, false, false
	for lines := wire.NewReader(a.conn); ; {
		line, err := lines.ReadLine()
		m, _ := ircmsg.ParseLine(line)
		switch {
		case err != nil && !errors.Is(err, wire.ErrLineTooLong), m.Command == "QUIT":
			return
		case m.Command == "PING":
			a.say("PONG", serverName, wire.Last(&m))
		case started:
		case m.Command == "CAP":
			negotiating = a.negotiate(&m)
		case m.Command == "NICK":
			a.nick = wire.Word(wire.Param(&m, 0))
		case m.Command == "USER":
			user = true
		}
		if !started && user && a.nick != "" && !negotiating {
			started = true
			playing.Go(func() {
				if err := withPlayer(open, a.opts.Options, func(p *Player) error { return a.play(ctx, p) }); err != nil {
					a.say("ERROR", "The replay failed")
					cancel()
				}
			})
		}
	}
}

// negotiate answers a CAP, and reports whether registration must wait for more.
func (a *audience) negotiate(m *ircmsg.Message) bool {
	switch asked := strings.Fields(wire.Param(m, 1)); strings.ToUpper(wire.Param(m, 0)) {
	case "LS":
		a.say("CAP", "*", "LS", strings.Join(a.offered, " "))
	case "REQ":
		if slices.ContainsFunc(asked, func(name string) bool { return !slices.Contains(a.offered, name) }) {
			a.say("CAP", "*", "NAK", wire.Param(m, 1))
		} else {
			a.enabled = slices.Compact(slices.Sorted(slices.Values(append(a.enabled, asked...))))
			a.say("CAP", "*", "ACK", wire.Param(m, 1))
		}
	case "END":
		return false
	}
	return true
}

// say sends a line of our own. A failure shows at the next read.
func (a *audience) say(command string, params ...string) {
	m := wire.From(serverName, command, params...)
	m.ForceTrailing()
	if line, err := wire.Encode(m); err == nil {
		_, _ = a.conn.Write(line)
	}
}

func (a *audience) play(ctx context.Context, p *Player) error {
	a.support = p.Core().State().ISupport()
	var began, origin time.Time
	shown := map[string]bool{} // channels that the client has been put in
	for e, ok := p.Peek(); ok; e, ok = p.Peek() {
		_ = p.Step() // Peek has shown that there is a message
		_, command, _ := wire.SplitCommand(e.Line)
		if e.Sent || !p.guess.welcomed && !p.guess.resumed || slices.Contains([]string{"CAP", "AUTHENTICATE", "PONG", "ACK"}, command) {
			continue
		}
		if began.IsZero() {
			began, origin = time.Now(), p.Now()
			if p.guess.resumed {
				a.say(irc.RPL_WELCOME, a.nick, "Welcome to a replay")
				a.say(irc.ERR_NOMOTD, a.nick, "The log begins mid-session")
			}
		}
		if a.opts.Speed > 0 {
			due := began.Add(time.Duration(float64(p.Now().Sub(origin)) / a.opts.Speed))
			if err := delay.Sleep(ctx, time.Until(due)); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(a.conn, a.setScene(p, e.Line, shown)+a.adapt(e.Line)); err != nil {
			return err
		}
	}
	return nil
}

// setScene returns the lines that a client needs before line, in a log that
// began mid-session: the recorded nick, and a JOIN of the channel.
func (a *audience) setScene(p *Player, line string, shown map[string]bool) (lines string) {
	if !p.guess.resumed {
		return ""
	}
	state := p.Core().State()
	m, _ := ircmsg.ParseLine(line)
	if nick := state.Self().Name(); nick != "" && nick != a.nick {
		if m.Command != "NICK" {
			lines = ":" + a.nick + " NICK " + nick + "\r\n"
		}
		a.nick = nick
	}
	for _, param := range m.Params[:min(len(m.Params), 3)] {
		if c := state.Channel(param); c != nil && !shown[c.Name()] {
			shown[c.Name()] = true
			if m.Command != "JOIN" || m.Nick() != a.nick {
				lines += ":" + a.nick + "!replay@" + serverName + " JOIN " + c.Name() + "\r\n"
			}
		}
	}
	return lines
}

func (a *audience) has(capability string) bool { return slices.Contains(a.enabled, capability) }

// adapt returns line, with its ending, without what the client has not asked for.
func (a *audience) adapt(line string) string {
	if _, command, _ := wire.SplitCommand(line); neededCaps[command] != "" && !a.has(neededCaps[command]) {
		return ""
	}
	line = a.trim(line)
	if !strings.HasPrefix(line, "@") {
		return line + "\r\n"
	}
	section, rest, _ := strings.Cut(line[1:], " ")
	tags := slices.DeleteFunc(strings.Split(section, ";"), func(tag string) bool {
		name, _, _ := strings.Cut(tag, "=")
		return !a.has(cmp.Or(tagCaps[name], "message-tags"))
	})
	if len(tags) > 0 {
		rest = "@" + strings.Join(tags, ";") + " " + rest
	}
	return rest + "\r\n"
}

// trim takes out of JOIN and NAMES what capabilities added to them.
func (a *audience) trim(line string) string {
	head, command, tail := wire.SplitCommand(line)
	before, names, listed := strings.Cut(tail, " :")
	switch params := strings.Fields(tail); {
	case command == "JOIN" && len(params) > 1 && !a.has("extended-join"):
		return head + command + " " + params[0]
	case command == irc.RPL_NAMREPLY && listed:
		entries := strings.Fields(names)
		for i, entry := range entries {
			prefixes, mask := a.support.SplitPrefixes(entry)
			entries[i] = wire.NamesEntry(prefixes, mask, a.has("multi-prefix"), a.has("userhost-in-names"))
		}
		return head + command + before + " :" + strings.Join(entries, " ")
	default:
		return line
	}
}

// tagCaps gives the capability that a tag needs, where that is not message-tags.
var tagCaps = map[string]string{"account": "account-tag", "batch": "batch", "label": "labeled-response", "time": "server-time"}
