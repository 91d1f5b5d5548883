package rig

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gopkg.in/irc.v4"
)

// Services describes a program that keeps accounts, and links to a server.
type Services struct {
	Name       string
	Nick, Host string // of the service that takes logins. Host is only a name.

	program    string
	registered string                               // in its answer to REGISTER
	config     string                               // in configs/
	args       func(s site, prefix string) []string // prefix is where the program is installed
	protocols  map[string]string                    // the program's module for each server, by name
}

// The services that the rig can run.
var (
	// Atheme links to InspIRCd and Solanum. It takes SASL PLAIN and EXTERNAL,
	// and the server has the alias NS.
	Atheme = Services{
		Name: "atheme", Nick: "NickServ", Host: "services.test",
		program: "atheme-services", config: "atheme.conf", args: athemeArgs, registered: "is now registered",
		protocols: map[string]string{InspIRCd.Name: "inspircd", Solanum.Name: "charybdis"},
	}

	// Anope links to Hybrid, which like OFTC's server has no SASL and no alias.
	Anope = Services{
		Name: "anope", Nick: "NickServ", Host: "services.test",
		program: "anope", config: "anope.conf", args: anopeArgs, registered: "\x02 registered",
		protocols: map[string]string{Hybrid.Name: "hybrid"},
	}

	// X links to Ircu. It is Atheme with the address of Undernet's service, and
	// takes "LOGIN user password". Its replies are in Atheme's words.
	X = athemeOnIrcu("X", "channels.undernet.org")

	// Q is like X for QuakeNet's service, and takes "AUTH user password".
	Q = athemeOnIrcu("Q", "CServe.quakenet.org")
)

func athemeOnIrcu(nick, host string) Services {
	s := Atheme
	s.Name, s.Nick, s.Host = strings.ToLower(nick), nick, host
	s.protocols = map[string]string{Ircu.Name: "asuka"}
	return s
}

func athemeArgs(s site, _ string) []string {
	return []string{"-n", "-c", s.Config, "-D", s.Dir, "-l", filepath.Join(s.Dir, "log"), "-p", filepath.Join(s.Dir, "pid")}
}

func anopeArgs(s site, prefix string) []string {
	return []string{
		"--nofork", "--confdir=" + s.Dir, "--config=" + filepath.Base(s.Config), "--dbdir=" + s.Dir, "--logdir=" + s.Dir,
		"--modulesdir=" + filepath.Join(prefix, "lib/anope"),
	}
}

// With returns a server that starts with services linked to it.
func (s Software) With(services Services) Software {
	s.Name, s.services, s.protocol = s.Name+"+"+services.Name, services, services.protocols[s.Name]
	return s
}

// HasServices reports whether s came from [Software.With].
func (s Software) HasServices() bool { return s.services.Name != "" }

// startServices links the services to the server at uplink, and waits until
// its users can reach them.
func (s *Server) startServices(tb testing.TB, uplink site) {
	tb.Helper()
	services := s.software.services
	if uplink.Protocol == "" {
		tb.Fatalf("%s: these do not link", s.software.Name)
	}
	path := locate(tb, services.program, true)
	home := uplink
	home.Dir = shortTempDir(tb)
	home.writeConfig(tb, services.config)

	cmd := exec.CommandContext(context.Background(), path, services.args(home, prefixOf(path))...)
	cmd.Dir = home.Dir
	dropRoot(tb, cmd, home.Dir)
	start(tb, cmd)

	probe := s.Connect(tb, "probe")
	linked := poll(func() bool {
		probe.Send("ISON %s", services.Nick)
		if strings.TrimSpace(probe.Expect(Is(irc.RPL_ISON)).Param(1)) != "" {
			return true
		}
		time.Sleep(time.Second / 2) // The server throttles those who ask faster.
		return false
	})
	if !linked {
		tb.Fatalf("waiting for %s to link: %v", services.Name, errTimeout)
	}
	probe.Quit()
}

// Register makes an account with the server's services, or with Ergo itself.
// Nobody is logged in to it afterwards. The password must have no spaces.
func (s *Server) Register(tb testing.TB, account, password string) {
	tb.Helper()
	services := s.software.services
	owner := s.Connect(tb, account)
	if s.software.program == Ergo.program {
		owner.Send("REGISTER * * %s", password)
		owner.Expect(Is("REGISTER", "SUCCESS"))
	} else {
		arguments := password + " " + account + "@services.test"
		if services.Nick != "NickServ" {
			arguments = account + " " + arguments // X and Q do not tie an account to a nick.
		}
		owner.Send("PRIVMSG %s@%s :REGISTER %s", services.Nick, services.Host, arguments)
		owner.Expect(Is("NOTICE").From(services.Nick).Containing(services.registered))
	}
	owner.Quit()
}
