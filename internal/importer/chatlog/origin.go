package chatlog

import (
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// An Origin is what a log is of. What its path does not show is empty.
type Origin struct {
	Network, Buffer string
	day             time.Time
}

var datePattern = regexp.MustCompile(`[-_.]?(\d{4})-?(\d\d)-?(\d\d)$`)

// originOf reads each program's default layout:
//
//	ZNC, soju  NETWORK/[moddata/log/]BUFFER/DATE.log, or in old ZNC [USER_NETWORK_]#CHANNEL_DATE.log
//	WeeChat    irc.NETWORK.BUFFER.weechatlog
//	irssi      NETWORK/BUFFER.log
func originOf(path string, format Format) (o Origin) {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	dir, name := filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if date := datePattern.FindStringSubmatch(name); date != nil && format != WeeChat {
		o.day, _ = time.Parse("20060102", date[1]+date[2]+date[3])
		name = strings.TrimSuffix(name, date[0])
	}
	switch {
	case format == WeeChat:
		if rest, ok := strings.CutPrefix(name, "irc."); ok {
			o.Network, o.Buffer, _ = strings.Cut(rest, ".")
		}
		if o.Network == "server" {
			o.Network, o.Buffer = o.Buffer, "*"
		}
	case name == "":
		network := strings.TrimSuffix(filepath.Dir(dir), filepath.FromSlash("/moddata/log"))
		o.Network, o.Buffer = filepath.Base(network), filepath.Base(dir)
	case format == Irssi:
		o.Network, o.Buffer = filepath.Base(dir), name
	case strings.Contains(name, "#"):
		_, channel, _ := strings.Cut(name, "#")
		o.Buffer = "#" + channel
	}
	return o
}
