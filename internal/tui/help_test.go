package tui

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
)

func TestManualListsEachActionWithItsKeys(t *testing.T) {
	manual, err := os.ReadFile("../../docs/tui.md")
	if err != nil {
		t.Fatal(err)
	}
	keys, _ := parseKeymap(nil)
	_, tables, _ := strings.Cut(string(manual), "### Keys\n")
	tables, _, _ = strings.Cut(tables, "### Commands\n")
	tables = strings.NewReplacer("↑", "Up", "↓", "Down", "←", "Left", "→", "Right", "``Alt+` ``", "Alt+`", ", at the end of the input", "").Replace(tables)
	separator, quoted := regexp.MustCompile(`[,;] | or | to `), regexp.MustCompile("`([a-z0-9-]+)`")
	var listed []string
	for line := range strings.Lines(tables) {
		cells := strings.Split(line, " | ")
		if len(cells) != 3 || cells[0] == "| Key" {
			continue
		}
		var bound []string
		for _, name := range quoted.FindAllStringSubmatch(cells[2], -1) {
			listed = append(listed, name[1])
			bound = append(bound, keys.keysOf(name[1])...)
		}
		written := separator.Split(strings.TrimPrefix(cells[0], "| "), -1)
		slices.Sort(written)
		slices.Sort(bound)
		if bound = slices.Compact(bound); !slices.Equal(written, bound) {
			t.Errorf("the manual gives %q for %s, whose keys are %q", written, strings.Trim(cells[2], " |\n"), bound)
		}
	}
	for _, action := range keyActions() {
		if action.help != "" && !slices.Contains(listed, action.name) {
			t.Errorf("the manual lacks %s", action.name)
		}
		if len(keys.keysOf(action.name)) == 0 {
			t.Errorf("the help has no key for %s", action.name)
		}
	}
}

func TestAliasesKeepPasswordsOutOfTheHelpAndTheHistory(t *testing.T) {
	settings := Settings{
		Aliases: map[string]string{"id": "/ns identify $1", "auto": "/msg NickServ identify hunter22", "hi": "/say Hello"},
		Keys:    map[string]string{"F5": "/oper me hunter22"},
	}
	atDeskWith(t, deskSetup{settings: settings}, func(d *desk) {
		d.write("harmless\n/id hunter22\n").press(tcell.KeyUp, 0).shows("› harmless").lacks("hunter22")
		d.screen.SetSize(120, 200)
		d.send(tcell.NewEventResize(120, 200)).press(tcell.KeyF1, 0).shows("/oper …", "/msg …", "/say Hello").lacks("hunter22")
	})
}

func TestCommandWithAStrayLineBreakIsNotSentAsText(t *testing.T) {
	atDesk(t, 0, func(d *desk) {
		d.write("/ns identify hunter22").press(tcell.KeyEnter, tcell.ModAlt).lacks("Send 2 lines").write("\n").shows("identify ***")
		d.press(tcell.KeyUp, 0).lacks("hunter22").press(tcell.KeyCtrlZ, 0).lacks("hunter22")
	})
}

func TestHintNamesTheKeyAsItIsBound(t *testing.T) {
	atDeskWith(t, deskSetup{settings: Settings{Keys: map[string]string{"F1": "none", "F9": "help"}}}, func(d *desk) {
		d.write("/no-such\n").shows("F9 lists the commands")
	})
}
