package rig

import (
	"bytes"
	"crypto/rand"
	"embed"
	"os"
	"path/filepath"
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
	STS                    bool

	fingerprint string // of Cert
}

func newSite(tb testing.TB, software Software) site {
	tb.Helper()
	dir, config := shortTempDir(tb), software.config
	s := site{
		Dir:    dir,
		Config: filepath.Join(dir, config),
		Cert:   filepath.Join(dir, "cert.pem"),
		Key:    filepath.Join(dir, "key.pem"),
		STS:    software.sts,
	}
	choosePorts(tb, &s.Port, &s.TLSPort, &s.WSPort, &s.WSSPort)
	cert := newCertificate(tb)
	s.fingerprint = cert.fingerprint
	writeFile(tb, s.Cert, cert.public)
	writeFile(tb, s.Key, cert.private)
	var text bytes.Buffer
	if err := configs.ExecuteTemplate(&text, config, s); err != nil {
		tb.Fatal(err)
	}
	writeFile(tb, s.Config, text.Bytes())
	return s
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
