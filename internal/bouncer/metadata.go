package bouncer

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/engine"
	"example.com/sluice/ircstate"
	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// A metadataVerb is how we treat one subcommand of METADATA.
type metadataVerb struct {
	needsNetwork bool
	params       int
	handle       func(*device, *reply, *ircmsg.Message)
}

var metadataVerbs = map[string]metadataVerb{
	"SUB":   {false, 3, (*device).subscribe},
	"UNSUB": {false, 3, (*device).unsubscribe},
	"SUBS":  {false, 2, (*device).listSubscriptions},
	"SYNC":  {true, 2, (*device).syncProfiles},
	"LIST":  {true, 2, (*device).listKeys},
	"GET":   {true, 3, (*device).getKeys},
	"SET":   {true, 3, (*device).setKey},
	"CLEAR": {true, 2, (*device).forwardMetadata},
}

// dialect returns the dialect that d speaks, whatever the upstream does.
func (d *device) dialect() metadata.Dialect {
	switch {
	case d.caps.has(capMetadata3):
		return metadata.Draft3
	case d.caps.has(capMetadata2):
		return metadata.Draft2
	default:
		return metadata.None
	}
}

func (d *device) handleMetadata(r *reply, m *ircmsg.Message) {
	m.Params[1] = strings.ToUpper(m.Params[1])
	verb, ok := metadataVerbs[m.Params[1]]
	switch {
	case !ok:
		refuse(r, metadata.InvalidSubcommand, "Unknown subcommand", m.Params[1])
	case len(m.Params) < verb.params:
		r.numeric(irc.ERR_NEEDMOREPARAMS, m.Command, "Not enough parameters")
	case verb.needsNetwork && d.network == nil:
		// This also keeps a client's saved settings from overwriting the profile as it connects.
		refuse(r, metadata.NoPermission, "Profiles belong to a network; connect to one first", m.Params[0], wire.Param(m, 2))
	default:
		verb.handle(d, r, m)
	}
}

func refuse(r *reply, code metadata.Code, text string, context ...string) {
	for i, word := range context {
		context[i] = wire.Word(word)
	}
	sendRefusal(r, &metadata.Error{Code: code, Context: context, Text: oneLine(text)})
}

func sendRefusal(r *reply, refusal *metadata.Error) {
	m := r.device.dialect().Fail(refusal)
	m.Source = serverName
	r.send(m)
}

// refuseFor explains why a command about target failed.
func refuseFor(r *reply, target string, err error) {
	refusal, fromServer := errors.AsType[*metadata.Error](err)
	switch {
	case fromServer:
		sendRefusal(r, refusal)
	case errors.Is(err, metadata.ErrNoTarget), errors.Is(err, metadata.ErrGone):
		refuse(r, metadata.InvalidTarget, "Invalid target: "+err.Error(), target)
	case errors.Is(err, metadata.ErrUnsupported):
		refuse(r, metadata.NoPermission, "This network has no metadata", target, "*")
	default:
		refuse(r, metadata.Code(failureCode(err)), err.Error(), target)
	}
}

func sendUpdate(r *reply, target string, u metadata.Update) {
	m := u.Reply(r.device.nick, target)
	m.Source = serverName
	r.send(m)
}

// targetOf returns the name that a METADATA command is about.
func (d *device) targetOf(m *ircmsg.Message) string {
	if m.Params[0] == "*" {
		return d.nick
	}
	return m.Params[0]
}

func (d *device) listKeys(r *reply, m *ircmsg.Message) { d.askProfile(r, m, nil) }

// getKeys answers from the cache for the keys that the subscription keeps fresh.
func (d *device) getKeys(r *reply, m *ircmsg.Message) {
	core := d.network.core
	profiles, keys := core.Profiles(), m.Params[2:]
	var held metadata.Profile
	if subject := core.State().Subject(d.targetOf(m)); subject != nil {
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
		d.forwardMetadata(r, m)
	case slices.ContainsFunc(keys, missing):
		d.askProfile(r, m, keys)
	default:
		(&profileQuery{reply: r, keys: keys}).answer(d.targetOf(m), held, nil)
	}
}

func (d *device) setKey(r *reply, m *ircmsg.Message) {
	switch key := m.Params[2]; {
	case !metadata.ValidKey(key):
		refuse(r, metadata.InvalidKey, "Invalid key", key)
	case preferenceKeys[key] != 0:
		d.setPreference(r, d.targetOf(m), key, wire.Param(m, 3))
	case !utf8.ValidString(wire.Param(m, 3)):
		refuse(r, metadata.InvalidValue, "A value must be UTF-8", key)
	default:
		d.forwardMetadata(r, m)
	}
}

// forwardMetadata has the upstream answer, and puts its replies in d's dialect.
func (d *device) forwardMetadata(r *reply, m *ircmsg.Message) {
	profiles, target, verb := d.network.core.Profiles(), d.targetOf(m), m.Params[1]
	var replies []func()
	p := &pending{reply: r, command: *m, background: verb == "GET" || verb == "LIST"}
	if verb == "GET" {
		p.command.Params = slices.Concat(m.Params[:2], slices.DeleteFunc(slices.Clone(m.Params[2:]), func(key string) bool { return preferenceKeys[key] != 0 }))
	}
	p.take = func(in *engine.Message) {
		if _, u, ok := profiles.Dialect().ParseUpdate(&in.Message); ok && in.Command != "METADATA" && len(replies) < metadata.MaxKeys {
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
	p.done = func(err error) {
		refusal, _ := errors.AsType[*metadata.Error](err)
		switch {
		case errors.Is(err, engine.ErrCancelled):
		case err != nil && len(replies) == 0:
			refuseFor(r, target, err)
		case verb == "SET", refusal != nil && (verb == "CLEAR" || refusal.Code == metadata.InvalidTarget):
			sendAll()
		default:
			replies = d.addPreferences(r, m, replies)
			r.batch(sendAll, "metadata", target)
		}
	}
	d.submit(p)
}

// addPreferences completes the upstream's answer to a GET, LIST or CLEAR with the keys that it does not hold.
func (d *device) addPreferences(r *reply, m *ircmsg.Message, replies []func()) []func() {
	target := d.targetOf(m)
	own := d.network.withPreferences(target, nil)
	switch m.Params[1] {
	case "LIST":
		for _, entry := range own {
			replies = append(replies, func() { sendUpdate(r, target, metadata.Update{Entry: entry}) })
		}
	case "CLEAR":
		for _, entry := range own {
			replies = append(replies, func() { d.setPreference(r, target, entry.Key, "") })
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
