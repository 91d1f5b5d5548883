// Package graphics shows pictures in the cells of a tcell screen: by the kitty graphics protocol, as sixels, or
// as half blocks. [Open] finds out which of those the terminal has, and a [Display] keeps the pictures in step
// with the text.
//
// A Display belongs to the goroutine that draws. [Format.Render] is the slow part, and may run on any other.
package graphics

import (
	"context"
	"fmt"
	"image"
	"os"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
)

// A Protocol is a way to get pictures on screen.
type Protocol int

const (
	// Blocks draws two pixels in a cell, as the colours of a half block.
	Blocks Protocol = iota
	// Sixel paints pixels over cells. Text that is written there erases them.
	Sixel
	// KittyPlacements puts stored images at positions on the screen, until they are deleted.
	KittyPlacements
	// KittyPlaceholders shows stored images in cells that hold a special character, which tmux treats as any other.
	KittyPlaceholders
)

// A Preference is the user's choice of protocol.
type Preference int

// With Auto, the terminal's answers decide.
const (
	Auto Preference = iota
	PreferKitty
	PreferSixel
	PreferBlocks
)

// Support is what a terminal can do. The zero value suits any that has colours.
type Support struct {
	Protocol Protocol
	// Cell is the size of a cell in pixels, or zero. It counts only if the tty does not know better.
	Cell image.Point
	// Registers is how many colours a sixel image can have, or zero if the terminal did not say.
	Registers int
	// Tmux is set if kitty's commands must be passed through tmux.
	Tmux bool
}

// answerTimeout bounds the wait for a terminal, or a tmux, that does not answer.
const answerTimeout = time.Second

// Open has newScreen make a screen of the controlling terminal, initialises it, and finds out how it shows pictures.
func Open(ctx context.Context, want Preference, newScreen func(tcell.Tty) (tcell.Screen, error)) (tcell.Screen, Support, error) {
	tty, err := tcell.NewDevTty()
	if err != nil {
		return nil, Support{}, err
	}
	// A multiplexer answers for itself, and takes the graphics query for a window title.
	inTmux, term := os.Getenv("TMUX") != "", os.Getenv("TERM")
	multiplexed := inTmux || strings.HasPrefix(term, "screen") || strings.HasPrefix(term, "tmux")
	probe := &probingTty{Tty: tty}
	if want != PreferBlocks && !multiplexed {
		tty = probe
	}
	screen, err := newScreen(tty)
	if err != nil {
		return nil, Support{}, err
	}
	if err := screen.Init(); err != nil {
		return nil, Support{}, err
	}
	if inTmux {
		return screen, tmuxSupport(ctx, want, askTmux), nil
	}
	return screen, probe.answers.support(want), nil
}

func (a answers) support(want Preference) Support {
	s := Support{Cell: a.cell, Registers: a.registers}
	switch {
	case want == PreferBlocks:
	case want == PreferSixel:
		s.Protocol = Sixel
	case (a.kitty || want == PreferKitty) && hasPlaceholders(a.version):
		s.Protocol = KittyPlaceholders
	case want == PreferKitty, a.kitty && !a.sixel:
		s.Protocol = KittyPlacements
	case a.sixel:
		// WezTerm and Konsole have both, but only a part of kitty's protocol.
		s.Protocol = Sixel
	}
	return s
}

// hasPlaceholders goes by a terminal's name and version, because the protocol has no query for them.
func hasPlaceholders(version string) bool {
	var major, minor int
	if _, err := fmt.Sscanf(version, "kitty(%d.%d", &major, &minor); err == nil {
		return major > 0 || minor >= 28
	}
	return strings.HasPrefix(version, "ghostty")
}
