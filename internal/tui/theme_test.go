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

func TestOurColoursShowOnLightAndOnDark(t *testing.T) {
	colours := []tcell.Color{foreground(faint), foreground(alert), foreground(accent)}
	for _, number := range nickColours {
		colours = append(colours, tcell.PaletteColor(number))
	}
	const cream, charcoal = 0xfdf6e3, 0x1e1e1e
	for _, ground := range []int32{0xffffff, cream, charcoal, 0x000000} {
		for _, colour := range colours {
			if ratio := contrast(colour, tcell.NewHexColor(ground)); ratio < 3 {
				t.Errorf("%s on #%06X has a contrast of %.1f", colour.CSS(), ground, ratio)
			}
		}
	}
}

func TestOthersWhiteOrBlackNeedsABackground(t *testing.T) {
	for code, kept := range map[string]bool{"00": false, "01": false, "15": false, "88": false, "98": false, "04": true, "14": true, "98,01": true} {
		if got := foreground(formatted("\x03"+code+"text", normal)[0].style); got.Valid() != kept {
			t.Errorf("colour %s is shown as %v", code, got)
		}
	}
}
