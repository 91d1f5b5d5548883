// Package botcompat turns the commands of ZNC's *status and modules, and of soju's
// BouncerServ, into those of our service bot.
//
// A command is translated only if ours does the same. For any other, and for each
// that deletes something, the result is an error that names ours.
package botcompat

import (
	"errors"
	"fmt"
	"strings"
)

// A Command is the words of one of our commands.
type Command = []string

// ErrUnknown reports that neither ZNC nor soju has such a command.
var ErrUnknown = errors.New("unknown command")

// Translate returns the commands to run, in order, for the words of a foreign one. If the first word
// begins with *, it names one of ZNC's modules. network is the one that the caller's device is on, if any.
func Translate(words []string, network string) ([]Command, error) {
	if len(words) == 0 {
		return nil, ErrUnknown
	}
	if module, ok := strings.CutPrefix(words[0], "*"); ok {
		return translateModule(strings.ToLower(module), words[1:], network)
	}
	if c, ok := findZNC(statusCommands, words[0]); ok {
		return c.translate(words[1:], network)
	}
	return translateSoju(words, network)
}

// instead returns the error for a command that is not run. It never quotes an argument, which may be a password.
func instead(advice, network string) error {
	if network != "" {
		advice = strings.ReplaceAll(advice, "NETWORK", network)
	}
	return fmt.Errorf("nothing was done; in Sluice, %s", advice)
}

// use returns the advice to tell the bot a command.
func use(command string) string { return "tell BouncerServ '" + command + "'" }
