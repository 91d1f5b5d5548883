package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/serve"
)

// withoutJSON names the commands that neither list nor show. Every other command must take --json.
var withoutJSON = []string{
	"upload", "upload remove",
	"serve", "upgrade", "tui", "send", "demo", "import", "imports undo", "forget", "backup", "restore", "compact", "notices dismiss", "queue clear",
	"user", "user add", "user passwd", "user remove", "user role", "user set", "user disable", "user enable", "user rename", "user broadcast", "user cert", "user cert add", "user cert remove",
	"network", "network add", "network set", "network reconnect", "network disconnect", "network rename", "network remove",
	"user invite", "user invite revoke", "user unlink",
	"push", "push remove", "webhook", "webhook add", "webhook remove", "webhook test",
	"device", "device add", "device remove", "channel", "channel join", "channel part", "channel detach", "channel set",
	"highlight", "highlight add", "highlight remove", "ignore", "ignore add", "ignore remove", "notify", "notify set",
}

// listingArgs holds the arguments of the listings that need any.
var listingArgs = map[string]string{"network show": "home", "network cert": "home", "search": "red", "replay": "testdata/raw.log"}

// commands returns the visible commands under root, by their path without the root's name.
func commands(root *cobra.Command) map[string]*cobra.Command {
	all := map[string]*cobra.Command{}
	for _, child := range root.Commands() {
		if !child.Hidden {
			all[child.Name()] = child
		}
		for path, cmd := range commands(child) {
			all[child.Name()+" "+path] = cmd
		}
	}
	return all
}

func shell(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetArgs(append(args, "--data", dir))
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	return out.String()
}

// withBot calls use with a function that sends a command to the bot as the user al.
func withBot(t *testing.T, dir string, use func(ask func(args ...string) string)) {
	t.Helper()
	b, err := admin.Open(t.Context(), dir, "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	use(func(args ...string) string {
		var out strings.Builder
		runner := admin.InProcess(admin.Env{Bouncer: b, Caller: accounts.Caller{User: "al", Admin: true}})
		if err := runBot(t.Context(), runner, args, &out); err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		return out.String()
	})
}

// hostileText would act on a terminal if it were printed as it is.
const hostileText = "<red>\u009b31m\u202e"

// newDataDir returns a data folder with one disabled network. Each of its secrets contains "hunter2".
func newDataDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	withBot(t, dir, func(ask func(...string) string) {
		ask("user", "add", "al", "--password", "hunter2-user")
		ask("network", "add", "home", "ircs://127.0.0.1:1", "--disabled", "--join", "#go hunter2-key", "--realname", hostileText,
			"--sasl-user", "al", "--sasl-password", "hunter2-sasl", "--server-password", "hunter2-server", "--on-connect", "OPER al hunter2-oper")
		ask("network", "cert", "home")
		ask("webhook", "add", "phone", "https://127.0.0.1:1/hunter2-topic", "--token", "hunter2-token")
		ask("profile", "--display-name", hostileText)
	})
	shell(t, dir, "import", "testdata/home/go/2026-01-02.log", "--buffer", "#go")
	return dir
}

func startBouncer(t *testing.T, dir string) {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	started, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- serve.Run(ctx, serve.Options{DataDir: dir, Out: io.Discard, Log: slog.New(slog.DiscardHandler), Started: func() { close(started) }})
	}()
	select {
	case <-started:
		t.Cleanup(func() {
			stop()
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
	case err := <-ended:
		stop()
		t.Fatal(err)
	}
}

func TestEveryListingPrintsJSON(t *testing.T) {
	dir := newDataDir(t)
	each := func(root *cobra.Command, run func(path string, args []string)) {
		for path, cmd := range commands(root) {
			if hasJSON := cmd.Flag("json") != nil; hasJSON == slices.Contains(withoutJSON, path) {
				t.Errorf("%q must either take --json or be in withoutJSON", path)
			} else if hasJSON && path != "watch" { // which does not end
				run(path, strings.Fields(path+" --json "+listingArgs[path]))
			}
		}
	}
	want := map[string]string{}
	each(newRoot(), func(path string, args []string) {
		want[path] = shell(t, dir, args...)
		if err := checkJSONLines(want[path]); err != nil {
			t.Errorf("%s: %v in %s", path, err, want[path])
		}
	})
	for _, path := range []string{"profile", "network show", "search", "export"} {
		if !strings.Contains(want[path], `<red>\u009b31m\u202e`) {
			t.Errorf("%s does not show the text escaped: %s", path, want[path])
		}
	}
	withBot(t, dir, func(ask func(...string) string) {
		each(newBotRoot(nil), func(path string, args []string) {
			lines := strings.Split(ask(args...), "\n")
			if strings.Join(lines, "")+"\n" != want[path] || slices.ContainsFunc(lines, func(line string) bool { return len(line) > botLineBytes }) {
				t.Errorf("%s through the bot gave %q, want %s in short lines", path, lines, want[path])
			}
		})
	})
	startBouncer(t, dir)
	each(newRoot(), func(path string, args []string) {
		if got := shell(t, dir, args...); got != want[path] {
			t.Errorf("%s over the control socket gave %s, want %s", path, got, want[path])
		}
	})
}

func checkJSONLines(output string) error {
	if bad := regexp.MustCompile("hunter2|PRIVATE KEY|[\u009b\u202e]").FindString(output); bad != "" || output == "" {
		return fmt.Errorf("no output, or found %q", bad)
	}
	for line := range strings.Lines(output) {
		var object map[string]any
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			return err
		}
		if err := checkValue("the top", object); err != nil {
			return err
		}
	}
	return nil
}

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

func checkValue(name string, value any) error {
	switch value := value.(type) {
	case nil:
		return fmt.Errorf("%s is null", name)
	case []any:
		for _, item := range value {
			if err := checkValue(name, item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, field := range value {
			if !snakeCase.MatchString(key) {
				return fmt.Errorf("%q is not snake_case", key)
			}
			if err := checkValue(key, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for path, cmd := range commands(newRoot()) {
		if cmd.Example == "" && !cmd.HasSubCommands() {
			t.Errorf("%s has no example", path)
		}
		for example := range strings.Lines(cmd.Example) {
			words, err := shellquote.Split(regexp.MustCompile(` [<>] .*`).ReplaceAllString(example, ""))
			if err != nil {
				t.Fatal(err)
			}
			found, rest, err := newRoot().Find(words[1:])
			if err == nil {
				err = found.ParseFlags(rest)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil || found.CommandPath() != cmd.CommandPath() {
				t.Errorf("the example %q of %s: %v", example, path, err)
			}
		}
	}
}
