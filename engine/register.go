package engine

import (
	"errors"
	"slices"
	"time"

	"example.com/sluice/internal/quirks"
	"example.com/sluice/wire"
)

const (
	registerTimeout = 90 * time.Second
	// motdTimeout is how long a server may be silent after 001 before we stop
	// waiting for the end of its MOTD.
	motdTimeout = 2 * time.Second
	// capsPatience is how long a password waits for a server that may not know CAP.
	capsPatience = 5 * time.Second
)

// Server is how a server described itself in 004.
type Server struct {
	Name    string
	Version string
	// Modes holds the remaining parameters, which list its user and channel modes.
	Modes []string
}

// Server returns what the server we are connected to has said of itself.
func (c *Core) Server() Server { return c.server }

func (c *Core) register() {
	c.write(wire.New("CAP", "LS", "302"))
	// The answer may tell us to use TLS, and then the password must not have gone without.
	if c.cfg.Password != "" && c.mayUpgrade() {
		c.link.introduceAt = c.now.Add(capsPatience)
		return
	}
	c.introduce()
}

func (c *Core) introduce() {
	c.link.introduceAt = time.Time{}
	if c.cfg.Password != "" {
		c.write(wire.New("PASS", c.cfg.Password))
	}
	c.write(wire.New("NICK", c.cfg.Nick))
	user := wire.New("USER", c.cfg.Username, "0", "*", c.cfg.Realname)
	user.ForceTrailing()
	c.write(user)
}

func (c *Core) onWelcome(in *incoming) {
	if c.phase != registering {
		return
	}
	c.phase, c.family = welcomed, quirks.Detect(in.Source, c.server.Version)
	if c.cfg.SASL != nil && !c.login.done {
		cause := errors.New("the server let us in without a login")
		if !c.offers("sasl") {
			cause = ErrNoSASL
		}
		c.loginFailed(cause)
	}
}

func (c *Core) onMyInfo(in *incoming) {
	if c.phase != ready {
		c.server = Server{Name: in.Params[1], Version: in.Params[2], Modes: slices.Clone(in.Params[3:])}
		c.family = quirks.Detect(c.server.Name, c.server.Version)
	}
}

func (c *Core) onISupport(in *incoming) {
	if c.phase == ready {
		c.wanted.refile(c.state.State)
		in.hidden = true
		c.emit(Features{})
	}
}

func (c *Core) onMOTDEnd(in *incoming) {
	if c.phase == welcomed {
		in.hidden = true
		c.becomeReady()
	}
}

func (c *Core) onRefused(in *incoming) {
	if c.phase == registering {
		c.fail(&ServerError{in.Text()})
	}
}

func (c *Core) becomeReady() {
	c.phase, c.link.since = ready, c.now
	c.wanted.refile(c.state.State)
	c.emit(Ready{Nick: c.state.Self().Name()})
	c.choosePace()
	// The subscription must precede the joins, which deliver the subscribed keys.
	c.startMetadata()
	c.startJoins()
	c.startIdentify()
	c.startRegaining()
	c.startMonitor()
}
