package tui

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"example.com/sluice/internal/chat"
)

// aliases give the command, with its slash, for which each name stands.
type aliases map[string]string

var defaultAliases = aliases{
	"j": "/join", "close": "/part", "leave": "/part", "q": "/query", "nickserv": "/ns", "profile": "/whois", "raw": "/quote", "exit": "/quit",
}

var aliasVariable = regexp.MustCompile(`\$(\$|\*|[1-9]-?|[a-z]+|)`)

func parseAliases(entries map[string]string) (aliases, error) {
	all := maps.Clone(defaultAliases)
	return all, eachEntry("aliases", entries, func(key, command string) error {
		name := strings.ToLower(strings.TrimPrefix(key, "/"))
		if name == "" || strings.ContainsAny(name, " /") {
			return fmt.Errorf("an alias is one word, not %q", key)
		}
		if !strings.HasPrefix(command, "/") || strings.HasPrefix(command, "//") {
			return fmt.Errorf("the alias %s is not a command: %w", name, errNoSlash)
		}
		all[name] = command
		_, err := substitute(command, aliasContext{}, strings.Repeat("x ", 9))
		return err
	})
}

// expand returns a command line with its alias, if it begins with one, replaced. An alias
// is expanded once, so one may have the name of the command that it adds to.
func (a aliases) expand(line string, b *chat.Buffer) (string, error) {
	name, args, _ := strings.Cut(line[1:], " ")
	command, isAlias := a[strings.ToLower(name)]
	if !isAlias {
		return line, nil
	}
	return substitute(command, aliasContext{"channel": b.Name, "nick": b.Network.Nick, "network": b.Network.Name}, strings.TrimSpace(args))
}

// An aliasContext has the values of the named variables.
type aliasContext map[string]string

// substitute fills in the variables of command. If it uses none of args, they go at its end.
func substitute(command string, context aliasContext, args string) (_ string, err error) {
	used := false
	command = aliasVariable.ReplaceAllStringFunc(command, func(variable string) string {
		name := variable[1:]
		switch number, _ := strconv.Atoi(strings.TrimSuffix(name, "-")); {
		case name == "$":
			return "$"
		case name == "channel", name == "nick", name == "network":
			return context[name]
		case name == "*":
			used = true
			return args
		case number == 0:
			err = fmt.Errorf("an alias has no variable %s; it has $1 to $9, $2- for the rest, $*, $channel, $nick, $network and $$", variable)
			return ""
		default:
			used = true
			words := strings.Fields(args)
			if strings.HasSuffix(name, "-") {
				return strings.Join(words[min(number-1, len(words)):], " ")
			}
			if number > len(words) {
				err = fmt.Errorf("that alias needs %s", variable)
				return ""
			}
			return words[number-1]
		}
	})
	if !used {
		command += " " + args
	}
	return command, err
}
