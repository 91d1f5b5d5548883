package device

import (
	"cmp"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// bouncerParams gives how many parameters each subcommand of BOUNCER has, with itself.
var bouncerParams = map[string]int{"BIND": 2, "LISTNETWORKS": 1, "ADDNETWORK": 2, "CHANGENETWORK": 3, "DELNETWORK": 2}

// handleBouncer serves soju.im/bouncer-networks.
func handleBouncer(_ network.Locked, r *reply, m *ircmsg.Message) {
	d := r.device
	verb := strings.ToUpper(m.Params[0])
	switch count, known := bouncerParams[verb]; {
	case !known:
		r.refuse("UNKNOWN_COMMAND", "Unknown subcommand", verb)
	case len(m.Params) < count:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case verb == "BIND" && d.registration != nil:
		d.registration.bind = m.Params[1]
	case verb == "BIND":
		r.refuse("REGISTRATION_IS_COMPLETED", "Cannot bind to a network after registration", verb)
	case d.registration != nil:
		r.numeric(irc.ERR_NOTREGISTERED, "You have not registered")
	case verb == "LISTNETWORKS":
		d.server.lists.of(d.user).send(r)
	default:
		r.later = true
		d.jobs.Add(func() {
			outcome := changeNetworks(d, verb, m.Params[1:])
			d.do(func(network.Locked) { r.send(outcome); r.end() })
		})
	}
}

// changeNetworks adds, changes or deletes a network, and returns the reply. It runs without a lock.
func changeNetworks(d *device, verb string, args []string) ircmsg.Message {
	id, name := "*", ""
	fail := func(code string, rest ...string) ircmsg.Message {
		return wire.From(network.ServerName, "FAIL", slices.Concat([]string{"BOUNCER", code, verb}, rest)...)
	}
	if verb != "ADDNETWORK" {
		networks := d.server.Networks.Running(d.user)
		id, args = wire.Word(args[0]), args[1:]
		i := slices.IndexFunc(networks, func(n *network.Network) bool { return netID(n.ID) == id })
		if i < 0 {
			return fail("INVALID_NETID", id, "Network not found")
		}
		name = networks[i].Name
	}
	attrs := attributes{}
	for attribute := range strings.SplitSeq(strings.Join(args, ";"), ";") {
		key, value, _ := strings.Cut(attribute, "=")
		if code := checkAttribute(key, value); code != "" && key != "" {
			return fail(code, id, wire.Word(key), "This attribute or its value cannot be set")
		}
		attrs[key] = ircmsg.UnescapeTagValue(value)
	}
	caller, err := callerOf(d)
	change := func(n *storage.Network) { caller.Change(n, attrs.apply) }
	switch {
	case err != nil:
	case verb == "DELNETWORK":
		err = d.server.Networks.Remove(caller.User, name)
	case verb == "CHANGENETWORK":
		err = d.server.Networks.Update(caller.User, name, change, nil)
	case attrs["host"] == "":
		return fail("NEED_ATTRIBUTE", "host", "Missing required attribute")
	default:
		n := storage.Network{User: caller.User, Name: accounts.Slug(attrs["host"])}
		change(&n)
		n.ID, err = d.server.Networks.Add(n, nil)
		id = netID(n.ID)
	}
	if err != nil && verb == "ADDNETWORK" {
		id = "*"
	}
	if err != nil {
		return fail("INVALID_ATTRIBUTE", id, blame(attrs, err), notices.OneLine(err.Error()))
	}
	return wire.From(network.ServerName, "BOUNCER", verb, id)
}

// blame returns the attribute that caused err, or "*" if none did.
func blame(attrs attributes, err error) string {
	switch {
	case errors.Is(err, storage.ErrExists):
		return "name"
	case errors.Is(err, network.ErrPlainPassword):
		return "tls"
	}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		valid := storage.Network{Name: "net", URL: "ircs://irc.invalid"}
		attributes{name: attrs[name]}.apply(&valid)
		valid.Nick = cmp.Or(valid.Nick, "me")
		if network.Validate(valid, nil) != nil {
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
	n.Name = cmp.Or(accounts.Slug(attrs["name"]), n.Name)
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
