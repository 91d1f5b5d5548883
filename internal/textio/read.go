package textio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader returns r without any byte order mark, decoded as that mark says.
// Without a mark, every byte is passed on as it is.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ErrOnlyCR refuses a file whose lines would all be read as one.
var ErrOnlyCR = errors.New(`its lines end in a carriage return alone; convert it with tr '\r' '\n'`)

// Sample returns r as [Reader] gives it, and the first size bytes of that, which are still to be read.
func Sample(r io.Reader, size int) (whole io.Reader, sample string, err error) {
	buffered := bufio.NewReaderSize(Reader(r), size)
	head, err := buffered.Peek(size)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", err
	}
	// With a NUL it is no text, and that is for the caller to say.
	if text := bytes.TrimSpace(head); bytes.ContainsRune(text, '\r') && !bytes.ContainsAny(text, "\n\x00") {
		return nil, "", ErrOnlyCR
	}
	return buffered, string(head), nil
}

// maxSize bounds a file that is read whole.
const maxSize = 64 << 20

// ReadFile returns the text of a file, as [Reader] gives it.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(Reader(f), maxSize+1))
	if len(text) > maxSize {
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxSize>>20)
	}
	return string(text), err
}

// LineFeeds returns text with a line feed for each CRLF and each lone carriage return.
func LineFeeds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}
