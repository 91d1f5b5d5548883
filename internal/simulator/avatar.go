package simulator

import (
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
)

const (
	avatarPrefix = "https://avatars.invalid/"
	avatarSize   = 160
)

// An oval is drawn twice, mirrored. Its measures are hundredths of the picture, and x counts from the middle.
type oval struct {
	x, y, width, height float64
	colour              color.RGBA
}

var furs = []color.RGBA{
	{244, 162, 89, 255}, {250, 214, 137, 255}, {196, 144, 102, 255}, {250, 246, 238, 255},
	{186, 192, 204, 255}, {236, 186, 150, 255}, {247, 190, 196, 255},
}

// Avatar draws the picture for a URL of the form https://avatars.invalid/NICK.png:
// a smiling animal, whose colours and ears depend only on the nick.
func Avatar(url string) (image.Image, error) {
	file, ours := strings.CutPrefix(url, avatarPrefix)
	nick, png := strings.CutSuffix(file, ".png")
	if !ours || !png || !validNick.MatchString(nick) {
		return nil, fmt.Errorf("%q is not a simulated avatar", url)
	}
	genes := sha256.Sum256([]byte(nick))
	picture := image.NewRGBA(image.Rect(0, 0, avatarSize, avatarSize))
	for y := range avatarSize {
		background := tint(float64(genes[0])/255+float64(y)/avatarSize/10, 135, 70)
		for x := range avatarSize {
			picture.SetRGBA(x, y, background)
		}
	}
	for _, o := range face(genes[1:]) {
		o.draw(picture)
	}
	return picture, nil
}

// face returns the features of an animal, the hindmost first.
func face(genes []byte) []oval {
	fur := furs[int(genes[0])%len(furs)]
	ink, cream, pink := color.RGBA{48, 38, 52, 255}, color.RGBA{255, 252, 245, 255}, color.RGBA{240, 140, 146, 255}
	dark := blend(fur, color.RGBA{90, 56, 44, 255}, 0.6)
	ears := [][]oval{
		{{28, 26, 14, 14, fur}, {28, 26, 8, 8, dark}},   // a bear's
		{{16, 20, 9, 20, fur}, {16, 20, 4, 14, pink}},   // a rabbit's
		{{37, 50, 11, 24, dark}},                        // a dog's
		{{31, 29, 17, 18, fur}, {31, 29, 11, 12, pink}}, // a mouse's
	}[genes[1]%4]
	eye := 15 + float64(genes[2]%4)
	return append(ears,
		oval{0, 102, 28, 20, blend(fur, dark, 0.3)}, // shoulders
		oval{0, 57, 38, 33, fur},
		oval{26, 66, 7, 5, blend(fur, pink, 0.65)}, // cheeks
		oval{0, 71, 17, 13, cream},
		oval{4.5, 72.5, 6, 5.5, ink}, // the smile is what the next oval leaves of this one
		oval{4.5, 70.3, 6.6, 5.7, cream},
		oval{0, 70, 0.9, 6, ink},
		oval{0, 65, 5.5, 4, ink},
		oval{eye, 52, 5.5, 6.5, ink},
		oval{eye - 1.5, 49.5, 1.9, 1.9, cream},
	)
}

func (o oval) draw(picture *image.RGBA) {
	const scale = avatarSize / 100.0
	for y := max(int((o.y-o.height)*scale)-1, 0); y < min(int((o.y+o.height)*scale)+2, avatarSize); y++ {
		for x := range avatarSize / 2 {
			u, v := ((float64(x)+0.5)/scale-o.x)/o.width, ((float64(y)+0.5)/scale-o.y)/o.height
			inside := (1 - math.Sqrt(u*u+v*v)) * min(o.width, o.height) * scale // in pixels, roughly
			if inside > -0.5 {
				c := blend(picture.RGBAAt(avatarSize/2+x, y), o.colour, min(inside+0.5, 1))
				picture.SetRGBA(avatarSize/2+x, y, c)
				picture.SetRGBA(avatarSize/2-1-x, y, c)
			}
		}
	}
}

func blend(under, over color.RGBA, cover float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-cover) + float64(b)*cover) }
	return color.RGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 255}
}

// tint returns the colour at a hue, given in turns, whose channels are within swing of level.
func tint(hue, level, swing float64) color.RGBA {
	channel := func(shift float64) uint8 { return uint8(level + swing*math.Cos(2*math.Pi*(hue-shift))) }
	return color.RGBA{channel(0), channel(1.0 / 3), channel(2.0 / 3), 255}
}
