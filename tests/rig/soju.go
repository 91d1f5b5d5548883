package rig

import (
	"context"
	"crypto/sha512"
	"crypto/tls"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Soju is a running soju, the other bouncer that the terminal client knows.
type Soju struct {
	// Database is the path of its SQLite file.
	Addr, Database string
	process        *process
}

// Kill ends soju without letting it close its database.
func (s *Soju) Kill() { s.process.kill() }

// StartSoju runs soju with one user, and returns its address.
func StartSoju(tb testing.TB, user, password string) (addr string) {
	tb.Helper()
	return RunSoju(tb, user, password).Addr
}

// RunSoju runs soju with one user, who is not an administrator.
func RunSoju(tb testing.TB, user, password string) *Soju {
	tb.Helper()
	soju, sojudb := locate(tb, "soju", false), locate(tb, "sojudb", false)
	var port, httpPort string
	choosePorts(tb, &port, &httpPort)
	addr, dir := "127.0.0.1:"+port, shortTempDir(tb)
	config := filepath.Join(dir, "config")
	writeFile(tb, config, []byte("listen irc+insecure://"+addr+"\nhostname soju.test\ndb sqlite3 "+filepath.Join(dir, "db")+"\nmessage-store db\n"+
		"listen http+insecure://127.0.0.1:"+httpPort+"\nhttp-ingress http://127.0.0.1:"+httpPort+"\nfile-upload fs "+dir+"\n"))
	create := exec.CommandContext(tb.Context(), sojudb, "-config", config, "create-user", user)
	create.Stdin = strings.NewReader(password + "\n")
	if out, err := create.CombinedOutput(); err != nil {
		tb.Fatalf("sojudb: %v\n%s", err, out)
	}
	p := start(tb, exec.CommandContext(context.Background(), soju, "-config", config))
	p.await(&p.stderr, "starting bouncer for user")
	return &Soju{addr, filepath.Join(dir, "db"), p}
}

// SojuFingerprint returns that of the server's certificate in the form that soju suggests, a SHA-512.
func (s *Server) SojuFingerprint(tb testing.TB) string {
	tb.Helper()
	pair, err := tls.LoadX509KeyPair(s.identity.File, s.identity.File)
	if err != nil {
		tb.Fatal(err)
	}
	return fmt.Sprintf("%x", sha512.Sum512(pair.Certificate[0]))
}
