package rig

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// StartSoju runs soju, the other bouncer that the terminal client knows, with one user, and returns its address.
func StartSoju(tb testing.TB, user, password string) (addr string) {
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
	return addr
}
