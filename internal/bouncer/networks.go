package bouncer

import (
	"cmp"
	"errors"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// bouncerParams gives how many parameters each subcommand of BOUNCER has, with itself.
var bouncerParams = map[string]int{"BIND": 2, "LISTNETWORKS": 1, "ADDNETWORK": 2, "CHANGENETWORK": 3, "DELNETWORK": 2}

// handleBouncer serves soju.im/bouncer-networks.
func (d *device) handleBouncer(r *reply, m *ircmsg.Message) {
	verb := strings.ToUpper(m.Params[0])
	switch count, known := bouncerParams[verb]; {
	case !known:
		r.refuse("UNKNOWN_COMMAND", "Unknown subcommand", verb)
	case len(m.Params) < count:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case verb == "BIND" && d.greeting != nil:
		d.greeting.bind = m.Params[1]
	case verb == "BIND":
		r.refuse("REGISTRATION_IS_COMPLETED", "Cannot bind to a network after registration", verb)
	case d.greeting != nil:
		r.numeric(irc.ERR_NOTREGISTERED, "You have not registered")
	case verb == "LISTNETWORKS":
		d.account.mu.Lock()
		defer d.account.mu.Unlock()
		d.account.list(r)
	default:
		r.later = true
		d.chore = func() {
			outcome := d.changeNetworks(verb, m.Params[1:])
			d.do(func() { r.send(outcome); r.end() })
		}
	}
}

// changeNetworks returns the reply. The caller is not the owner of any network.
func (d *device) changeNetworks(verb string, args []string) ircmsg.Message {
	b, id, name := d.bouncer, "*", ""
	fail := func(code string, rest ...string) ircmsg.Message {
		return wire.From(serverName, "FAIL", slices.Concat([]string{"BOUNCER", code, verb}, rest)...)
	}
	if verb != "ADDNETWORK" {
		networks := b.networksOf(d.account.user)
		id, args = wire.Word(args[0]), args[1:]
		i := slices.IndexFunc(networks, func(n *network) bool { return netID(n.id) == id })
		if i < 0 {
			return fail("INVALID_NETID", id, "Network not found")
		}
		name = networks[i].name
	}
	attrs := attributes{}
	for attribute := range strings.SplitSeq(strings.Join(args, ";"), ";") {
		key, value, _ := strings.Cut(attribute, "=")
		if code := checkAttribute(key, value); code != "" && key != "" {
			return fail(code, id, wire.Word(key), "This attribute or its value cannot be set")
		}
		attrs[key] = ircmsg.UnescapeTagValue(value)
	}
	caller, err := d.caller()
	change := func(n *storage.Network) { caller.Change(n, attrs.apply) }
	switch {
	case err != nil:
	case verb == "DELNETWORK":
		err = b.RemoveNetwork(caller.User, name)
	case verb == "CHANGENETWORK":
		err = b.UpdateNetwork(caller.User, name, change, nil)
	case attrs["host"] == "":
		return fail("NEED_ATTRIBUTE", "host", "Missing required attribute")
	default:
		n := storage.Network{User: caller.User, Name: Slug(attrs["host"])}
		change(&n)
		n.ID, err = b.AddNetwork(n, nil)
		id = netID(n.ID)
	}
	if err != nil && verb == "ADDNETWORK" {
		id = "*"
	}
	if err != nil {
		return fail("INVALID_ATTRIBUTE", id, b.blame(attrs, err), oneLine(err.Error()))
	}
	return wire.From(serverName, "BOUNCER", verb, id)
}

// blame returns the attribute that caused err, or "*" if none did.
func (b *Bouncer) blame(attrs attributes, err error) string {
	switch {
	case errors.Is(err, storage.ErrExists):
		return "name"
	case errors.Is(err, ErrPlainPassword):
		return "tls"
	}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		sound := storage.Network{Name: "net", URL: "ircs://irc.invalid"}
		attributes{name: attrs[name]}.apply(&sound)
		sound.Nick = cmp.Or(sound.Nick, "me")
		if _, _, err := b.engineSettings(sound, nil); err != nil {
			return name
		}
	}
	return "*"
}

// checkAttribute returns the code that refuses an attribute, or "".
func checkAttribute(name, value string) string {
	_, notPort := strconv.ParseUint(value, 10, 16)
	switch {
	case name == "state" || name == "error":
		return "READ_ONLY_ATTRIBUTE"
	case !slices.Contains([]string{"name", "host", "port", "tls", "nickname", "username", "realname", "pass"}, name):
		return "UNKNOWN_ATTRIBUTE"
	case name == "tls" && value != "0" && value != "1", name == "port" && value != "" && notPort != nil:
		return "INVALID_ATTRIBUTE"
	default:
		return ""
	}
}

func (attrs attributes) apply(n *storage.Network) {
	for name, field := range map[string]*string{"nickname": &n.Nick, "username": &n.Username, "realname": &n.Realname, "pass": &n.ServerPassword} {
		if value, given := attrs[name]; given {
			*field = value
		}
	}
	if _, given := attrs["pass"]; given {
		n.ServerPasswords = nil
	}
	n.Name = cmp.Or(Slug(attrs["name"]), n.Name)
	if attrs["host"] == "" && attrs["port"] == "" && attrs["tls"] == "" {
		return
	}
	address, err := engine.ParseURL(n.URL)
	secure := attrs["tls"] == "1" || attrs["tls"] == "" && (address.Secure || err != nil)
	scheme := "irc"
	if secure {
		scheme = "ircs"
	}
	port := wire.DefaultPort(scheme)
	if secure == address.Secure && !address.WebSocket {
		port = cmp.Or(address.Port, port)
	}
	n.URL = scheme + "://" + net.JoinHostPort(cmp.Or(attrs["host"], address.Host), cmp.Or(attrs["port"], port))
}

var notInName = regexp.MustCompile(`[^a-z0-9._-]+`)

// Slug makes a user's or network's name of any text, or "" if nothing in it will do.
func Slug(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "._-")
	return name[:min(len(name), 32)]
}
