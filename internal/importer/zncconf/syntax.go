package zncconf

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/sluice/internal/textio"
)

const (
	maxSize  = 16 << 20
	maxLine  = 16 << 10
	maxDepth = 3 // User, Network, Chan
	headSize = 64 << 10
	blanks   = " \t"
)

// A setting is a "Key = value" line.
type setting struct {
	line       int
	key, value string
}

// A block is a section such as <User ann>, or the whole file. Reading a part
// of it removes that part, so what remains is what was not carried over.
type block struct {
	line       int
	kind, name string // kind is in lower case
	settings   []setting
	blocks     []*block
}

// all removes and returns the settings with this key.
func (b *block) all(key string) (found []setting) {
	b.settings = slices.DeleteFunc(b.settings, func(s setting) bool {
		match := strings.EqualFold(s.key, key)
		if match {
			found = append(found, s)
		}
		return match
	})
	return found
}

// text removes a key and returns its first value, or "".
func (b *block) text(key string) string {
	if found := b.all(key); len(found) > 0 {
		return found[0].value
	}
	return ""
}

func (b *block) word(key string) string { return strings.Trim(b.text(key), blanks) }

func (b *block) flag(key string, unset bool) bool {
	if value := b.word(key); value != "" {
		return isTrue(value)
	}
	return unset
}

func isTrue(value string) bool {
	return strings.Trim(value, "0") != "" && !slices.Contains([]string{"false", "off", "no", "n"}, strings.ToLower(value))
}

// inner removes and returns the blocks of this kind.
func (b *block) inner(kind string) (found []*block) {
	b.blocks = slices.DeleteFunc(b.blocks, func(c *block) bool {
		if c.kind == kind {
			found = append(found, c)
		}
		return c.kind == kind
	})
	return found
}

// A parser's errors never quote a value, which could be a password.
type parser struct {
	open    []*block // outermost first; never empty
	seen    map[sibling]int
	comment int // the line on which the open comment began, or 0
}

type sibling struct {
	parent     *block
	kind, name string
}

func newParser() *parser { return &parser{open: []*block{{}}, seen: map[sibling]int{}} }

func parse(r io.Reader) (*block, error) {
	text, err := io.ReadAll(io.LimitReader(textio.Reader(r), maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSize {
		return nil, fmt.Errorf("line %d: the file is larger than %d MiB", bytes.Count(text, []byte("\n"))+1, maxSize>>20)
	}
	p := newParser()
	if err := p.lines(string(text)); err != nil {
		return nil, err
	}
	if p.comment != 0 {
		return nil, fmt.Errorf("line %d: this comment never ends: a line must end in */", p.comment)
	}
	if b := p.open[len(p.open)-1]; len(p.open) > 1 {
		return nil, fmt.Errorf("line %d: this <%s> is never closed", b.line, b.kind)
	}
	return p.open[0], nil
}

func (p *parser) lines(text string) error {
	n := 0
	for line := range strings.Lines(text) {
		n++
		if err := p.line(n, strings.TrimLeft(strings.TrimRight(line, "\r\n"), blanks)); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
	return nil
}

// line knows only comments that fill their lines, since values hold //, /* and # freely.
func (p *parser) line(n int, line string) error {
	bare := strings.TrimRight(line, blanks)
	switch {
	case len(line) > maxLine:
		return fmt.Errorf("the line is longer than %d KiB", maxLine>>10)
	case p.comment != 0 || strings.HasPrefix(line, "/*"):
		if strings.HasSuffix(bare, "*/") {
			p.comment = 0
		} else if p.comment == 0 {
			p.comment = n
		}
		return nil
	case line == "" || line[0] == '#' || strings.HasPrefix(line, "//"):
		return nil
	case line[0] == '<' && strings.HasSuffix(bare, ">"):
		return p.tag(n, bare[1:len(bare)-1])
	}
	key, value, ok := strings.Cut(line, "=")
	key = strings.TrimRight(key, blanks)
	if !ok || !isKey(key) {
		return errors.New("expected Key = value, <Kind name> or </Kind>")
	}
	// Blanks after the first may belong to a password.
	b := p.open[len(p.open)-1]
	b.settings = append(b.settings, setting{n, key, strings.TrimPrefix(value, " ")})
	return nil
}

func (p *parser) tag(n int, tag string) error {
	kind, name := cutWord(tag)
	kind, closes := strings.CutPrefix(strings.ToLower(kind), "/")
	parent := p.open[len(p.open)-1]
	id := sibling{parent, kind, name}
	switch {
	case !isKey(kind) || closes && name != "":
		return errors.New("expected <Kind name> or </Kind>")
	case closes && len(p.open) == 1:
		return fmt.Errorf("</%s> has nothing to close", kind)
	case closes && kind != parent.kind:
		return fmt.Errorf("</%s> does not close the <%s> of line %d", kind, parent.kind, parent.line)
	case closes:
		p.open = p.open[:len(p.open)-1]
		return nil
	case name == "":
		return fmt.Errorf("<%s> needs a name", kind)
	case len(p.open) > maxDepth:
		return fmt.Errorf("blocks are nested more than %d deep", maxDepth)
	case p.seen[id] != 0:
		return fmt.Errorf("this <%s> has the same name as that of line %d", kind, p.seen[id])
	}
	b := &block{line: n, kind: kind, name: name}
	p.seen[id] = n
	parent.blocks, p.open = append(parent.blocks, b), append(p.open, b)
	return nil
}

func isKey(s string) bool {
	return s != "" && strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// cutWord returns the first word of s and the rest, without blanks around either.
func cutWord(s string) (word, rest string) {
	s = strings.Trim(s, blanks)
	if i := strings.IndexAny(s, blanks); i >= 0 {
		return s[:i], strings.TrimLeft(s[i:], blanks)
	}
	return s, ""
}

// Recognise reports whether the first few KiB of a file look like a znc.conf
// rather than a chat log. The last line may be cut short.
func Recognise(head []byte) bool {
	text, _ := io.ReadAll(io.LimitReader(textio.Reader(bytes.NewReader(head)), headSize)) // what was decoded is enough
	p := newParser()
	// Only what precedes the first bad line counts: a chat log fails at once,
	// and a damaged znc.conf goes on to Read, which names the damage.
	_ = p.lines(string(text))
	root := p.open[0]
	for _, key := range []string{"AnonIPLimit", "LoadModule", "MaxBufferSize", "ProtectWebSessions", "ServerThrottle"} {
		if root.text(key) != "" {
			return true
		}
	}
	return len(root.inner("user"))+len(root.inner("listener")) > 0
}
