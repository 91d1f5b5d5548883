package tui

import (
	"math"
	"testing"

	"github.com/gdamore/tcell/v2"
)

// contrast is the ratio that WCAG 2 defines, from 1 to 21.
func contrast(a, b tcell.Color) float64 {
	linear := func(channel int32) float64 {
		v := float64(channel) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	light := func(c tcell.Color) float64 {
		r, g, b := c.RGB()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(light(a), light(b)) / min(light(a), light(b))
}

func foreground(style tcell.Style) tcell.Color {
	colour, _, _ := style.Decompose()
	return colour
}

func TestEachThemeIsReadableOnItsBackgrounds(t *testing.T) {
	const white, cream, charcoal, black = 0xffffff, 0xfdf6e3, 0x1e1e1e, 0x000000
	for name, grounds := range map[string][]int32{"default": {white, cream, charcoal, black}, "light": {white, cream}, "dark": {charcoal, black}} {
		theme := themes[name]
		check := func(fore, back tcell.Color) {
			if ratio := contrast(fore, back); ratio < 3 {
				t.Errorf("%s: %s on %s has a contrast of %.1f", name, fore.CSS(), back.CSS(), ratio)
			}
		}
		for _, colour := range append([]tcell.Color{theme.colour(faintColour), theme.colour(alertColour), theme.colour(accentColour)}, theme.nicks...) {
			for _, ground := range grounds {
				check(colour, tcell.NewHexColor(ground))
			}
		}
		for _, colour := range theme.nicks {
			check(theme.colour(initialsColour), colour)
		}
		check(theme.colour(barTextColour), theme.colour(barColour))
	}
}

func TestOthersWhiteOrBlackNeedsABackground(t *testing.T) {
	for code, kept := range map[string]bool{"00": false, "01": false, "15": false, "88": false, "98": false, "04": true, "14": true, "98,01": true} {
		if got := foreground(formatted("\x03"+code+"text", normal)[0].style); got.Valid() != kept {
			t.Errorf("colour %s is shown as %v", code, got)
		}
	}
}
