package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/wire"
)

// NickPlaceholder stands for the current nick in a line of [Config.OnConnect].
const NickPlaceholder = "%nick%"

// Limits on [Config.OnConnect].
const (
	MaxOnConnect     = 100
	MaxOnConnectWait = time.Minute // of one WAIT
)

// errForZNC keeps what was meant for a bouncer, and may hold a password, from going to the server.
var errForZNC = errors.New("it is addressed to ZNC or one of its modules, and would go to the server")

// An OnConnectStep is a parsed line of [Config.OnConnect]: a command, or else a wait.
type OnConnectStep struct {
	// Command still holds any [NickPlaceholder].
	Command ircmsg.Message
	Wait    time.Duration
}

// ParseOnConnect reads a line of [Config.OnConnect]. That is a raw IRC command,
// "MSG target text" or "WAIT 2s", with or without a leading slash. The text of
// a message needs no colon. An error never quotes the line, which may hold a password.
func ParseOnConnect(line string) (OnConnectStep, error) {
	if len(line) > maxSetting || strings.ContainsAny(line, "\r\n\x00") {
		return OnConnectStep{}, fmt.Errorf("it must be one line of up to %d bytes", maxSetting)
	}
	command, rest := cutWord(strings.TrimPrefix(strings.TrimSpace(line), "/"))
	switch command = strings.ToUpper(command); {
	case command == "QUOTE" || command == "RAW":
		return ParseOnConnect(rest)
	case command == "WAIT":
		return parseWait(rest)
	case command == "MSG":
		return parseMessage("PRIVMSG", rest)
	case command == "PRIVMSG" || command == "NOTICE":
		return parseMessage(command, rest)
	case command == "ZNC":
		return OnConnectStep{}, errForZNC
	case isReserved(command):
		return OnConnectStep{}, fmt.Errorf("%s: %w", command, ErrReserved)
	case command == "" || strings.Trim(command, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "":
		return OnConnectStep{}, errors.New("it must begin with an IRC command, MSG or WAIT")
	}
	m, err := ircmsg.ParseLine(command + " " + rest)
	return OnConnectStep{Command: m}, err
}

func parseWait(text string) (OnConnectStep, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait <= 0 || wait > MaxOnConnectWait {
		return OnConnectStep{}, fmt.Errorf("WAIT takes a time of up to %.0f seconds, as in WAIT 2s", MaxOnConnectWait.Seconds())
	}
	return OnConnectStep{Wait: wait}, nil
}

func parseMessage(command, rest string) (OnConnectStep, error) {
	target, text := cutWord(rest)
	text = strings.TrimPrefix(text, ":")
	if !wire.IsWord(target) || text == "" {
		return OnConnectStep{}, errors.New("a message needs a target and a text")
	}
	if slices.ContainsFunc(strings.Split(target, ","), wire.IsZNCModule) {
		return OnConnectStep{}, errForZNC
	}
	return OnConnectStep{Command: wire.New(command, target, text)}, nil
}

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimLeft(rest, " ")
}

func validateOnConnect(lines []string) error {
	if len(lines) > MaxOnConnect {
		return fmt.Errorf("there may be %d on-connect lines", MaxOnConnect)
	}
	for i, line := range lines {
		if _, err := ParseOnConnect(line); err != nil {
			return fmt.Errorf("on-connect line %d: %w", i+1, err)
		}
	}
	return nil
}
