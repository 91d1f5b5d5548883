package admin

import (
	"encoding/binary"
	"errors"

	"example.com/sluice/storage"
)

// pageSize is the most entries in a [Page]. Several pages fit in a socket's buffer, so the
// bouncer reads on while the shell prints.
const pageSize = 200

// A Page is one piece of the result of [Search] or [Export].
//
// It encodes itself because gob's reflection, and its allocation for each string, would add
// almost half to the CPU time of an export over the control socket.
type Page []Entry

// An Entry is a message or event in history, with the network and buffer that it belongs to.
type Entry struct {
	Network, Buffer string
	Time            storage.Millis
	Kind            storage.Kind
	// Line is the IRC message without its tags, in the bytes that were received.
	ID, Tags, Line string
}

func newEntry(network, buffer string, r *storage.Record) Entry {
	return Entry{network, buffer, r.Time, r.Kind, r.ID, r.Tags, r.Line}
}

func (e *Entry) strings() [5]*string {
	return [...]*string{&e.Network, &e.Buffer, &e.ID, &e.Tags, &e.Line}
}

// minEntrySize is that of an encoded entry with empty strings: its time, its kind and five lengths.
const minEntrySize = 8 + 1 + 5*4

// GobEncode implements [gob.GobEncoder].
func (p Page) GobEncode() ([]byte, error) {
	size := len(p) * minEntrySize
	for i := range p {
		for _, s := range p[i].strings() {
			size += len(*s)
		}
	}
	data := make([]byte, 0, size)
	for i := range p {
		data = append(binary.LittleEndian.AppendUint64(data, uint64(p[i].Time)), byte(p[i].Kind))
		for _, s := range p[i].strings() {
			data = append(binary.LittleEndian.AppendUint32(data, uint32(len(*s))), *s...)
		}
	}
	return data, nil
}

var errShortPage = errors.New("a page of history is cut short")

// GobDecode implements [gob.GobDecoder]. The strings of all entries share one allocation.
func (p *Page) GobDecode(data []byte) error {
	text := string(data)
	*p = make(Page, 0, min(pageSize, len(data)/minEntrySize))
	for at := 0; at < len(data); {
		if len(data)-at < minEntrySize {
			return errShortPage
		}
		e := Entry{Time: storage.Millis(binary.LittleEndian.Uint64(data[at:])), Kind: storage.Kind(data[at+8])}
		at += 9
		for _, s := range e.strings() {
			if len(data)-at < 4 || uint64(binary.LittleEndian.Uint32(data[at:])) > uint64(len(data)-at-4) {
				return errShortPage
			}
			end := at + 4 + int(binary.LittleEndian.Uint32(data[at:]))
			*s, at = text[at+4:end], end
		}
		*p = append(*p, e)
	}
	return nil
}
