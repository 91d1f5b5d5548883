package zncconf

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/sluice/engine"
	"example.com/sluice/storage"
	"example.com/sluice/wire"
)

// An identity is who a user is on a network.
type identity struct{ nick, altNick, username, realname, bind string }

func identityOf(b *block, from identity) identity {
	return identity{
		cmp.Or(b.word("Nick"), from.nick), cmp.Or(b.word("AltNick"), from.altNick), cmp.Or(b.word("Ident"), from.username),
		cmp.Or(b.word("RealName"), from.realname), cmp.Or(b.word("BindHost"), b.word("VHost"), from.bind),
	}
}

// maxRealname leaves room for a nick and a user name in what Sluice accepts.
const maxRealname = 250

var (
	notInNick     = regexp.MustCompile(`^[#&$:]+|[,*?!@\x00-\x20]`)
	notInUsername = regexp.MustCompile(`^:+|[@\x00-\x20]`)
)

// usable changes the parts of id that ZNC takes and Sluice refuses, so that they do not cost the whole network.
func (c *converter) usable(where string, id identity) identity {
	const maxName = 64
	mend := func(key, flag string, value *string, mended string, size int) {
		if len(mended) > size {
			mended = strings.ToValidUTF8(mended[:size], "")
		}
		if mended != *value {
			c.leave(where, fmt.Sprintf("its %s cannot be sent to a server as it is, so it is now %q; change it with %s", key, mended, flag))
			*value = mended
		}
	}
	// A server that accepts a name with a space takes its first word.
	nick, _ := cutWord(id.nick)
	username, _ := cutWord(id.username)
	mend("Nick", "--nick", &id.nick, notInNick.ReplaceAllString(nick, "_"), maxName)
	mend("Ident", "--username", &id.username, notInUsername.ReplaceAllString(username, "_"), maxName)
	mend("RealName", "--realname", &id.realname, id.realname, maxRealname)
	return id
}

// An owner is what a network inherits from its user.
type owner struct {
	name        string
	scope       scope
	identity    identity
	certificate string
	perform     []string
}

// network returns a Network without a URL if b has no server to carry over.
func (c *converter) network(user owner, b *block) (Network, error) {
	s := networkScope(user.scope, user.name, b)
	servers, err := serversOf(b)
	if err != nil {
		return Network{}, err
	}
	if len(servers) == 0 {
		c.leave(s.where, "it has no TCP server and was skipped; add it with --url")
		return Network{}, nil
	}
	id := identityOf(b, user.identity)
	// A network's nick may be given in terms of its user's.
	id.nick = strings.ReplaceAll(clip(id.nick), "%defnick%", clip(user.identity.nick))
	expand := variables(user.name, b.name, id, user.identity, id.nick)
	for _, field := range []*string{&id.nick, &id.altNick, &id.username, &id.realname} {
		*field = expand.Replace(clip(*field))
	}
	id = c.usable(s.where, id)
	n := storage.Network{
		Name: b.name, URL: servers[0].url, Nick: id.nick, Username: id.username, Realname: id.realname, Bind: id.bind,
		Disabled: !b.flag("IRCConnectEnabled", true), Charset: c.charset(s.where, b.word("Encoding")),
		TLSIdentity: cmp.Or(c.certificate(s), user.certificate),
	}
	c.trust(s.where, b, &n)
	c.setServers(s.where, servers, &n)
	lines, err := c.performed(s)
	if err := cmp.Or(err, c.saslLogin(s, &n), c.identifyLogin(s, &n)); err != nil {
		return Network{}, fmt.Errorf("line %d: %w", b.line, err)
	}
	expand = variables(user.name, b.name, id, user.identity, engine.NickPlaceholder)
	c.perform(s.where, "the user's perform module", user.perform, expand, &n)
	c.perform(s.where, "the perform module", lines, expand, &n)
	channels := c.channels(s.where, b)
	c.leaveRest(s.where, b, s.modules)
	return Network{n, channels}, nil
}

// setServers gives n its servers. Each keeps its own password, unless they all have the same.
func (c *converter) setServers(where string, servers []server, n *storage.Network) {
	var urls, plain, excess []string
	passwords, shared := map[string]string{}, true
	for _, s := range servers {
		switch {
		case slices.Contains(urls, s.url):
		case n.TLSPin != "" && !strings.HasPrefix(s.url, "ircs://"):
			plain = append(plain, s.url)
		case len(urls) == engine.MaxServers:
			excess = append(excess, s.url)
		default:
			urls, shared = append(urls, s.url), shared && s.password == servers[0].password
			if s.password != "" {
				passwords[s.url] = s.password
			}
		}
	}
	c.leaveList(where, "servers without TLS", plain, "a pinned certificate needs it")
	c.leaveList(where, "servers", excess, fmt.Sprintf("a network may have %d", engine.MaxServers))
	n.SetURLs(urls)
	if shared {
		n.ServerPassword = servers[0].password
	} else {
		n.ServerPasswords = passwords
	}
}

type server struct {
	url, password string
}

// serversOf reads lines of the form "host [[+]port [password]]", where + means TLS.
func serversOf(b *block) (servers []server, err error) {
	for _, s := range b.all("Server") {
		host, rest := cutWord(s.value)
		if strings.HasPrefix(host, "unix:") {
			b.settings = append(b.settings, setting{s.line, "Server on a Unix socket", host})
			continue
		}
		port, password := cutWord(rest)
		scheme := "irc://"
		port, secure := strings.CutPrefix(port, "+")
		if secure {
			scheme = "ircs://"
		}
		number, err := strconv.ParseUint(cmp.Or(port, wire.DefaultPort("irc")), 10, 16)
		if err != nil || number == 0 {
			return nil, fmt.Errorf("line %d: the server's port is not a number from 1 to 65535", s.line)
		}
		host = strings.TrimSuffix(strings.TrimPrefix(host, "["), "]")
		_, err = netip.ParseAddr(host)
		if host == "" || strings.ContainsAny(host, "/@?#[]") || err != nil && strings.Contains(host, ":") {
			return nil, fmt.Errorf("line %d: expected Server = host [+]port [password]", s.line)
		}
		address := net.JoinHostPort(strings.ReplaceAll(host, "%", "%25"), strconv.FormatUint(number, 10))
		servers = append(servers, server{scheme + address, password})
	}
	return servers, nil
}

// charset drops the ^ or * by which ZNC says to try UTF-8 first.
func (c *converter) charset(where, value string) string {
	name := strings.TrimLeft(value, "^*")
	if name == "" {
		return ""
	}
	encoding, err := htmlindex.Get(name)
	if err == nil {
		name, _ = htmlindex.Name(encoding)
	}
	switch {
	case err != nil || name == "replacement" || strings.HasPrefix(name, "utf-16"):
		c.leave(where, "the encoding "+value+" is not supported; choose one with --charset")
		return ""
	case name == "utf-8":
		return ""
	case value[0] == '^':
		// ZNC sends UTF-8 here, and a Charset would change what others receive.
		c.leave(where, "it sent UTF-8 and read "+name+" as a fallback; to use only the latter, set --charset")
		return ""
	}
	return name
}

// trust carries the fingerprints over as pins: both programs hash the certificate
// with SHA-256. A pin excludes every other certificate, so several are
// carried only if ZNC accepted no others; they may be left from years ago.
func (c *converter) trust(where string, b *block, n *storage.Network) {
	prints := b.all("TrustedServerFingerprint")
	anyCert, authorities := b.flag("TrustAllCerts", false), b.flag("TrustPKI", true)
	if !strings.HasPrefix(n.URL, "ircs://") {
		return
	}
	var pins []string
	for _, s := range prints {
		pins = append(pins, strings.ToLower(strings.NewReplacer(":", "", " ", "", "\t", "").Replace(s.value)))
	}
	usable := len(pins) > 0 && !slices.ContainsFunc(pins, func(pin string) bool { return !isHex(pin, 32) })
	switch {
	case anyCert:
		c.leave(where, "it accepted any certificate; if the server's is refused, give --tls-pin or --tls-ca")
	case usable && (len(pins) == 1 || !authorities):
		n.TLSPin = strings.Join(pins, ",")
		if authorities {
			c.leave(where, "only the trusted fingerprint is accepted now; clear --tls-pin if an authority signs the server's certificate")
		}
	case len(prints) > 0:
		c.leave(where, "the trusted fingerprints are not a single SHA-256; give the server's with --tls-pin")
	case !authorities:
		c.leave(where, "it distrusted the system's authorities; give --tls-pin or --tls-ca")
	}
}

func (c *converter) channels(where string, network *block) (channels []Channel) {
	var blocks []*block
	for _, s := range network.all("Chan") {
		if name, key := cutWord(s.value); name != "" {
			blocks = append(blocks, &block{name: name, settings: []setting{{s.line, "Key", key}}})
		}
	}
	var disabled, invalid []string
	for _, b := range append(blocks, network.inner("chan")...) {
		name, _ := cutWord(b.name)
		if !strings.ContainsAny(name[:1], "#&+!~") {
			name = "#" + name
		}
		if b.flag("Disabled", false) {
			disabled = append(disabled, name)
			continue
		}
		channel := Channel{name, b.word("Key"), b.flag("Detached", false)}
		if (engine.Config{Nick: "me", Channels: []engine.Channel{{Name: name, Key: channel.Key}}}).Validate() != nil {
			invalid = append(invalid, name)
			continue
		}
		channels = append(channels, channel)
		// The network reports what its channels leave, so that each key is named once.
		network.settings = append(network.settings, b.settings...)
	}
	c.leaveList(where, "disabled channels", disabled, "join them if you want them")
	c.leaveList(where, "channels", invalid, "a name or a key cannot be sent as it is")
	return channels
}
