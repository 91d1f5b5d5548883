package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Software describes an IRC server program. Each is configured to throttle
// commands as its makers recommend, to admit any number of connections, and
// to contact no other host.
type Software struct {
	Name string // of the executable

	config        string   // in configs/
	args          []string // the path of the configuration follows them
	ready         string   // printed once it listens
	readyOnStderr bool
	metadataCaps  []string
	tls           bool
	webSocket     bool
	sts           bool
	packaged      bool // Debian has it, so CI has no excuse
	unprivileged  bool // must not be started as root
	startsAlone   bool // two instances must not start at once
}

// The servers that the rig can run.
var (
	InspIRCd = Software{
		Name:         "inspircd",
		config:       "inspircd.conf",
		args:         []string{"--nofork", "--nopid", "--config"},
		ready:        "is now running",
		tls:          true,
		packaged:     true,
		unprivileged: true,
	}

	// NgIRCd would drop root by itself, but in doing so would lose the signal
	// that dieWithParent arranges.
	NgIRCd = Software{
		Name:         "ngircd",
		config:       "ngircd.conf",
		args:         []string{"--nodaemon", "--config"},
		ready:        "Now listening on",
		packaged:     true,
		unprivileged: true,
	}

	Ergo = Software{
		Name:          "ergo",
		config:        "ergo.yaml",
		args:          []string{"run", "--conf"},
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
		config:        "unrealircd.conf",
		args:          []string{"-F", "-f"},
		ready:         "UnrealIRCd started",
		readyOnStderr: true,
		metadataCaps:  []string{"draft/metadata"},
		tls:           true,
		unprivileged:  true,
		startsAlone:   true,
	}
)

// ErgoWithSTS returns an Ergo that tells clients to use its TLS port.
func ErgoWithSTS() Software {
	s := Ergo
	s.sts = true
	return s
}

// HasMetadata reports whether the server speaks any dialect of METADATA.
func (s Software) HasMetadata() bool { return len(s.metadataCaps) > 0 }

// locate returns the path of the executable, or ends the test.
func (s Software) locate(tb testing.TB) string {
	tb.Helper()
	// Debian leaves /usr/sbin out of an ordinary user's PATH.
	for _, name := range []string{s.Name, filepath.Join("/usr/sbin", s.Name)} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if s.packaged && os.Getenv("CI") != "" {
		tb.Fatalf("%s is not installed, and CI must not skip it", s.Name)
	}
	tb.Skipf("%s is not on PATH", s.Name)
	return ""
}
