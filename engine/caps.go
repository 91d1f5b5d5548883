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

type capabilities struct {
	offered map[string]string
	enabled map[string]bool
	listed  bool // the last line of CAP LS has come
	pending int  // requests that are not yet answered
	ended   bool // CAP END has gone
}

// HasCap reports whether a capability is enabled.
func (c *Core) HasCap(name string) bool { return c.caps.enabled[name] }

func (c *Core) offers(name string) bool {
	_, ok := c.caps.offered[name]
	return ok
}

// capOption returns one key=value of a capability's comma-separated value.
func (c *Core) capOption(name, key string) string {
	for option := range strings.SplitSeq(c.caps.offered[name], ",") {
		if k, value, _ := strings.Cut(option, "="); k == key {
			return value
		}
	}
	return ""
}

func (c *Core) onCap(in *incoming) {
	in.hidden = true
	names := strings.Fields(in.Text())
	switch strings.ToUpper(in.Params[1]) {
	case "LS":
		c.offer(names)
		if more := len(in.Params) > 3 && in.Params[2] == "*"; !more && !c.caps.listed {
			c.caps.listed = true
			c.followSTS()
			if c.err != nil {
				return
			}
			if !c.link.introduceAt.IsZero() {
				c.introduce()
			}
			c.requestCaps(c.desiredCaps())
		}
	case "NEW":
		c.offer(names)
		c.followSTS()
		if c.caps.listed {
			c.requestCaps(c.desiredCaps())
		}
	case "ACK":
		c.caps.pending = max(c.caps.pending-1, 0)
		for _, name := range names {
			if name, off := strings.CutPrefix(name, "-"); off {
				delete(c.caps.enabled, name)
			} else if c.offers(name) || c.cfg.Recorded && len(c.caps.enabled) < maxCapabilities {
				c.caps.enabled[name] = true
			}
		}
	case "NAK":
		c.caps.pending = max(c.caps.pending-1, 0)
		c.capsRefused(names)
	case "DEL":
		for _, name := range names {
			delete(c.caps.offered, name)
			delete(c.caps.enabled, name)
		}
		if c.caps.listed && c.caps.pending == 0 {
			c.requestCaps(c.desiredCaps()) // an older metadata dialect may remain
		}
	}
	c.noteCapabilities()
	c.negotiate()
}

func (c *Core) offer(entries []string) {
	for _, entry := range entries {
		if name, value, _ := strings.Cut(entry, "="); len(c.caps.offered) < maxCapabilities {
			c.caps.offered[name] = value
		}
	}
}

// capsRefused takes a NAK. It covers the whole request, so one bad name must not
// cost us the rest.
func (c *Core) capsRefused(names []string) {
	names = slices.DeleteFunc(names, func(name string) bool { return !c.offers(name) || c.HasCap(name) })
	if len(names) != 1 {
		for _, name := range names {
			c.requestCaps([]string{name})
		}
		return
	}
	wasBest := metadata.Best(c.offers) == metadata.Dialect(names[0])
	delete(c.caps.offered, names[0])
	if next := metadata.Best(c.offers); wasBest && next != metadata.None {
		c.requestCaps([]string{string(next)})
	}
}

// desiredCaps returns what is offered, wanted and not yet enabled.
func (c *Core) desiredCaps() []string {
	names := slices.Concat(plainCapabilities, c.cfg.Caps)
	if metadata.Best(c.HasCap) == metadata.None {
		names = append(names, string(metadata.Best(c.offers)))
	}
	if !c.cfg.NoMultiline && c.offers("batch") {
		names = append(names, multilineCap)
	}
	if c.cfg.SASL != nil {
		names = append(names, "sasl")
	}
	return slices.DeleteFunc(names, func(name string) bool { return !c.offers(name) || c.HasCap(name) })
}

func (c *Core) requestCaps(names []string) {
	// The ACK repeats the list behind a source and our nick, and must fit too.
	for group := range wire.Pack(slices.Values(names), wire.MaxBody-128, 0) {
		c.caps.pending++
		request := wire.New("CAP", "REQ", strings.Join(group, " "))
		request.ForceTrailing()
		c.write(request)
	}
}

// noteCapabilities passes a change of capabilities on to what depends on them.
func (c *Core) noteCapabilities() {
	c.state.MultiPrefix = c.HasCap("multi-prefix")
	c.state.AccountTag = c.HasCap("account-tag")
	if c.phase == ready {
		c.startMetadata()
		c.emit(Features{})
	}
}

// negotiate takes the next step once every request is answered: the login, and
// then the end of registration.
func (c *Core) negotiate() {
	if !c.caps.listed || c.caps.pending > 0 {
		return
	}
	c.startLogin()
	if c.phase == registering && !c.caps.ended && !c.login.running() && c.err == nil {
		c.caps.ended = true
		c.write(wire.New("CAP", "END"))
	}
}

// labelled reports whether replies will carry the labels of our commands.
func (c *Core) labelled() bool { return c.HasCap("labeled-response") && c.HasCap("batch") }
