package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Software describes an IRC server program. Each is configured to throttle
// commands as its makers recommend, to admit as many connections as it can, and
// to contact no other host.
type Software struct {
	Name string

	program       string   // the executable
	config        string   // in configs/
	args          []string // paths are relative to the site's folder
	ready         string   // printed once it listens, if anything is
	readyOnStderr bool
	metadataCaps  []string
	tls           bool
	webSocket     bool
	sts, ident    bool
	packaged      bool // Debian has it, so CI has no excuse
	unprivileged  bool // must not be started as root
	startsAlone   bool // two instances must not start at once

	relocate func(testing.TB, site, *exec.Cmd) // for a program with paths compiled in
	services Services
	protocol string // by which the services link
}

// The servers that the rig can run.
var (
	InspIRCd = Software{
		Name:         "inspircd",
		program:      "inspircd",
		config:       "inspircd.conf",
		args:         []string{"--nofork", "--nopid", "--config", "inspircd.conf"},
		ready:        "is now running",
		tls:          true,
		packaged:     true,
		unprivileged: true,
	}

	// NgIRCd would drop root by itself, but in doing so would lose the signal
	// that dieWithParent arranges.
	NgIRCd = Software{
		Name:         "ngircd",
		program:      "ngircd",
		config:       "ngircd.conf",
		args:         []string{"--nodaemon", "--config", "ngircd.conf"},
		ready:        "Now listening on",
		packaged:     true,
		unprivileged: true,
	}

	Ergo = Software{
		Name:          "ergo",
		program:       "ergo",
		config:        "ergo.yaml",
		args:          []string{"run", "--conf", "ergo.yaml"},
		ready:         "Server running",
		readyOnStderr: true,
		metadataCaps:  []string{"batch", "draft/metadata-2"},
		tls:           true,
		webSocket:     true,
	}

	// UnrealIRCd needs the third/metadata module, and an installation that
	// belongs to the user who runs the tests (to nobody, if that is root).
	// On starting, it empties a folder there and loads its modules through it.
	UnrealIRCd = Software{
		Name:          "unrealircd",
		program:       "unrealircd",
		config:        "unrealircd.conf",
		args:          []string{"-F", "-f", "unrealircd.conf"},
		ready:         "UnrealIRCd started",
		readyOnStderr: true,
		metadataCaps:  []string{"draft/metadata"},
		tls:           true,
		unprivileged:  true,
		startsAlone:   true,
	}

	// Ircu is Undernet's server, and the base of QuakeNet's. It counts each
	// JOIN as a new target: ten are free, then one every 128 s, unless invited.
	Ircu = Software{
		Name:         "ircu",
		program:      "ircd-ircu",
		config:       "ircu.conf",
		args:         []string{"-n", "-d", ".", "-f", "ircu.conf"},
		relocate:     relocateIrcu,
		packaged:     true,
		unprivileged: true,
	}

	// IRCnet must be Debian's build, which allows each user 21 channels, and
	// ten connections in 2 s. With no other servers it acts as in a netsplit, and
	// so gives a new # channel no operator; a & channel gets one.
	IRCnet = Software{
		Name:         "ircnet",
		program:      "ircd",
		config:       "ircnet.conf",
		args:         []string{"-t", "-s", "-p", "standalone"},
		packaged:     true,
		unprivileged: true,
		relocate:     relocateIRCnet,
	}

	// Hybrid is the base of OFTC's server. It must be Debian's build.
	Hybrid = Software{
		Name:    "hybrid",
		program: "ircd-hybrid",
		config:  "hybrid.conf",
		args: []string{
			"-foreground", "-configfile", "hybrid.conf", "-pidfile", "pid", "-logfile", "log",
			"-klinefile", "kline.db", "-dlinefile", "dline.db", "-xlinefile", "xline.db", "-resvfile", "resv.db",
		},
		tls:          true,
		packaged:     true,
		unprivileged: true,
		relocate:     relocateHybrid,
	}

	// Solanum is Libera.Chat's server. It must be installed under a prefix of
	// its own, which everyone can read.
	Solanum = Software{
		Name:          "solanum",
		program:       "solanum",
		config:        "solanum.conf",
		args:          []string{"-foreground", "-configfile", "solanum.conf", "-pidfile", "pid", "-logfile", "log"},
		ready:         "now running in foreground mode",
		readyOnStderr: true,
		tls:           true,
		unprivileged:  true,
		relocate:      relocateSolanum,
	}
)

// ErgoWithSTS returns an Ergo that tells clients to use its TLS port.
func ErgoWithSTS() Software {
	s := Ergo
	s.sts = true
	return s
}

// WithIdent returns software that asks port 113 who each client is. Only [InspIRCd] can.
func (s Software) WithIdent() Software {
	s.ident = true
	return s
}

// HasMetadata reports whether the server speaks any dialect of METADATA.
func (s Software) HasMetadata() bool { return len(s.metadataCaps) > 0 }

// locate returns the real path of an executable, or ends the test.
func locate(tb testing.TB, program string, packaged bool) string {
	tb.Helper()
	// Debian leaves /usr/sbin out of an ordinary user's PATH.
	for _, name := range []string{program, filepath.Join("/usr/sbin", program)} {
		if path, err := exec.LookPath(name); err == nil {
			if path, err = filepath.EvalSymlinks(path); err != nil {
				tb.Fatal(err)
			}
			return path
		}
	}
	if packaged && os.Getenv("CI") != "" {
		tb.Fatalf("%s is not installed, and CI must not skip it", program)
	}
	tb.Skipf("%s is not on PATH", program)
	return ""
}

// Tool returns the path of a program that CI installs. Elsewhere, the test is skipped without it.
func Tool(tb testing.TB, program string) string {
	tb.Helper()
	return locate(tb, program, true)
}
