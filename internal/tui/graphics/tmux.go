package graphics

import (
	"context"
	"os/exec"
	"strings"
	"time"
)

// tmuxPause is the time between questions to a tmux that has only just started.
const tmuxPause = 20 * time.Millisecond

// ThroughTmux wraps a sequence so that tmux sends it to the terminal that it runs in, if allow-passthrough is on.
func ThroughTmux(sequence string) string {
	return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
}

// tmuxAnswers are what tmux knows of the terminal that it runs in.
type tmuxAnswers struct {
	passthrough bool
	// term is that terminal's TERM, and version its answer to tmux's query.
	term, version string
}

// askTmux asks tmux and not the terminal, whose replies would go to whichever pane is active.
func askTmux(ctx context.Context) tmuxAnswers {
	ask := exec.CommandContext(ctx, "tmux", "display-message", "-p", "#{allow-passthrough},#{client_termname},#{client_termtype}")
	ask.WaitDelay = tmuxPause
	out, _ := ask.Output() // no answer means no passthrough
	option, rest, _ := strings.Cut(strings.TrimSpace(string(out)), ",")
	term, version, _ := strings.Cut(rest, ",")
	return tmuxAnswers{option == "1" || option == "on" || option == "all", term, version}
}

// tmuxSupport allows only placeholders, since tmux redraws its panes without whatever else was passed through.
func tmuxSupport(ctx context.Context, want Preference, ask func(context.Context) tmuxAnswers) Support {
	switch want {
	case PreferBlocks:
		return Support{}
	case PreferSixel:
		return Support{Protocol: Sixel} // for a tmux that draws sixels itself
	case Auto, PreferKitty:
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(tmuxPause) {
		a := ask(ctx)
		if a.passthrough && (want == PreferKitty || hasPlaceholders(a.version)) {
			return Support{Protocol: KittyPlaceholders, Tmux: true}
		}
		// A new tmux starts its first program before the terminal has told it a version.
		if versionDue := a.version == "" && (a.term == "xterm-kitty" || a.term == "xterm-ghostty"); !a.passthrough || !versionDue {
			break
		}
	}
	return Support{}
}
