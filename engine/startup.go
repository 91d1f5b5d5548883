package engine

import (
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// startup is how far a connection has come with what stands between the login and the joins.
type startup struct {
	begun, done bool
	// lines holds the on-connect lines that are still to run.
	lines []string
	// resumeAt is set during a WAIT.
	resumeAt time.Time
}

// beginStartup is called when the login has ended, well or badly, or there is none to wait for.
func (c *Core) beginStartup() {
	if c.phase == ready && !c.startup.begun {
		c.startup = startup{begun: true, lines: c.cfg.OnConnect}
		c.restoreUserModes()
		c.continueStartup()
	}
}

func (c *Core) continueStartup() {
	s := &c.startup
	if len(s.lines) == 0 || c.phase != ready {
		s.done = true
		return
	}
	next, _ := ParseOnConnect(s.lines[0]) // it was validated
	s.lines = s.lines[1:]
	if next.Wait > 0 {
		s.resumeAt = c.now.Add(next.Wait)
		return
	}
	for i, param := range next.Command.Params {
		next.Command.Params[i] = strings.ReplaceAll(param, NickPlaceholder, c.Nick())
	}
	r := c.ownRequest(next.Command)
	r.urgent, r.showsErrors = true, true
	// What is said in private on each connection is likely a login, and no part of any conversation.
	if hasText(&next.Command) && !c.state.ISupport().IsChannel(c.targetOf(&next.Command)) {
		for _, part := range c.cut(&next.Command) {
			c.secrets[part.Text] = true
		}
		r.onReply = c.isOwnChat
	}
	r.onDone = func(error) { c.continueStartup() }
	c.addSetup(r)
}

func (c *Core) isOwnChat(m *ircmsg.Message) bool {
	return wire.IsChat(m.Command) && c.state.IsSelf(m.Nick())
}

func (c *Core) tickStartup() {
	if c.due(c.startup.resumeAt) {
		c.startup.resumeAt = time.Time{}
		c.continueStartup()
	}
}
