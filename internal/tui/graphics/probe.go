package graphics

import (
	"bytes"
	"image"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
)

// queries end with DA1, which every terminal answers, and in order: no reply comes after that one.
const queries = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" + // kitty graphics
	"\x1b[>q" + // name and version
	"\x1b[16t" + // size of a cell
	"\x1b[?1;1;0S" + // number of sixel colour registers
	"\r\x1b[K" + // erases what a terminal has printed of a query that it does not know
	"\x1b[c"

var (
	reply = regexp.MustCompile(`\x1b(?:(?:_G|P>\|)[ -~]*\x1b\\|\[6;\d+;\d+t|\[\?[\d;]*[Sc])`)
	// unfinishedReply matches no whole key, so that no key is held back.
	// It is large, so a process that has no terminal does not compile it.
	unfinishedReply = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(?:(?:_G|P>)[ -~]{0,256}\x1b?|\[(?:\?|6;)[\d;]{0,256})$`)
	})
)

// answers are what a terminal has said of itself.
type answers struct {
	kitty, sixel bool
	version      string
	cell         image.Point
	registers    int
}

// note takes in one reply, and reports whether it is the last.
func (a *answers) note(reply string) (last bool) {
	if text, isString := strings.CutSuffix(reply, "\x1b\\"); isString {
		if version, ok := strings.CutPrefix(text, "\x1bP>|"); ok {
			a.version = version
		} else {
			a.kitty = strings.HasSuffix(text, ";OK")
		}
		return false
	}
	var numbers []int
	for field := range strings.SplitSeq(strings.Trim(reply, "\x1b[?Sct"), ";") {
		n, _ := strconv.ParseUint(field, 10, 16) // an empty parameter is zero
		numbers = append(numbers, int(n))
	}
	switch reply[len(reply)-1] {
	case 't':
		a.cell = image.Pt(numbers[2], numbers[1])
	case 'S':
		if len(numbers) == 3 && numbers[1] == 0 {
			a.registers = numbers[2]
		}
	case 'c':
		a.sixel = slices.Contains(numbers[1:], 4)
		return true
	}
	return false
}

// A probingTty questions the terminal when it is first started, which is before tcell reads from it.
// Read yields all input but the replies, however late they come.
type probingTty struct {
	tcell.Tty
	// answers has the replies that came in time.
	answers         answers
	asked, answered bool
	input           []byte
	// reading has the result of a read that is under way, or is nil.
	reading chan readResult
	heard   answers
}

type readResult struct {
	data []byte
	err  error
}

func (t *probingTty) Start() error {
	if err := t.Tty.Start(); err != nil || t.asked {
		return err
	}
	t.asked = true
	_, err := io.WriteString(t.Tty, queries)
	timeout := time.After(answerTimeout)
	for err == nil && !t.answered {
		err = t.receive(timeout)
	}
	t.answers = t.heard
	return nil // tcell finds a broken tty by itself
}

// receive reads once. If timeout comes first, the next call takes over that read.
func (t *probingTty) receive(timeout <-chan time.Time) error {
	if t.reading == nil {
		result := make(chan readResult, 1)
		t.reading = result
		go func() {
			data := make([]byte, 1024)
			n, err := t.Tty.Read(data)
			result <- readResult{data[:n], err}
		}()
	}
	select {
	case <-timeout:
		return io.ErrNoProgress
	case r := <-t.reading:
		t.reading = nil
		t.input = reply.ReplaceAllFunc(append(t.input, r.data...), func(reply []byte) []byte {
			t.answered = t.heard.note(string(reply)) || t.answered
			return nil
		})
		return r.err
	}
}

func (t *probingTty) Read(p []byte) (int, error) {
	for {
		keys := t.input
		if !t.answered {
			keys = bytes.TrimSuffix(keys, unfinishedReply().Find(keys))
		}
		if len(keys) > 0 {
			n := copy(p, keys)
			t.input = t.input[n:]
			return n, nil
		}
		if t.answered {
			return t.Tty.Read(p)
		}
		if err := t.receive(nil); err != nil {
			return 0, err
		}
	}
}
