package rig

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"gopkg.in/irc.v4"
)

// A Login says how a client registers. Only Nick is required.
type Login struct {
	Nick string
	User string   // for USER; Nick if empty
	Pass string   // for PASS
	Caps []string // each must be granted

	// SASL PLAIN is used if Account is set, and must succeed.
	Account, Password string
}

var endOfWelcome = Is(irc.RPL_ENDOFMOTD).Or(Is(irc.ERR_NOMOTD))

// Register logs in and waits for the end of the welcome.
func (c *Client) Register(login Login) {
	c.tb.Helper()
	c.Introduce(login)
	c.Expect(endOfWelcome)
}

// Introduce does the client's part of registration and leaves the verdict
// for the test to read.
func (c *Client) Introduce(login Login) {
	c.tb.Helper()
	caps := slices.Clone(login.Caps)
	if login.Account != "" {
		caps = append(caps, "sasl")
	}
	if len(caps) > 0 {
		c.request(caps)
	}
	if login.Pass != "" {
		c.Send("PASS :%s", login.Pass)
	}
	c.Send("NICK %s", login.Nick)
	c.Send("USER %s 0 * :%s", cmp.Or(login.User, login.Nick), login.Nick)
	if login.Account != "" {
		c.authenticate(login.Account, login.Password)
	}
	if len(caps) > 0 {
		c.Send("CAP END")
	}
}

func (c *Client) request(caps []string) {
	c.tb.Helper()
	c.Send("CAP LS 302")
	c.Send("CAP REQ :%s", strings.Join(caps, " "))
	c.insist(Is("CAP", Any, "ACK"), Is("CAP", Any, "NAK"))
}

func (c *Client) authenticate(account, password string) {
	c.tb.Helper()
	c.Send("AUTHENTICATE PLAIN")
	c.Expect(Is("AUTHENTICATE", "+"))
	c.Send("AUTHENTICATE %s", base64.StdEncoding.EncodeToString([]byte("\x00"+account+"\x00"+password)))
	c.insist(Is(irc.RPL_SASLSUCCESS), Is(irc.ERR_SASLFAIL))
}

// insist is Expect, but fails without delay when the answer is a refusal.
func (c *Client) insist(want, refusal Match) {
	c.tb.Helper()
	if got := c.Expect(want.Or(refusal)); !want.accepts(got.Message) {
		c.tb.Fatalf("%s: got %q, want %v", c.name, got, want)
	}
}
