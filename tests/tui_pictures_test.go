package tests

import (
	"strings"
	"testing"

	"example.com/sluice/tests/rig"
)

func TestTUIFollowsThePicturesSetting(t *testing.T) {
	t.Parallel()
	const placeholder, halfBlock = "\U0010EEEE", "▀"
	for _, c := range []struct{ setting, passthrough, want string }{
		{"auto", "on", halfBlock},
		{"kitty", "on", placeholder},
		{"kitty", "off", halfBlock},
		{"blocks", "on", halfBlock},
		{"none", "on", "pronouns"},
	} {
		t.Run(c.setting+" with passthrough "+c.passthrough, func(t *testing.T) {
			t.Parallel()
			sluice := rig.NewSluice(t)
			sluice.TmuxConfig = "set -g allow-passthrough " + c.passthrough + "\n"
			tui := sluice.Terminal(120, 30, "demo", "--config", writeConfig(t, "[tui]\npictures = '"+c.setting+"'\n"))
			tui.Shows("of 501")
			tui.Enter("/whois azure_moth")
			tui.Shows("Profile", "pronouns")
			screen := tui.Shows("Profile", c.want)
			for _, other := range []string{placeholder, halfBlock, "q=2"} {
				if other != c.want && strings.Contains(screen+tui.Title(), other) {
					t.Errorf("it shows %q:\n%s", other, screen)
				}
			}
		})
	}
}

func TestTUINamesTheLineOfAnUnknownProtocol(t *testing.T) {
	t.Parallel()
	path := writeConfig(t, "[tui]\npictures = 'iterm'\n")
	rig.NewSluice(t).Terminal(200, 24, "tui", "--config", path).Shows(`config.toml:2: pictures cannot be "iterm"`)
}
