package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/sluice/metadata"
	"example.com/sluice/wire"
)

// Config describes who we are on a network and how we behave there. Only Nick
// is required.
type Config struct {
	// Nick is the nick that we want. If it is taken we use another until it is free.
	Nick string
	// Username and Realname default to the nick.
	Username string
	Realname string
	// Password is the server password, sent with PASS.
	Password string
	// SASL is our login, if we have one.
	SASL *SASL
	// Identify is a login by message, for a network without SASL. It is never
	// tried unless it is set here.
	Identify *Identify
	// ClientCertificate says that we present one. Where services log us in by
	// it just after the welcome, as on OFTC, joins wait for that.
	ClientCertificate bool

	// UserModes are set on every connection, such as "+x-w". See [UserModesChosen].
	UserModes string
	// OnConnect lists the commands that are sent on every connection, after the
	// login and before the joins. See [ParseOnConnect].
	OnConnect []string

	// Channels are joined on every connection, along with those joined since.
	Channels []Channel

	// Caps lists further capabilities to request where they are offered, whose
	// messages and commands are then the caller's business.
	Caps []string

	// Monitor lists nicks whose coming and going is reported by [Presence].
	Monitor []string

	// Charset names the legacy encoding of the network's text, such as
	// "windows-1252". Empty means that text is passed on as it is. Nicks and
	// channel names are never converted.
	Charset string
	// NoMultiline declines draft/multiline.
	NoMultiline bool

	// STS is what [PolicyChanged] last reported on an earlier run.
	STS Policy
	// Policies is the same for a network with several servers, which have a policy each. See [Core.Policies].
	Policies []Policy
	// NoSTS ignores the server's strict transport security.
	NoSTS bool

	// Throttle overrides the guess at how fast the server lets us send.
	Throttle Throttle

	// Subscribe lists the metadata keys that the server is to keep us up to
	// date on. Nil means display-name and avatar; an empty list means none.
	Subscribe []string
	// Profiles holds what [ProfileSaved] reported on earlier runs, oldest first.
	Profiles []metadata.Saved

	// Rand is the source of jitter. Nil means a random one.
	Rand *rand.Rand
}

// A Mechanism is a way to log in.
type Mechanism string

// The SASL mechanisms.
const (
	// Plain sends the name and password as they are.
	Plain Mechanism = "PLAIN"
	// External logs in by the client certificate of [Endpoint.TLS].
	External Mechanism = "EXTERNAL"
	// ScramSHA256 keeps the password from the server, and makes the server prove that it knows it.
	ScramSHA256 Mechanism = "SCRAM-SHA-256"
	// ScramSHA512 is the same with SHA-512, which is the one that Libera.Chat offers.
	ScramSHA512 Mechanism = "SCRAM-SHA-512"
)

// SASL is a login to the network's accounts.
type SASL struct {
	// Mechanism defaults to [Plain]. There is no falling back to another.
	Mechanism Mechanism
	Username  string
	Password  string
	// Optional lets a connection go on unidentified when the login fails.
	Optional bool
}

// A Service is one that takes a login by message.
type Service string

// The services.
const (
	NickServ Service = "nickserv"
	Q        Service = "q" // QuakeNet's
	X        Service = "x" // Undernet's
)

// Identify is a login by message to a service.
type Identify struct {
	Service Service
	// Account defaults to [Config.Nick].
	Account  string
	Password string
}

func (id *Identify) validate() error {
	switch {
	case id == nil:
		return nil
	case !slices.Contains([]Service{NickServ, Q, X}, id.Service):
		return fmt.Errorf("%q is not a service to identify to: use nickserv, q or x", id.Service)
	case id.Account != "" && !wire.IsWord(id.Account):
		return fmt.Errorf("%q cannot be an account: use one word", id.Account)
	case id.Password == "" || strings.ContainsAny(id.Password, "\r\n\x00") || len(id.Account)+len(id.Password) > maxIdentify:
		return fmt.Errorf("the password to identify with must be one line, and fit in %d bytes together with the account", maxIdentify)
	}
	return nil
}

// maxIdentify keeps a login short enough that it is never split in two messages.
const maxIdentify = 256

// A Channel is a channel that we want to be in.
type Channel = wire.Channel

// Validate reports the first setting that could not be sent to a server.
func (cfg Config) Validate() error {
	if err := validateNicks(append([]string{cfg.Nick}, cfg.Monitor...)); err != nil {
		return err
	}
	if _, err := findCharset(cfg.Charset); err != nil {
		return err
	}
	if name := cfg.Username; name != "" && (!wire.IsWord(name) || strings.Contains(name, "@")) {
		return fmt.Errorf("%q cannot be a user name: use one word without @", name)
	}
	texts := cfg.Realname + cfg.Password
	if cfg.SASL != nil {
		texts += cfg.SASL.Username + cfg.SASL.Password
		if !slices.Contains([]Mechanism{"", Plain, External, ScramSHA256, ScramSHA512}, cfg.SASL.Mechanism) {
			return fmt.Errorf("%q is not a SASL mechanism: use plain, external, scram-sha-256 or scram-sha-512", cfg.SASL.Mechanism)
		}
	}
	if strings.ContainsAny(texts, "\r\n\x00") {
		return errors.New("a real name, login or password cannot contain a line break or NUL")
	}
	if len(cfg.Nick)+len(cfg.Username)+len(cfg.Realname) > maxSetting || len(cfg.Password) > maxSetting {
		return fmt.Errorf("the nick, user name and real name together, and the server password, must each fit in %d bytes", maxSetting)
	}
	for _, channel := range cfg.Channels {
		if err := validateChannel(channel); err != nil {
			return err
		}
	}
	for _, key := range cfg.Subscribe {
		if !metadata.ValidKey(key) {
			return fmt.Errorf("%q cannot be a metadata key: use a-z, 0-9 and _./-", key)
		}
	}
	return cmp.Or(cfg.Identify.validate(), validateOnConnect(cfg.OnConnect), validateUserModes(cfg.UserModes))
}

func validateNicks(nicks []string) error {
	for _, nick := range nicks {
		if wire.Word(nick) != nick || strings.ContainsAny(nick, ",*?!@") || strings.ContainsAny(nick[:1], "#&$") {
			return fmt.Errorf("%q cannot be a nick: use letters, digits and []\\`_^{|}-", nick)
		}
	}
	return nil
}

// maxSetting leaves room in a line for the command around a setting.
const maxSetting = 400

func validateChannel(c Channel) error {
	if !wire.IsWord(c.Name) || strings.Contains(c.Name, ",") || !strings.ContainsAny(c.Name[:1], "#&+!~") {
		return fmt.Errorf("%q cannot be a channel: write it as #name", c.Name)
	}
	if c.Key != "" && (!wire.IsWord(c.Key) || strings.Contains(c.Key, ",")) || len(c.Name)+len(c.Key) > maxSetting {
		return fmt.Errorf("the key of %q must be one short word without a comma", c.Name)
	}
	return nil
}

func (cfg Config) withDefaults() Config {
	cfg.Username = cmp.Or(cfg.Username, cfg.Nick)
	cfg.Realname = cmp.Or(cfg.Realname, cfg.Nick)
	if cfg.Subscribe == nil {
		cfg.Subscribe = []string{metadata.DisplayName, metadata.Avatar}
	}
	if cfg.Rand == nil {
		cfg.Rand = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	}
	return cfg
}
