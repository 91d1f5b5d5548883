package engine

import (
	"slices"
	"strings"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// maxCapabilities bounds what a server may offer. Further offers are ignored.
const maxCapabilities = 512

// plainCapabilities are requested wherever they are offered.
var plainCapabilities = []string{
	"account-notify", "account-tag", "away-notify", "batch", "cap-notify", "chghost",
	"echo-message", "extended-join", "extended-monitor", "invite-notify", "labeled-response",
	"message-tags", "multi-prefix", "server-time", "setname", "standard-replies", "userhost-in-names",
}

func (reg *registration) onCap(in *incoming) {
	in.hidden = true
	names := strings.Fields(in.Text())
	switch strings.ToUpper(in.Params[1]) {
	case "LS":
		reg.offer(names)
		if more := len(in.Params) > 3 && in.Params[2] == "*"; !more && !reg.capsListed {
			reg.capsListed = true
			reg.sts.follow()
			if reg.err != nil {
				return
			}
			if !reg.identityAt.IsZero() {
				reg.sendIdentity()
			}
			reg.requestCaps(reg.desiredCaps())
		}
	case "NEW":
		reg.offer(names)
		reg.sts.follow()
		if reg.capsListed {
			reg.requestCaps(reg.desiredCaps())
		}
	case "ACK":
		reg.capRequests = max(reg.capRequests-1, 0)
		for _, name := range names {
			if name, off := strings.CutPrefix(name, "-"); off {
				delete(reg.caps.enabled, name)
			} else if reg.offers(name) {
				reg.caps.enabled[name] = true
			}
		}
	case "NAK":
		reg.capRequests = max(reg.capRequests-1, 0)
		reg.capsRefused(names)
	case "DEL":
		for _, name := range names {
			delete(reg.caps.offered, name)
			delete(reg.caps.enabled, name)
		}
		if reg.capsListed && reg.capRequests == 0 {
			reg.requestCaps(reg.desiredCaps()) // an older metadata dialect may remain
		}
	}
	reg.state.MultiPrefix, reg.state.AccountTag = reg.HasCap("multi-prefix"), reg.HasCap("account-tag")
	reg.listener.capsChanged()
	reg.negotiate()
}

func (reg *registration) offer(entries []string) {
	for _, entry := range entries {
		if name, value, _ := strings.Cut(entry, "="); len(reg.caps.offered) < maxCapabilities {
			reg.caps.offered[name] = value
		}
	}
}

// capsRefused takes a NAK. It covers the whole request, so one bad name must not
// cost us the rest.
func (reg *registration) capsRefused(names []string) {
	names = slices.DeleteFunc(names, func(name string) bool { return !reg.offers(name) || reg.HasCap(name) })
	if len(names) != 1 {
		for _, name := range names {
			reg.requestCaps([]string{name})
		}
		return
	}
	wasBest := metadata.Best(reg.offers) == metadata.Dialect(names[0])
	delete(reg.caps.offered, names[0])
	if next := metadata.Best(reg.offers); wasBest && next != metadata.None {
		reg.requestCaps([]string{string(next)})
	}
}

// desiredCaps returns what is offered, wanted and not yet enabled.
func (reg *registration) desiredCaps() []string {
	names := slices.Concat(plainCapabilities, reg.cfg.Caps)
	if metadata.Best(reg.HasCap) == metadata.None {
		names = append(names, string(metadata.Best(reg.offers)))
	}
	if !reg.cfg.NoMultiline && reg.offers("batch") {
		names = append(names, multilineCap)
	}
	if reg.cfg.SASL != nil {
		names = append(names, "sasl")
	}
	return slices.DeleteFunc(names, func(name string) bool { return !reg.offers(name) || reg.HasCap(name) })
}

func (reg *registration) requestCaps(names []string) {
	// The ACK repeats the list behind a source and our nick, and must fit too.
	for group := range wire.Pack(slices.Values(names), wire.MaxBody-128, 0) {
		reg.capRequests++
		request := wire.New("CAP", "REQ", strings.Join(group, " "))
		request.ForceTrailing()
		reg.writer.write(request)
	}
}

// negotiate takes the next step once every request is answered: the login, and
// then the end of registration.
func (reg *registration) negotiate() {
	if !reg.capsListed || reg.capRequests > 0 {
		return
	}
	reg.sasl.start()
	if reg.phase == registering && !reg.capsEnded && !reg.sasl.running() && reg.err == nil {
		reg.capsEnded = true
		reg.writer.write(wire.New("CAP", "END"))
	}
}
