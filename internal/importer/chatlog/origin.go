package chatlog

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// serverBuffer holds what is said in no channel or conversation.
const serverBuffer = "*"

// An Origin is what a log is of. What its path does not show is empty.
type Origin struct {
	// User is set only for a bouncer's log. For one that ZNC's global module wrote
	// before 1.6 it is empty, and Network is USER_NETWORK, either of which may hold an underscore.
	User, Network, Buffer string
}

// A logPath is a path without its extensions and dates.
type logPath struct {
	folders []string
	// name is empty if the file is named by its date alone.
	name string
	day  time.Time
}

var (
	// extensions include those that rotation and compression add.
	extensions = regexp.MustCompile(`(?i)(\.(weechatlog|log|txt)(\.\d{1,3})?)+(\.gz|\.zst)?$`)
	dateAlone  = regexp.MustCompile(`^((19|20)\d\d([-_.]?\d\d){0,2}|\d\d([-_.]\d\d)?)$`)
	dateLast   = regexp.MustCompile(`[-_.]?((19|20)\d\d[-_.]?\d\d[-_.]?\d\d)$|[_.]((19|20)\d\d-\d\d)$`)
	dateFirst  = regexp.MustCompile(`^((19|20)\d\d[-_.]?\d\d[-_.]?\d\d)[-_. ]`)
	notDigits  = regexp.MustCompile(`\D`)
)

func parsePath(path string) (p logPath) {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	p.name = extensions.ReplaceAllString(filepath.Base(path), "")
	if p.name == filepath.Base(path) {
		p.name = strings.TrimSuffix(p.name, filepath.Ext(p.name))
	}
	var inName, inFolders string
	switch {
	case dateAlone.MatchString(p.name):
		p.name, inName = "", p.name
	case dateFirst.MatchString(p.name):
		inName = dateFirst.FindString(p.name)
		p.name = p.name[len(inName):]
	default:
		inName = dateLast.FindString(p.name)
		// WeeChat's own names have no date, so one that follows a channel without a dot is a part of it.
		if strings.HasPrefix(p.name, "irc.") && !strings.HasPrefix(inName, ".") {
			inName = ""
		}
		p.name = strings.TrimSuffix(p.name, inName)
	}
	const deepest = 6 // of the folders that a layout makes
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	for i, folder := range folders {
		if i >= len(folders)-deepest && dateAlone.MatchString(folder) {
			inFolders += folder
		} else {
			p.folders = append(p.folders, folder)
		}
	}
	for _, text := range []string{inName, inFolders + inName} {
		if day, err := time.Parse("20060102", notDigits.ReplaceAllString(text, "")); err == nil {
			p.day = day
			break
		}
	}
	return p
}

// up returns the name of the folder so many levels above the file's own, or "".
func (p logPath) up(levels int) string {
	if levels >= len(p.folders) {
		return ""
	}
	return p.folders[len(p.folders)-1-levels]
}

func (p logPath) showsChannel() bool {
	_, buffer := contents{}.split(cmp.Or(p.name, p.up(0)), "_.-")
	return buffer != ""
}

// origin reads the layouts in docs/history.md.
func (p logPath) origin(format Format, found contents) (o Origin) {
	module, inModule := p.zncModule()
	switch {
	case inModule:
		o = module.complete(p, found)
	case p.name == "" && (p.up(1) == "Channels" || p.up(1) == "Queries"):
		o = Origin{Network: textualID.ReplaceAllString(p.up(2), ""), Buffer: p.up(0)}
	case p.name == "" && p.up(0) == "Console":
		o = Origin{Network: textualID.ReplaceAllString(p.up(1), ""), Buffer: serverBuffer}
	case format == WeeChat:
		o = p.weeChatOrigin(found)
	case format == HexChat || format == Lounge:
		o = p.clientOrigin(format, found)
	default:
		o = p.plainOrigin(format, found)
	}
	o.Buffer = found.correct(o.Buffer, format)
	return o
}

// correct returns the buffer that a log is of. What the log itself says is surer than
// a file's name, which may have been changed, and cannot hold every character.
func (c contents) correct(buffer string, format Format) string {
	switch {
	case buffer == serverBuffer:
	case len(c.channels) == 1:
		return c.channels[0]
	case isChannel(buffer):
	case strings.Contains(buffer, ".") && !c.hasTalk && c.speakers.has(buffer):
		return serverBuffer // ZNC logs a server's notices as a conversation with it
	case !c.speakers.has(buffer):
		inFileName := strings.NewReplacer("|", "_", `\`, "_")
		if format == ZNC {
			inFileName = strings.NewReplacer(`\`, "-")
		}
		for _, nick := range slices.Sorted(maps.Keys(c.speakers)) {
			if strings.EqualFold(inFileName.Replace(nick), buffer) {
				return nick
			}
		}
	}
	return buffer
}

// split cuts a name that ends in a channel or a speaker, at one of separators. If it ends in neither, both results are empty.
func (c contents) split(name, separators string) (before, buffer string) {
	for i := range len(name) {
		if (i == 0 || strings.IndexByte(separators, name[i-1]) >= 0) && (isChannel(name[i:]) || c.speakers.has(name[i:])) {
			return name[:max(i-1, 0)], name[i:]
		}
	}
	return "", ""
}

// plainOrigin reads NETWORK/BUFFER/DATE, NETWORK/BUFFER and NETWORK_BUFFER.
func (p logPath) plainOrigin(format Format, found contents) Origin {
	if p.name == "" && format == ZNC {
		return Origin{p.up(2), p.up(1), p.up(0)}
	}
	if p.name == "" || strings.EqualFold(p.name, p.up(0)) && isChannel(p.name) {
		return Origin{Network: p.up(1), Buffer: p.up(0)}
	}
	network, buffer := found.split(p.name, "_.-")
	if format != ZNC && !isChannel(buffer) {
		network, buffer = "", p.name // a nick may end in another
	}
	return Origin{Network: cmp.Or(network, p.up(0)), Buffer: buffer}
}

var (
	textualID = regexp.MustCompile(` \(\w{5}\)$`)
	// otherPlugin matches the names of WeeChat's buffers that are not IRC's.
	otherPlugin = regexp.MustCompile(`^(core|python|perl|ruby|lua|tcl|guile|javascript|php|relay|xfer|fset|script|scripts|exec|trigger|matrix)\.`)
)

func (p logPath) weeChatOrigin(found contents) Origin {
	name, isIRC := strings.CutPrefix(p.name, "irc.")
	network, isServer := strings.CutPrefix(name, "server.")
	switch {
	case isServer:
		return Origin{Network: network, Buffer: serverBuffer}
	case p.up(0) == "server":
		return Origin{Network: name, Buffer: serverBuffer}
	case !isIRC && (otherPlugin.MatchString(name) || otherPlugin.MatchString(p.up(0)+".")):
		return Origin{}
	case !strings.Contains(name, ".") && isIRC:
		return Origin{Network: name}
	case !strings.Contains(name, ".") && !isChannel(name) && name != "" && !found.speakers.has(name) && p.up(1) != "irc":
		return Origin{}
	case !strings.Contains(name, ".") || isChannel(name):
		return p.plainOrigin(WeeChat, found)
	}
	network, buffer := found.split(name, ".")
	if network == "" && isIRC {
		// A network's name may hold dots, and a nick may not.
		dot := strings.LastIndexByte(name, '.')
		network, buffer = name[:dot], name[dot+1:]
	}
	return Origin{Network: network, Buffer: buffer}
}

// clientOrigin reads the layouts of HexChat and The Lounge, which name the server's log after the network.
func (p logPath) clientOrigin(format Format, found contents) Origin {
	o := p.plainOrigin(format, found)
	switch {
	case p.up(0) == "xchatlogs":
		o.Network, o.Buffer = found.split(p.name, "-")
	case p.name == "" && p.day.IsZero(): // a tab that has no name yet
		o = Origin{Network: p.up(0), Buffer: serverBuffer}
	case format == Lounge:
		o.Network = withoutUUID(o.Network)
	}
	isOwnName := strings.EqualFold(strings.ReplaceAll(o.Buffer, " ", "-"), strings.ReplaceAll(o.Network, " ", "-"))
	if o.Buffer != "" && (isOwnName || format == HexChat && o.Buffer == "server") {
		o.Buffer = serverBuffer
	}
	if o.Network == "NETWORK" { // HexChat's word for one that it does not know
		o.Network = ""
	}
	return o
}

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// withoutUUID undoes the naming of The Lounge, which writes a network's name and a hyphen over the start of a UUID.
func withoutUUID(folder string) string {
	const blank = "00000000-0000-0000-0000-000000000000"
	for i := range len(folder) {
		if rest := folder[i+1:]; folder[i] == '-' && len(rest) >= 12 && len(rest) < len(blank) && uuidPattern.MatchString(blank[:len(blank)-len(rest)]+rest) {
			return folder[:i]
		}
	}
	return folder
}

// A zncModule is the folder of a log module. Its user and network are empty unless it was loaded for them.
type zncModule struct {
	user, network string
	// below holds the folders between it and the file.
	below []string
}

func (p logPath) zncModule() (m zncModule, ok bool) {
	for i := range p.folders {
		if p.up(i) != "log" || p.up(i+1) != "moddata" {
			continue
		}
		m.below = p.folders[len(p.folders)-i:]
		switch {
		case p.up(i+3) == "networks":
			m.user, m.network = p.up(i+4), p.up(i+2)
		case p.up(i+3) == "users":
			m.user = p.up(i + 2)
		}
		return m, true
	}
	return m, false
}

// complete reads [[USER/]NETWORK/]WINDOW/DATE, in which ZNC before 1.6 had underscores for the slashes.
func (m zncModule) complete(p logPath, found contents) Origin {
	names := m.below
	if p.name != "" {
		before, buffer := found.split(p.name, "_.-")
		switch {
		case isChannel(buffer):
		case m.network != "" && (buffer == "" || !strings.EqualFold(before, m.network)), len(names) > 0:
			before, buffer = "", p.name
		case before == "" && buffer == "" && m.user != "" && strings.Count(p.name, "_") == 1:
			before, buffer, _ = strings.Cut(p.name, "_")
		}
		names = slices.DeleteFunc(append(slices.Clone(names), before), func(name string) bool { return name == "" })
		names = append(names, buffer)
	}
	inner := logPath{folders: names}
	return Origin{cmp.Or(m.user, inner.up(2)), cmp.Or(m.network, inner.up(1)), inner.up(0)}
}
