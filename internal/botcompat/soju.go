package botcompat

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A sojuCommand has a translation, or only advice. The advice also answers arguments that cannot be translated.
type sojuCommand struct {
	translate func(*sojuArgs) []Command
	advice    string
}

// sojuCommands follows serviceCommands in soju's service.go.
var sojuCommands = map[string]map[string]sojuCommand{
	"network": {
		"create": {createNetwork, use("network add NAME ircs://HOST") + "; see 'help network add'"},
		"update": {updateNetwork, use("help network set") + ", or 'network rename OLD NEW'"},
		"status": {always("network list"), use("network list")},
		"delete": {advice: use("network remove NAME") + ", which deletes its history too"},
		"quote":  {advice: "use /quote on a connection to that network"},
	},
	"channel": {
		"status": {listChannels, use("channel list")},
		"create": {createChannel, use("channel join CHANNEL") + "; see 'help channel set'"},
		"update": {updateChannel, use("help channel set")},
		"delete": {advice: use("channel part CHANNEL")},
	},
	"sasl": {
		"status":    {showNetwork, use("network show NETWORK")},
		"set-plain": {setPlain, use("network set NETWORK --sasl-user ACCOUNT --sasl-password PASSWORD")},
		"reset":     {advice: use(`network set NETWORK --sasl-user "" --sasl-mechanism ""`)},
	},
	"certfp": {
		"generate":    {advice: use("network cert NETWORK") + ", and then 'network set NETWORK --sasl-mechanism external'"},
		"fingerprint": {advice: use("network cert NETWORK") + ", which makes a certificate if there is none"},
	},
	"user": {
		"status": {always("user list"), use("user list")},
		"create": {createUser, use("user add NAME --password PASSWORD") + "; see 'help user'"},
		"update": {updateUser, use("help user") + " or 'help user set'; a nick and a real name belong to a network"},
		"delete": {advice: use("user remove NAME") + ", which deletes their history too"},
		"run":    {advice: "add --user NAME to the command"},
	},
	"device-certificate": {
		"status": {always("user list"), use("user list")},
		"create": {advice: use("user cert add SHA256")},
		"delete": {advice: use("user cert remove SHA256")},
	},
	"server": {
		"status": {always("user usage"), use("user usage")},
		"notice": {broadcast, use("user broadcast TEXT")},
		"debug":  {advice: "set log-level in the config file, and send 'sluice serve' SIGHUP"},
	},
}

// expand finds the one name that begins with prefix, as soju does.
func expand[T any](table map[string]T, prefix string) (found T, ok bool) {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(table)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	if len(names) != 1 {
		return found, false
	}
	return table[names[0]], true
}

func translateSoju(words []string, network string) ([]Command, error) {
	group, ok := expand(sojuCommands, words[0])
	if !ok || len(words) == 1 {
		return nil, ErrUnknown
	}
	c, ok := expand(group, words[1])
	if !ok {
		return nil, ErrUnknown
	}
	if c.translate != nil {
		args := &sojuArgs{words: words[2:], network: network, flags: flag.NewFlagSet("", flag.ContinueOnError)}
		args.flags.SetOutput(io.Discard)
		if commands := c.translate(args); len(commands) > 0 {
			return commands, nil
		}
	}
	return nil, instead(c.advice, network)
}

// sojuArgs reads the arguments of one command, with the same package as soju.
type sojuArgs struct {
	words   []string
	network string
	flags   *flag.FlagSet
	// ours collects the flags of our command.
	ours []string
}

// name takes the argument that comes before the flags, if there is one.
func (a *sojuArgs) name() (name string) {
	if len(a.words) > 0 && !strings.HasPrefix(a.words[0], "-") {
		name, a.words = a.words[0], a.words[1:]
	}
	return name
}

// parse reports whether the flags are all known, and are followed by count arguments.
func (a *sojuArgs) parse(count int) bool {
	return a.flags.Parse(a.words) == nil && a.flags.NArg() == count
}

// rename passes a flag on under our name for it.
func (a *sojuArgs) rename(theirs, ours string) {
	a.flags.Func(theirs, "", func(value string) error {
		a.ours = append(a.ours, "--"+ours+"="+value)
		return nil
	})
}

// onBool handles a flag that is followed by true or false.
func (a *sojuArgs) onBool(name string, f func(bool)) {
	a.flags.Func(name, "", func(value string) error {
		on, err := strconv.ParseBool(value)
		f(on)
		return err
	})
}

// invert passes a switch on as its opposite.
func (a *sojuArgs) invert(theirs, ours string) {
	a.onBool(theirs, func(on bool) { a.ours = append(a.ours, "--"+ours+"="+strconv.FormatBool(!on)) })
}

// command returns a command with the flags that were collected. No argument can be taken for a flag.
func (a *sojuArgs) command(path string, args ...string) []Command {
	return []Command{slices.Concat(strings.Fields(path), a.ours, []string{"--"}, args)}
}

func always(path string) func(*sojuArgs) []Command {
	return func(a *sojuArgs) []Command {
		if !a.parse(0) {
			return nil
		}
		return a.command(path)
	}
}

// networkFlags declares the flags of "network create" and "network update". It returns where the server's URL will be.
func (a *sojuArgs) networkFlags() (url *string) {
	for theirs, ours := range map[string]string{
		"nick": "nick", "username": "username", "realname": "realname", "pass": "server-password", "certfp": "tls-pin", "connect-command": "on-connect",
	} {
		a.rename(theirs, ours)
	}
	a.invert("auto-away", "no-auto-away")
	a.invert("enabled", "disabled")
	url = new(string)
	a.flags.Func("addr", "", func(addr string) error {
		switch scheme, rest, found := strings.Cut(addr, "://"); {
		case !found:
			*url = "ircs://" + addr
		case scheme == "ircs":
			*url = addr
		case scheme == "irc+insecure":
			*url = "irc://" + rest
		default:
			return errors.ErrUnsupported
		}
		return nil
	})
	return url
}

func createNetwork(a *sojuArgs) []Command {
	url, name := a.networkFlags(), a.flags.String("name", "", "")
	if !a.parse(0) || *url == "" {
		return nil
	}
	_, address, _ := strings.Cut(*url, "://")
	host, _, _ := strings.Cut(address, ":")
	return a.command("network add", cmp.Or(*name, host), *url)
}

func updateNetwork(a *sojuArgs) []Command {
	name, url := cmp.Or(a.name(), a.network), a.networkFlags()
	if !a.parse(0) || name == "" {
		return nil
	}
	if *url != "" {
		a.ours = append(a.ours, "--url="+*url)
	}
	if len(a.ours) == 0 { // which is how soju's users reconnect
		return a.command("network reconnect", name)
	}
	return a.command("network set", name)
}

func showNetwork(a *sojuArgs) []Command {
	name := a.flags.String("network", a.network, "")
	if !a.parse(0) || *name == "" {
		return nil
	}
	return a.command("network show", *name)
}

func setPlain(a *sojuArgs) []Command {
	name := a.flags.String("network", a.network, "")
	if !a.parse(2) || *name == "" {
		return nil
	}
	a.ours = []string{"--sasl-mechanism=plain", "--sasl-user=" + a.flags.Arg(0), "--sasl-password=" + a.flags.Arg(1)}
	return a.command("network set", *name)
}

func listChannels(a *sojuArgs) []Command {
	name := a.flags.String("network", a.network, "")
	if !a.parse(0) {
		return nil
	}
	a.ours = []string{"--network=" + *name}
	return a.command("channel list")
}

func createChannel(a *sojuArgs) []Command { return changeChannel(a, true) }
func updateChannel(a *sojuArgs) []Command { return changeChannel(a, false) }

func changeChannel(a *sojuArgs, create bool) (commands []Command) {
	name, network := a.name(), a.network
	if network == "" {
		name, network, _ = strings.Cut(name, "/")
	}
	var attach, detach bool
	a.onBool("detached", func(on bool) { attach, detach = !on, on })
	for _, setting := range []string{"detach-after", "detach-on", "reattach-on"} {
		a.rename(setting, setting)
	}
	if !a.parse(0) || name == "" {
		return nil
	}
	add := func(verb string, flags ...string) {
		commands = append(commands, slices.Concat([]string{"channel", verb, "--network=" + network}, flags, []string{"--", name}))
	}
	if create || attach {
		add("join")
	}
	if len(a.ours) > 0 {
		add("set", a.ours...)
	}
	if detach {
		add("detach")
	}
	return commands
}

func broadcast(a *sojuArgs) []Command {
	if len(a.words) != 1 {
		return nil
	}
	return a.command("user broadcast", a.words[0])
}

func createUser(a *sojuArgs) []Command {
	name, admin := a.flags.String("username", "", ""), a.flags.Bool("admin", false, "")
	a.rename("password", "password")
	if !a.parse(0) || *name == "" {
		return nil
	}
	a.ours = append(a.ours, "--admin="+strconv.FormatBool(*admin))
	return a.command("user add", *name)
}

func updateUser(a *sojuArgs) (commands []Command) {
	name := a.name()
	a.rename("password", "password")
	if name != "" {
		a.onBool("admin", func(admin bool) {
			commands = append(commands, Command{"user", "role", name, map[bool]string{true: "admin", false: "user"}[admin]})
		})
		a.onBool("enabled", func(on bool) {
			commands = append(commands, Command{"user", map[bool]string{true: "enable", false: "disable"}[on], name})
		})
	}
	if !a.parse(0) {
		return nil
	}
	if len(a.ours) > 0 {
		commands = append(commands, a.command("user passwd", name)...)
	}
	return commands
}
