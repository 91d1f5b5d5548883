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
}

func newSite(tb testing.TB, config string) site {
	tb.Helper()
	dir := shortTempDir(tb)
	s := site{
		Dir:    dir,
		Config: filepath.Join(dir, config),
		Cert:   filepath.Join(dir, "cert.pem"),
		Key:    filepath.Join(dir, "key.pem"),
	}
	s.Port, s.TLSPort = freePorts(tb)
	if err := writeCertificate(s.Cert, s.Key); err != nil {
		tb.Fatal(err)
	}
	var text bytes.Buffer
	if err := configs.ExecuteTemplate(&text, config, s); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(s.Config, text.Bytes(), 0o600); err != nil {
		tb.Fatal(err)
	}
	return s
}

// secret returns what UnrealIRCd accepts as a cloak key: at least 80
// characters, with digits and letters of both cases.
func secret() string {
	return "0" + rand.Text() + rand.Text() + strings.ToLower(rand.Text()+rand.Text())
}
