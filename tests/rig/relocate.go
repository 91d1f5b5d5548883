package rig

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// Some programs have paths compiled in that no flag overrides, which would make
// their instances share files and ask the machine's name server. The rig runs
// copies in which those paths lead into the site's folder.

// relocateIrcu also lowers the constants MAXCONNECTIONS and MAXCLIENTS. Debian's
// build for amd64 has them at a million, which is more than ircu can number,
// so it does not start.
func relocateIrcu(tb testing.TB, s site, cmd *exec.Cmd) {
	tb.Helper()
	data := replacePaths(tb, cmd.Path, map[string]string{"/usr/sbin/ircd-ircu": "ircd-ircu"})
	for from, to := range map[uint32]uint32{1<<20 - 4: 1<<10 - 4, 1<<20 - 28: 1<<10 - 28} {
		data = bytes.ReplaceAll(data, binary.LittleEndian.AppendUint32(nil, from), binary.LittleEndian.AppendUint32(nil, to))
	}
	cmd.Path = s.install(tb, "ircd-ircu", data)
}

func relocateIRCnet(tb testing.TB, s site, cmd *exec.Cmd) {
	tb.Helper()
	s.serveDNS(tb)
	writeFile(tb, filepath.Join(s.Dir, "ircd.m4"), nil)
	cmd.Path = s.relocate(tb, cmd.Path, "ircd", map[string]string{
		"/etc/ircd/ircd.conf":        filepath.Base(s.Config),
		"/etc/ircd/ircd.m4":          "ircd.m4",
		"/etc/ircd/ircd.motd":        "motd",
		"/var/run/ircd/ircd.pid":     "pid",
		"/var/run/ircd/ircd.tune":    "tune",
		"/var/log/ircd/ircd":         "log",
		"/var/log/ircd/ircd.opers":   "log.opers",
		"/var/log/ircd/ircd.rejects": "log.rejects",
		"/var/log/ircd/ircd.users":   "log.users",
		systemResolver:               siteResolver,
	})
}

func relocateHybrid(tb testing.TB, s site, cmd *exec.Cmd) {
	tb.Helper()
	s.serveDNS(tb)
	s.link(tb, filepath.Join(prefixOf(cmd.Path), "lib/ircd-hybrid/modules"), "modules")
	cmd.Path = s.relocate(tb, cmd.Path, "ircd-hybrid", map[string]string{
		"/usr":                          ".",
		"/usr/lib/ircd-hybrid/modules/": "modules/",
		"/usr/lib/ircd-hybrid/modules//autoload/": "modules/autoload/",
		systemResolver: siteResolver,
	})
}

// relocateSolanum changes the library that holds Solanum's paths, so that it
// starts a copy of authd, the helper that looks up names.
func relocateSolanum(tb testing.TB, s site, cmd *exec.Cmd) {
	tb.Helper()
	s.serveDNS(tb)
	prefix := prefixOf(cmd.Path)
	// The patterns are well formed.
	plain, _ := filepath.Glob(filepath.Join(prefix, "lib*/libircd.so"))
	multiarch, _ := filepath.Glob(filepath.Join(prefix, "lib/*/libircd.so"))
	libraries := slices.Concat(plain, multiarch)
	if len(libraries) == 0 {
		tb.Fatalf("%s has no libircd.so", prefix)
	}
	s.relocate(tb, libraries[0], "libircd.so", map[string]string{prefix: ".", prefix + "/bin": ".", prefix + "/var/ban.db": "ban.db"})
	s.relocate(tb, filepath.Join(prefix, "bin/authd"), "authd", map[string]string{systemResolver: siteResolver})
	for _, helper := range []string{"bandb", "ssld"} {
		s.link(tb, filepath.Join(prefix, "bin", helper), helper)
	}
	cmd.Env = append(cmd.Environ(), "LD_LIBRARY_PATH="+s.Dir)
}

// prefixOf returns the folder that holds an executable's bin or sbin.
func prefixOf(executable string) string { return filepath.Dir(filepath.Dir(executable)) }

// relocate copies a binary into the site with other paths, and returns the path of the copy.
func (s site) relocate(tb testing.TB, file, name string, paths map[string]string) string {
	tb.Helper()
	return s.install(tb, name, replacePaths(tb, file, paths))
}

// replacePaths returns a binary with each C string in paths replaced by a shorter one.
func replacePaths(tb testing.TB, file string, paths map[string]string) []byte {
	tb.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	for from, to := range paths {
		// The tail stays, because the linker lets shorter strings share it.
		before, after := []byte("\x00"+from+"\x00"), []byte("\x00"+from+"\x00")
		copy(after[1:], to+"\x00")
		if len(to) > len(from) || !bytes.Contains(data, before) {
			tb.Fatalf("%s: cannot replace the path %q with %q", file, from, to)
		}
		data = bytes.ReplaceAll(data, before, after)
	}
	return data
}

func (s site) install(tb testing.TB, name string, data []byte) string {
	tb.Helper()
	// A child forked while the file is open would make running it fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(s.Dir, name)
	if err := os.WriteFile(path, data, 0o700); err != nil {
		tb.Fatal(err)
	}
	return path
}

func (s site) link(tb testing.TB, target, name string) {
	tb.Helper()
	if err := os.Symlink(target, filepath.Join(s.Dir, name)); err != nil {
		tb.Fatal(err)
	}
}
