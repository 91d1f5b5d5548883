package tests

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

// runTool returns all that a program prints. It must succeed.
func runTool(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

// unpackedDebianPackage builds the package of a small tree, which only its owner can read, and returns the package and its files.
func unpackedDebianPackage(t *testing.T) (deb, root string) {
	t.Helper()
	dpkg, tree, root := rig.Tool(t, "dpkg-deb"), t.TempDir(), t.TempDir()
	for _, name := range []string{"bin/sluice", "share/man/man1/sluice-serve.1", "share/zsh/site-functions/_sluice"} {
		writeFileIn(t, tree, name, name)
	}
	if err := os.Chmod(filepath.Join(tree, "bin/sluice"), 0o700); err != nil {
		t.Fatal(err)
	}
	runTool(t, []string{"MAINTAINER=A & B <ab@sluice.invalid>"}, "../contrib/debian/build", tree, "1.2.3", "arm64", tree)
	deb = filepath.Join(tree, "sluice_1.2.3_arm64.deb")
	runTool(t, nil, dpkg, "--raw-extract", deb, root)
	return deb, root
}

func TestDebianPackageContents(t *testing.T) {
	t.Parallel()
	deb, root := unpackedDebianPackage(t)
	if got, want := runTool(t, nil, "dpkg-deb", "--field", deb, "Version", "Architecture", "Maintainer"),
		"Version: 1.2.3\nArchitecture: arm64\nMaintainer: A & B <ab@sluice.invalid>\n"; got != want {
		t.Errorf("the control file has\n%s\nwant\n%s", got, want)
	}
	for name, want := range map[string]fs.FileMode{
		"DEBIAN/postinst":                          0o755,
		"usr/bin/sluice":                           0o755,
		"lib/systemd/system/sluice.service":        0o644,
		"usr/share/man/man1/sluice-serve.1.gz":     0o644,
		"usr/share/zsh/vendor-completions/_sluice": 0o644,
		"usr/share/doc/sluice/docs/upgrade.md":     0o644,
	} {
		if info, err := os.Stat(filepath.Join(root, name)); err != nil {
			t.Error(err)
		} else if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestSystemdAcceptsBothUnits(t *testing.T) {
	t.Parallel()
	analyze := rig.Tool(t, "systemd-analyze")
	_, root := unpackedDebianPackage(t)
	for unit, binary := range map[string]string{
		"../contrib/sluice.service":                              "=/usr/local/bin/sluice ",
		filepath.Join(root, "lib/systemd/system/sluice.service"): "=/usr/bin/sluice ",
	} {
		text := readText(t, unit)
		if !strings.Contains(text, "ExecStart"+binary) || !strings.Contains(text, "ExecReload"+binary) {
			t.Errorf("%s does not start and reload with %q", unit, binary)
		}
		// systemd-analyze requires the program to exist.
		moved := writeFileIn(t, t.TempDir(), "sluice.service", strings.ReplaceAll(text, binary, "="+root+"/usr/bin/sluice "))
		// A setting that it does not know is only a warning. It may also warn of the machine's other units.
		if out := runTool(t, nil, analyze, "verify", "--man=no", moved); strings.Contains(out, "sluice.service") {
			t.Errorf("%s:\n%s", unit, out)
		}
	}
}

// The system's commands are shell functions here, which print their arguments, and its folders are temporary.
func TestDebianScriptsReloadAndKeepData(t *testing.T) {
	t.Parallel()
	shell := rig.Tool(t, "bash") // dash allows no hyphen in a function's name
	const commands = `
		getent() { :; }
		systemctl() { [ "$2" != is-active ] || [ "$STATE" != inactive ]; }
		deb-systemd-helper() { :; }
		deb-systemd-invoke() { echo "$*"; [ "$STATE" != refusing ]; }
	`
	for _, c := range []struct{ script, args, state, want string }{
		{"postinst", "configure", "active", ""},
		{"postinst", "configure 0.3.0", "inactive", ""},
		{"postinst", "configure 0.3.0", "active", "reload sluice.service"},
		{"postinst", "configure 0.3.0", "refusing", "has not taken over"},
		{"prerm", "upgrade 0.3.1", "active", ""},
		{"postrm", "upgrade 0.3.1", "active", ""},
		{"prerm", "remove", "active", "stop sluice.service"},
		{"postrm", "remove", "inactive", ""},
		{"postrm", "purge", "inactive", "history are still in"},
	} {
		data := t.TempDir()
		database := writeFileIn(t, data, "sluice.db", "history")
		script := strings.NewReplacer("/var/lib/sluice", data, "/run/systemd/system", data).Replace(readText(t, "../contrib/debian/"+c.script))
		got := runTool(t, []string{"STATE=" + c.state}, shell, append([]string{"-c", commands + script, c.script}, strings.Fields(c.args)...)...)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s %s, while %s: got %q, want %q", c.script, c.args, c.state, got, c.want)
		}
		if readText(t, database) != "history" {
			t.Errorf("%s %s changed the data", c.script, c.args)
		}
	}
}
