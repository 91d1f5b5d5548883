package engine

import (
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// A startup sends what stands between the login and the joins: our user modes and the on-connect lines.
type startup struct {
	*upstream
	requests *requestQueues
	encoder  *encoder
	joiner   *joiner

	startupState
}

// startupState is a startup's state for one connection.
type startupState struct {
	begun bool
	// secrets holds the texts that we have sent to log in, until their echoes have come.
	secrets map[string]bool
	// lines holds the on-connect lines that are still to run.
	lines []string
	// resumeAt is set during a WAIT.
	resumeAt time.Time
}

// begin is called when the login has ended, well or badly, or there is none to wait for.
func (s *startup) begin() {
	if s.phase == ready && !s.begun {
		s.begun, s.lines = true, s.cfg.OnConnect
		s.restoreUserModes()
		s.runNext()
	}
}

func (s *startup) runNext() {
	if len(s.lines) == 0 || s.phase != ready {
		s.joiner.allowed = true
		return
	}
	next, _ := ParseOnConnect(s.lines[0]) // it was validated
	s.lines = s.lines[1:]
	if next.Wait > 0 {
		s.resumeAt = s.now.Add(next.Wait)
		return
	}
	for i, param := range next.Command.Params {
		next.Command.Params[i] = strings.ReplaceAll(param, NickPlaceholder, s.Nick())
	}
	r := internalRequest(next.Command)
	r.urgent, r.showsErrors = true, true
	// What is said in private on each connection is likely a login, and no part of any conversation.
	if !s.state.ISupport().IsChannel(s.targetOf(&next.Command)) {
		s.hideEcho(r)
	}
	r.onDone = func(error) { s.runNext() }
	s.requests.addSetup(r)
}

// hideEcho keeps the echo of r, which may hold a password, from being reported, however late it comes.
func (s *startup) hideEcho(r *request) {
	if !hasText(&r.command) || s.encoder.room(&r.command) < minRoom {
		return
	}
	for _, part := range s.encoder.cut(&r.command) {
		s.secrets[part.Text] = true
	}
	r.onReply = func(m *ircmsg.Message) bool {
		echo := wire.IsChat(m.Command) && s.state.IsSelf(m.Nick())
		if echo {
			s.takeSecret(wire.Last(m))
		}
		return echo
	}
}

// takeSecret reports whether an echo of text was still due, and is to be hidden.
func (s *startup) takeSecret(text string) bool {
	due := s.secrets[text]
	delete(s.secrets, text)
	return due
}

func (s *startup) tick() {
	if s.due(s.resumeAt) {
		s.resumeAt = time.Time{}
		s.runNext()
	}
}

func (s *startup) restoreUserModes() {
	if modes := parseModeChanges(s.cfg.UserModes).String(); modes != "" {
		s.requests.addSetup(internalRequest(wire.New("MODE", s.Nick(), modes)))
	}
}
