package tui

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
	"github.com/rivo/uniseg"

	"example.com/sluice/internal/config"
)

// A lineLayout says whether names have a column of their own.
type lineLayout uint8

const (
	autoLayout lineLayout = iota
	alignedLayout
	compactLayout
)

// A lineFormat is how the user wants lines to look.
type lineFormat struct {
	layout    lineLayout
	nameWidth int // zero to fit the names
	time      string
	timeWidth int
	hideJoins bool
}

func parseLineFormat(s *Settings) (f lineFormat, err error) {
	f = lineFormat{nameWidth: s.NameWidth, time: cmp.Or(s.TimeFormat, "%H:%M"), hideJoins: s.HideJoins}
	if f.layout, err = choose("layout", cmp.Or(s.Layout, "auto"), map[string]lineLayout{"auto": autoLayout, "aligned": alignedLayout, "compact": compactLayout}); err != nil {
		return f, err
	}
	if f.nameWidth != 0 && (f.nameWidth < 4 || f.nameWidth > 64) {
		return f, config.Invalid(errors.New("the name width is from 4 to 64"), "name-width")
	}
	if f.time == "none" {
		f.time = ""
		return f, nil
	}
	// No weekday or month has a longer name.
	widest := strftime.Format(f.time, time.Date(2027, time.September, 22, 22, 22, 22, 0, time.Local))
	if widest == f.time || strings.Contains(widest, "%") || widest != oneLine(widest) {
		return f, config.Invalid(fmt.Errorf(`%q is not a time format; write it as for strftime, such as "%%H:%%M:%%S", or "none"`, f.time), "time-format")
	}
	f.timeWidth = uniseg.StringWidth(widest)
	return f, nil
}
