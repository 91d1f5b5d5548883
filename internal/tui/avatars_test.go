package tui

import (
	"image"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"example.com/sluice/internal/tui/graphics"
)

func withKitty(t *testing.T, settings Settings, test func(*desk)) {
	t.Helper()
	atDeskWith(t, deskSetup{members: 3, settings: settings, graphics: graphics.Support{Protocol: graphics.KittyPlaceholders}}, test)
}

func (d *desk) fetches() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.fetched)
}

// sent checks how often the terminal has been sent a sequence since the last check.
func (d *desk) sent(sequence string, want int) {
	d.Helper()
	if got := strings.Count(d.screen.tty.take(), sequence); got != want {
		d.Fatalf("%q was sent %d times, want %d", sequence, got, want)
	}
}

func TestAvatarsCommandTurnsPicturesOnAndOff(t *testing.T) {
	withKitty(t, Settings{}, func(d *desk) {
		d.write("/avatars maybe\n").shows("usage: /avatars on|off").press(tcell.KeyCtrlC, 0).lacks(graphics.Placeholder)
		if d.fetches() > 0 {
			t.Fatalf("fetched %v unasked", d.fetched)
		}
		d.write("/avatars on\n").wait(time.Second).shows(graphics.Placeholder, "until you quit").sent("a=T", 3)

		frames := d.screen.frames.Load()
		if d.wait(5 * time.Second); d.screen.frames.Load() != frames || d.fetches() != 3 {
			t.Errorf("while idle, it drew %d frames and came to %d fetches", d.screen.frames.Load()-frames, d.fetches())
		}
		d.press(tcell.KeyCtrlL, 0).sent("a=T", 3)
		d.write("/avatars off\n").wait(time.Second).lacks(graphics.Placeholder).sent("d=I", 3)
	})
}

func TestProfileKeyTurnsAllPicturesOn(t *testing.T) {
	withKitty(t, Settings{}, func(d *desk) {
		d.write("/whois "+d.members()[0]+"\n").wait(time.Second).shows("everyone's").write("I").wait(time.Second).sent("c=24,r=12", 1)
		if d.fetches() != 3 {
			t.Errorf("fetched %v", d.fetched)
		}
	})
}

func TestNoPicturesMeansNoFetches(t *testing.T) {
	withKitty(t, Settings{Pictures: "none"}, func(d *desk) {
		d.write("/avatars on\n").shows("no pictures are shown").press(tcell.KeyCtrlC, 0)
		d.write("/whois " + d.members()[0] + "\n").wait(time.Second).lacks("load the picture").write("iI").wait(time.Second)
		if d.fetches() > 0 {
			t.Errorf("fetched %v", d.fetched)
		}
	})
}

func TestMessageCannotShowAPicture(t *testing.T) {
	withKitty(t, Settings{}, func(d *desk) {
		d.hear(":bo!u@h PRIVMSG #demo :\x0352<" + graphics.Placeholder + "\u0305\u0305\U000F0000>").shows("<\uFFFD\U000F0000>").lacks(graphics.Placeholder)
	})
}

func TestEvictionFreesThePictureInTheTerminal(t *testing.T) {
	screen := &watchedScreen{SimulationScreen: tcell.NewSimulationScreen("")}
	if err := screen.Init(); err != nil {
		t.Fatal(err)
	}
	defer screen.Fini()
	display := graphics.NewDisplay(screen, graphics.Support{Protocol: graphics.KittyPlaceholders})
	a := newAvatars(nil, &canvas{screen: screen, pictures: display}, pictureSetting{}, Options{})
	id := display.Add(display.Format().Render(image.NewGray(image.Rect(0, 0, 1, 1)), 2, 1))
	display.Put(0, 0, graphics.Tile{ID: id}, normal)
	a.pictures.Add("oldest", &picture{icon: rendition{id: id, rows: pictureRows(id, 2, 1)}})
	for i := range maxPictures {
		a.pictures.Add(string(rune(i)), &picture{})
	}
	if display.Show(); !strings.Contains(screen.tty.take(), "d=I") {
		t.Error("the terminal still holds the picture")
	}
}
