package device

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/internal/network"
	"example.com/sluice/internal/network/notices"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A metadataVerb is how we treat one subcommand of METADATA.
type metadataVerb struct {
	needsNetwork bool
	params       int
	handle       handler
}

var metadataVerbs = map[string]metadataVerb{
	"SUB":   {false, 3, subscribe},
	"UNSUB": {false, 3, unsubscribe},
	"SUBS":  {false, 2, listSubscriptions},
	"SYNC":  {true, 2, syncProfiles},
	"LIST":  {true, 2, listKeys},
	"GET":   {true, 3, getKeys},
	"SET":   {true, 3, setKey},
	"CLEAR": {true, 2, forwardMetadata},
}

func handleMetadata(n network.Locked, r *reply, m *ircmsg.Message) {
	m.Params[1] = strings.ToUpper(m.Params[1])
	verb, ok := metadataVerbs[m.Params[1]]
	switch {
	case !ok:
		refuseMetadata(r, metadata.InvalidSubcommand, "Unknown subcommand", m.Params[1])
	case len(m.Params) < verb.params:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case verb.needsNetwork && !n.Exists():
		// This also keeps a client's saved settings from overwriting the profile as it connects.
		refuseMetadata(r, metadata.NoPermission, "Profiles belong to a network; connect to one first", m.Params[0], wire.Param(m, 2))
	default:
		verb.handle(n, r, m)
	}
}

// refuseMetadata sends a FAIL METADATA in the device's dialect.
func refuseMetadata(r *reply, code metadata.Code, text string, context ...string) {
	for i, word := range context {
		context[i] = wire.Word(word)
	}
	sendRefusal(r, &metadata.Error{Code: code, Context: context, Text: notices.OneLine(text)})
}

func sendRefusal(r *reply, refusal *metadata.Error) {
	m := r.device.caps.dialect().Fail(refusal)
	m.Source = network.ServerName
	r.send(m)
}

// refuseFor explains why a command about target failed.
func refuseFor(r *reply, target string, err error) {
	refusal, fromServer := errors.AsType[*metadata.Error](err)
	switch {
	case fromServer:
		sendRefusal(r, refusal)
	case errors.Is(err, metadata.ErrNoTarget), errors.Is(err, metadata.ErrGone):
		refuseMetadata(r, metadata.InvalidTarget, "Invalid target: "+err.Error(), target)
	case errors.Is(err, metadata.ErrUnsupported):
		refuseMetadata(r, metadata.NoPermission, "This network has no metadata", target, "*")
	default:
		refuseMetadata(r, metadata.Code(failureCode(err)), err.Error(), target)
	}
}

func sendUpdate(r *reply, target string, u metadata.Update) {
	m := u.Reply(r.device.nick, target)
	m.Source = network.ServerName
	r.send(m)
}

// targetOf returns the name that a METADATA command is about.
func targetOf(r *reply, m *ircmsg.Message) string {
	if m.Params[0] == "*" {
		return r.device.nick
	}
	return m.Params[0]
}

func listKeys(n network.Locked, r *reply, m *ircmsg.Message) { askProfile(n, r, m, nil) }

// getKeys answers from the cache for the keys that the subscription keeps fresh.
func getKeys(n network.Locked, r *reply, m *ircmsg.Message) {
	core := n.Core
	profiles, keys := core.Profiles(), m.Params[2:]
	var held metadata.Profile
	if subject := core.State().Subject(targetOf(r, m)); subject != nil {
		if person, ok := subject.(*ircstate.Person); !ok || !core.State().IsNonMember(person) {
			held = profiles.Of(subject)
		}
	}
	unwatched := func(key string) bool {
		return metadata.ValidKey(key) && !profiles.Subscribed(key) && preferenceKeys[key] == 0
	}
	missing := func(key string) bool { _, ok := held.Entry(key); return !ok && preferenceKeys[key] == 0 }
	switch {
	case profiles.Dialect() != metadata.None && slices.ContainsFunc(keys, unwatched):
		forwardMetadata(n, r, m)
	case slices.ContainsFunc(keys, missing):
		askProfile(n, r, m, keys)
	default:
		(&profileQuery{reply: r, keys: keys}).answer(n, targetOf(r, m), held, nil)
	}
}

func setKey(n network.Locked, r *reply, m *ircmsg.Message) {
	switch key := m.Params[2]; {
	case !metadata.ValidKey(key):
		refuseMetadata(r, metadata.InvalidKey, "Invalid key", key)
	case preferenceKeys[key] != 0:
		setPreference(n, r, targetOf(r, m), key, wire.Param(m, 3))
	case !utf8.ValidString(wire.Param(m, 3)):
		refuseMetadata(r, metadata.InvalidValue, "A value must be UTF-8", key)
	default:
		forwardMetadata(n, r, m)
	}
}

// forwardMetadata has the upstream answer, and puts its replies in the device's dialect.
func forwardMetadata(n network.Locked, r *reply, m *ircmsg.Message) {
	target, verb := targetOf(r, m), m.Params[1]
	var replies []func()
	f := newForwarded(n, r, m)
	f.Background, f.Exclusive = verb == "GET" || verb == "LIST", true
	if verb == "GET" {
		f.Command.Params = slices.Concat(m.Params[:2], slices.DeleteFunc(slices.Clone(m.Params[2:]), func(key string) bool { return preferenceKeys[key] != 0 }))
	}
	f.take = func(n network.Locked, in *engine.Message) {
		if _, u, ok := n.Core.Profiles().Dialect().ParseUpdate(&in.Message); ok && in.Command != "METADATA" && len(replies) < metadata.MaxKeys {
			replies = append(replies, func() { sendUpdate(r, target, u) })
		} else if refusal := metadata.ParseError(&in.Message); refusal != nil && len(replies) < metadata.MaxKeys {
			replies = append(replies, func() { sendRefusal(r, refusal) })
		}
	}
	sendAll := func() {
		for _, send := range replies {
			send()
		}
	}
	f.done = func(n network.Locked, err error) {
		refusal, _ := errors.AsType[*metadata.Error](err)
		switch {
		case errors.Is(err, engine.ErrCancelled):
		case err != nil && len(replies) == 0:
			refuseFor(r, target, err)
		case verb == "SET", refusal != nil && (verb == "CLEAR" || refusal.Code == metadata.InvalidTarget):
			sendAll()
		default:
			replies = addPreferences(n, r, m, replies)
			r.batch(sendAll, "metadata", target)
		}
	}
	f.submit(n)
}

// addPreferences completes the upstream's answer to a GET, LIST or CLEAR with the keys that it does not hold.
func addPreferences(n network.Locked, r *reply, m *ircmsg.Message, replies []func()) []func() {
	target := targetOf(r, m)
	own := withPreferences(n, target, nil)
	switch m.Params[1] {
	case "LIST":
		for _, entry := range own {
			replies = append(replies, func() { sendUpdate(r, target, metadata.Update{Entry: entry}) })
		}
	case "CLEAR":
		for _, entry := range own {
			replies = append(replies, func() { setPreference(n, r, target, entry.Key, "") })
		}
	case "GET":
		for i, key := range m.Params[2:] {
			if entry, set := own.Entry(key); preferenceKeys[key] != 0 {
				entry.Key = key
				replies = slices.Insert(replies, min(i, len(replies)), func() { sendUpdate(r, target, metadata.Update{Entry: entry, Deleted: !set}) })
			}
		}
	}
	return replies
}
