package zncconf

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/sluice/storage"
)

// An identity is what a network inherits from its user.
type identity struct{ nick, username, realname string }

func identityOf(b *block, from identity) identity {
	return identity{
		cmp.Or(b.word("Nick"), from.nick), cmp.Or(b.word("Ident"), from.username), cmp.Or(b.word("RealName"), from.realname),
	}
}

// network returns a Network without a URL if b has no server to carry over.
func (c *converter) network(user string, b *block, inherited identity) (Network, error) {
	where := "Network " + user + "/" + b.name
	servers, err := serversOf(b)
	if err != nil {
		return Network{}, err
	}
	if len(servers) == 0 {
		c.leave(where, "it has no TCP server and was skipped; add it with --url")
		return Network{}, nil
	}
	var others []string
	for _, s := range servers[1:] {
		others = append(others, s.url)
	}
	c.leaveList(where, "further servers", others, "to use one, change --url")

	id := identityOf(b, inherited)
	expand := strings.NewReplacer("%user%", user, "%network%", b.name, "%nick%", id.nick, "%defnick%", inherited.nick, "%ident%", id.username)
	n := storage.Network{
		Name: b.name, URL: servers[0].url, ServerPassword: servers[0].password,
		Nick: id.nick, Username: id.username, Realname: id.realname,
		Disabled: !b.flag("IRCConnectEnabled", true), Charset: c.charset(where, b.word("Encoding")),
	}
	for _, field := range []*string{&n.Nick, &n.Username, &n.Realname} {
		// Short names only, so that expansion cannot multiply the size of the file.
		if max(len(user), len(b.name), len(id.nick), len(id.username), len(inherited.nick), len(*field)) <= 128 {
			*field = expand.Replace(*field)
		}
	}
	c.trust(where, b, &n)
	modules := modulesOf(b)
	if err := c.login(where, user, modules, &n); err != nil {
		return Network{}, fmt.Errorf("line %d: %w", b.line, err)
	}
	channels := c.channels(where, b)
	c.leaveRest(where, b, modules)
	return Network{n, channels}, nil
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
		number, err := strconv.ParseUint(cmp.Or(port, "6667"), 10, 16)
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

// trust carries a fingerprint only when it is the sole one: both programs hash
// the certificate with SHA-256, but a pin excludes every other certificate.
func (c *converter) trust(where string, b *block, n *storage.Network) {
	prints := b.all("TrustedServerFingerprint")
	anyCert, authorities := b.flag("TrustAllCerts", false), b.flag("TrustPKI", true)
	if !strings.HasPrefix(n.URL, "ircs://") {
		return
	}
	var pin string
	if len(prints) == 1 {
		pin = strings.ToLower(strings.NewReplacer(":", "", " ", "").Replace(prints[0].value))
	}
	switch {
	case anyCert:
		c.leave(where, "it accepted any certificate; if the server's is refused, give --tls-pin or --tls-ca")
	case isHex(pin, 32):
		n.TLSPin = pin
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
	var disabled []string
	for _, b := range append(blocks, network.inner("chan")...) {
		name, _ := cutWord(b.name)
		if !strings.ContainsAny(name[:1], "#&+!~") {
			name = "#" + name
		}
		if b.flag("Disabled", false) {
			disabled = append(disabled, name)
			continue
		}
		channels = append(channels, Channel{name, b.word("Key"), b.flag("Detached", false)})
		// The network reports what its channels leave, so that each key is named once.
		network.settings = append(network.settings, b.settings...)
	}
	c.leaveList(where, "disabled channels", disabled, "join them if you want them")
	return channels
}
