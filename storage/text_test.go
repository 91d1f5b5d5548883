package storage

import (
	"testing"
)

func TestSearchMatchesWhatIsDisplayed(t *testing.T) {
	s, id := withNetwork(t, t.TempDir())
	defer s.Close()
	l := must(s.Log(id))
	const bold, latin, action = "\x02Z\x02eppelin", "CAF\xc9 c\x9cur", "\x01ACTION waves\x01"
	const coloured, cut = "r\x0304,12ai\x03nb\x04ff00AAow\x0f \x03,5 \x031999", "日本語\xe3\x81"
	for _, text := range []string{bold, latin, action, coloured, cut} {
		l.Append(chat(1, "", text), "#go")
	}
	for _, where := range []string{"the tail", "a block"} {
		for query, want := range map[string]string{
			"zepp": bold, "café cœur": latin, "caf\xe9": latin, "waves": action, "action": "",
			"rainbow ,5 99": coloured, "04": "", "999": "", "日本語": cut,
		} {
			if got := texts(must(l.Buffer("#go").Read(Query{Kinds: Chat, Limit: 9, Text: query}))); got != want {
				t.Errorf("%q in %s found %q, want %q", query, where, got, want)
			}
		}
		ok(t, s.writer.checkpoint())
	}
}

func TestPlainTextIsMadeSearchableWithoutAllocating(t *testing.T) {
	buf := make([]byte, 0, 64)
	if n := testing.AllocsPerRun(10, func() { buf = appendSearchable(buf[:0], "Plain text, as most is") }); n > 0 {
		t.Errorf("allocated %v times", n)
	}
}

func TestShortcutForASCIIAgreesWithFullCaseFolding(t *testing.T) {
	const sample = "@AZ[`az{ Mm Plain Text"
	for size := range len(sample) {
		for at := range size {
			for c := range 256 {
				text := []byte(sample[:size])
				text[at] = byte(c)
				if got, want := string(appendSearchable([]byte("X"), text)), "X"+caseless.String(displayed(string(text))); got != want {
					t.Fatalf("%q gave %q, want %q", text, got, want)
				}
			}
		}
	}
}
