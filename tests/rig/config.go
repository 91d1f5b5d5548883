package rig

import (
	"bytes"
	"crypto/rand"
	"embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"
)

//go:embed configs
var configFiles embed.FS

var configs = template.Must(template.New("").
	Funcs(template.FuncMap{"secret": secret}).
	ParseFS(configFiles, "configs/*"))

// A site is where one server runs. It fills the blanks in a configuration.
type site struct {
	Dir, Config, Cert, Key string
	Port, TLSPort          string
	WSPort, WSSPort        string
	STS, Ident             bool

	// These are for the link to services. ServicesHost is empty if there are none.
	Host, LinkPort, Protocol   string
	ServicesNick, ServicesHost string

	identity Identity // Cert and Key
}

func newSite(tb testing.TB, software Software) site {
	tb.Helper()
	dir := shortTempDir(tb)
	s := site{
		Dir:   dir,
		Cert:  filepath.Join(dir, "cert.pem"),
		Key:   filepath.Join(dir, "key.pem"),
		STS:   software.sts,
		Ident: software.ident,

		Host:         strings.TrimSuffix(software.config, filepath.Ext(software.config)) + ".test",
		Protocol:     software.protocol,
		ServicesNick: software.services.Nick,
		ServicesHost: software.services.Host,
	}
	choosePorts(tb, &s.Port, &s.TLSPort, &s.WSPort, &s.WSSPort, &s.LinkPort)
	cert := newCertificate(tb)
	s.identity = Identity{filepath.Join(dir, "identity.pem"), cert.fingerprint}
	writeFile(tb, s.identity.File, slices.Concat(cert.public, cert.private))
	writeFile(tb, s.Cert, cert.public)
	writeFile(tb, s.Key, cert.private)
	s.writeConfig(tb, software.config)
	return s
}

func (s *site) writeConfig(tb testing.TB, config string) {
	tb.Helper()
	s.Config = filepath.Join(s.Dir, config)
	var text bytes.Buffer
	if err := configs.ExecuteTemplate(&text, config, s); err != nil {
		tb.Fatal(err)
	}
	writeFile(tb, s.Config, text.Bytes())
}

func writeFile(tb testing.TB, path string, data []byte) {
	tb.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		tb.Fatal(err)
	}
}

// secret returns what UnrealIRCd accepts as a cloak key: at least 80
// characters, with digits and letters of both cases.
func secret() string {
	return "0" + rand.Text() + rand.Text() + strings.ToLower(rand.Text()+rand.Text())
}
