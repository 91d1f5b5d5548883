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
	avatarSize   = 64
)

// Avatar draws the picture for a URL of the form https://avatars.invalid/NICK.png:
// an animal's face, whose colours and ears depend only on the nick.
func Avatar(url string) (image.Image, error) {
	file, ours := strings.CutPrefix(url, avatarPrefix)
	nick, png := strings.CutSuffix(file, ".png")
	if !ours || !png || !validNick.MatchString(nick) {
		return nil, fmt.Errorf("%q is not a simulated avatar", url)
	}
	sum := sha256.Sum256([]byte(nick))
	gene := func(i int) float64 { return float64(sum[i]) / 255 }
	fur, ink := tint(gene(0)+0.3+0.4*gene(1), 215, 35), color.RGBA{40, 36, 52, 255}
	// Each disc is mirrored, so x counts from the middle.
	discs := []struct {
		x, y, radius float64
		colour       color.RGBA
	}{
		{12 + 6*gene(2), 18, 6 + 4*gene(3), fur},
		{0, 37, 21, fur},
		{0, 45, 8 + 2*gene(4), color.RGBA{255, 250, 240, 255}},
		{7 + 3*gene(5), 32, 3, ink},
		{0, 42, 3, ink},
	}
	picture := image.NewRGBA(image.Rect(0, 0, avatarSize, avatarSize))
	for y := range avatarSize {
		background := tint(gene(0)+float64(y)/500, 125, 65)
		for x := range avatarSize {
			c := background
			for _, d := range discs {
				distance := math.Hypot(math.Abs(float64(x)-(avatarSize-1)/2.0)-d.x, float64(y)-d.y)
				cover := min(max(d.radius-distance+0.5, 0), 1)
				mix := func(under, over uint8) uint8 { return uint8(float64(under)*(1-cover) + float64(over)*cover) }
				c = color.RGBA{mix(c.R, d.colour.R), mix(c.G, d.colour.G), mix(c.B, d.colour.B), 255}
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture, nil
}

// tint returns the colour at a hue, given in turns, whose channels are within swing of level.
func tint(hue, level, swing float64) color.RGBA {
	channel := func(shift float64) uint8 { return uint8(level + swing*math.Cos(2*math.Pi*(hue-shift))) }
	return color.RGBA{channel(0), channel(1.0 / 3), channel(2.0 / 3), 255}
}
