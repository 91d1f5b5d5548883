package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const (
	vocabularySize = 8000
	speakerCount   = 300
	// usualLength is the mean length of a message's text.
	usualLength = 55
	timeFormat  = "2006-01-02T15:04:05.000Z"
)

// A generator makes up people and what they say, the same in every run.
type generator struct {
	random *rand.Rand
	words  []string // the most frequent first
	rank   *rand.Zipf
	// clock gains a second a message on average, and begins early enough never to reach the present.
	clock time.Time
}

// A message is a line from the server, and the parts by which a device knows it.
type message struct {
	line, text []byte
	channel    *channel
}

func newGenerator() *generator {
	t := &generator{random: rand.New(rand.NewPCG(1, 2)), clock: time.Now().UTC().AddDate(-1, 0, 0)}
	t.rank = rand.NewZipf(t.random, 1.05, 2.7, vocabularySize-1)
	for known := map[string]bool{}; len(t.words) < vocabularySize; {
		// Frequent words are short.
		longest := 1 + min(len(t.words)/50, 1) + min(len(t.words)/500, 1)
		if word := t.word(1 + t.random.IntN(longest)); !known[word] {
			known[word], t.words = true, append(t.words, word)
		}
	}
	return t
}

var syllableParts = [][]string{
	strings.Split("b,c,d,f,g,h,j,k,l,m,n,p,r,s,t,v,w,z,br,ch,pl,sh,st,th,tr", ","),
	strings.Split("a,a,e,e,e,i,i,o,o,u,y,ai,ea,ou", ","),
	strings.Split(",,,,,,d,l,m,n,r,s,t,x,ck,ng", ","),
}

func (t *generator) word(syllables int) string {
	var word strings.Builder
	for range syllables {
		for _, parts := range syllableParts {
			word.WriteString(parts[t.random.IntN(len(parts))])
		}
	}
	return word.String()
}

// newWord returns a word that looks like the others, but is no part of any.
func (t *generator) newWord() string {
	for {
		word := t.word(3)
		if !slices.ContainsFunc(t.words, func(other string) bool { return strings.Contains(other, word) }) {
			return word
		}
	}
}

func (t *generator) people(n int) (people []person) {
	for known := map[string]bool{}; len(people) < n; {
		if nick := t.word(2 + t.random.IntN(2)); !known[nick] {
			known[nick] = true
			people = append(people, person{nick, "~" + t.word(2), fmt.Sprintf("%s-%d.test", t.word(3), t.random.IntN(256))})
		}
	}
	return people
}

func (t *generator) stamp() string { return t.clock.Format(timeFormat) }

// messages returns n messages, each in any of the channels.
func (t *generator) messages(channels []*channel, n, length int) []message {
	messages := make([]message, n)
	for i := range messages {
		messages[i] = t.message(channels[t.random.IntN(len(channels))], length, "")
	}
	return messages
}

// message returns a member's message of about a length, whose text begins with opening.
func (t *generator) message(c *channel, length int, opening string) message {
	const idLength, idDigits = 26, "abcdefghijkmnpqrstuvwxyz23456789"
	t.clock = t.clock.Add(time.Duration(1+t.random.IntN(2000)) * time.Millisecond)
	b := append(make([]byte, 0, 150+2*length), "@msgid="...)
	for range idLength {
		b = append(b, idDigits[t.random.IntN(len(idDigits))])
	}
	b = t.clock.AppendFormat(append(b, ";time="...), timeFormat)
	b = fmt.Appendf(b, " :%s PRIVMSG %s :", c.members[t.random.IntN(len(c.members))], c.name)

	start := len(b)
	spread := min(length, 50)
	b = append(b, opening...)
	for end := start + length - spread + t.random.IntN(2*spread-2); len(b) <= end; {
		b = append(append(b, t.words[t.rank.Uint64()]...), ' ')
	}
	b = append(b[:len(b)-1], "\r\n"...)
	return message{line: b, text: b[start : len(b)-2], channel: c}
}

func linesOf(messages []message) (lines []byte) {
	for _, m := range messages {
		lines = append(lines, m.line...)
	}
	return lines
}
