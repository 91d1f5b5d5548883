package graphics

import (
	"encoding/base64"
	"image"
	"image/png"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"
)

// A scene is a display with one image of 4 by 2 cells. Its id for kitty is 16777233: colour 17, high byte 1.
type scene struct {
	*testing.T
	*Display
	tty *fakeTty
	id  ID
}

func newScene(t *testing.T, support Support, cell image.Point) *scene {
	t.Helper()
	t.Setenv("LC_ALL", "C.UTF-8")
	info, err := terminfo.LookupTerminfo("xterm-256color")
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{T: t, tty: newFakeTty()}
	s.tty.cell = cell
	screen, err := tcell.NewTerminfoScreenFromTtyTerminfo(s.tty, info)
	if err != nil || screen.Init() != nil {
		t.Fatal("no screen: ", err)
	}
	t.Cleanup(screen.Fini)
	noise := image.NewRGBA(image.Rect(0, 0, 64, 64))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for i := 3; i < len(noise.Pix); i += 4 {
		noise.Pix[i] = 0xff
	}
	s.Display = NewDisplay(screen, support)
	s.lastID = idColours
	s.id = s.Add(s.Format().Render(noise, 4, 2))
	screen.Show()
	s.tty.take()
	return s
}

// frame shows that many of the image's columns at x and y, on an empty screen, and returns what the terminal is sent.
func (s *scene) frame(x, y, columns int) output {
	for row := range 10 {
		for column := range 20 {
			if at := image.Pt(column-x, row-y); at.In(image.Rect(0, 0, columns, 2)) {
				s.Put(column, row, Tile{s.id, at}, tcell.StyleDefault)
			} else {
				s.screen.Put(column, row, " ", tcell.StyleDefault)
			}
		}
	}
	s.Show()
	return output{s.T, s.tty.take()}
}

type output struct {
	*testing.T
	text string
}

// has checks for sequences, in that order.
func (o output) has(sequences ...string) output {
	o.Helper()
	rest := o.text
	for _, sequence := range sequences {
		var found bool
		if _, rest, found = strings.Cut(rest, sequence); !found {
			o.Fatalf("no %q in %.600q", sequence, o.text)
		}
	}
	return o
}

func (o output) lacks(sequence string) output {
	o.Helper()
	if strings.Contains(o.text, sequence) {
		o.Fatalf("%q is in %.600q", sequence, o.text)
	}
	return o
}

func TestPlaceholdersNeedTheImageOnlyOnce(t *testing.T) {
	s := newScene(t, Support{Protocol: KittyPlaceholders}, image.Pt(16, 32))
	first := s.frame(1, 1, 4).has("\x1b_Gq=2,a=T,U=1,f=100,i=16777233,c=4,r=2,m=1;", "\x1b_Gq=2,m=0;",
		"38;5;17m", Placeholder+"\u0305\u0305\u030D", Placeholder+"\u030D\u0310\u030D")
	var data string
	for _, chunk := range regexp.MustCompile(`m=[01];([^\x1b]*)`).FindAllStringSubmatch(first.text, -1) {
		if data += chunk[1]; len(chunk[1]) > maxChunk {
			t.Errorf("a chunk has %d bytes", len(chunk[1]))
		}
	}
	if m, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data))); err != nil || m.Bounds().Dx() != 64 {
		t.Errorf("the data is not the picture: %v", err)
	}
	s.frame(1, 5, 4).has(Placeholder).lacks("\x1b_G")
	s.Invalidate()
	s.frame(1, 5, 4).has("a=T")
	s.Close()
	output{t, s.tty.take()}.has("a=d,d=I,i=16777233")
}

func TestWhatTmuxMayHaveDroppedIsSentAgainAtInput(t *testing.T) {
	s := newScene(t, Support{Protocol: KittyPlaceholders, Tmux: true}, image.Point{})
	s.frame(1, 1, 4).has("\x1bPtmux;\x1b\x1b_Gq=2,a=T", "\x1b\x1b\\\x1b\\")
	s.frame(1, 1, 4).lacks("a=T")
	s.Attend()
	s.frame(1, 1, 4).has("a=T")
	s.Attend()
	s.frame(1, 1, 4).lacks("_G")
	s.Focus()
	s.frame(1, 1, 4).has("a=T")
}

func TestPlacementsFollowTheirCells(t *testing.T) {
	s := newScene(t, Support{Protocol: KittyPlacements}, image.Pt(8, 16))
	s.frame(1, 0, 4).has("\x1b7", "\x1b[1;2H", "a=t,", "a=p,i=16777233,p=2,x=0,y=0,w=32,h=32,c=4,r=2,C=1", "\x1b8").lacks(Placeholder)
	s.frame(1, 0, 4).lacks("\x1b_G")
	s.frame(5, -1, 3).has("a=d,d=i,i=16777233,p=2\x1b", "\x1b[1;6H", "x=0,y=16,w=24,h=16,c=3,r=1").lacks("a=t,")
	s.Remove(s.id)
	s.frame(5, 0, 4).has("a=d,d=I,i=16777233").lacks("a=p")
}

func TestSixelsArePaintedOnlyWhereCellsChange(t *testing.T) {
	const sixel = "\x1bP0;1;8q"
	s := newScene(t, Support{Protocol: Sixel, Registers: 16}, image.Pt(8, 16))
	s.frame(1, 1, 4).has("\x1b7\x1b[0m\x1b[2;2H"+sixel+`"1;1;32;32`, "\x1b\\\x1b8").lacks("#16;")
	s.frame(1, 1, 4).lacks(sixel).lacks(" ")
	// What a dialog covers is erased, and the rest painted again.
	s.frame(1, 1, 3).has("\x1b[2;2H", "    ", "\x1b[3;2H    ", sixel+`"1;1;24;32`)
	s.Invalidate()
	s.frame(1, 1, 3).has(sixel)
	s.Focus()
	s.frame(1, 1, 3).has(sixel)
	s.frame(1, 7, 4).has("\x1b[9;2H", "▀", "\x1b[8;2H"+sixel+`"1;1;32;16`)
	s.frame(1, 8, 4).has("▀").lacks(sixel)
}

func TestSixelsNeedTheSizeOfACell(t *testing.T) {
	newScene(t, Support{Protocol: Sixel}, image.Point{}).frame(1, 1, 4).has("▀").lacks("\x1bP")
	s := newScene(t, Support{Protocol: Sixel, Cell: image.Pt(6, 12)}, image.Point{})
	s.frame(1, 1, 4).has(`"1;1;24;24`)
	before := s.Format()
	s.tty.cell = image.Pt(10, 20)
	if s.Invalidate(); s.Format() == before {
		t.Error("the format has not followed the font")
	}
}
