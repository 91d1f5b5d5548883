// Package textfile reads the files that users supply.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader returns r without any byte order mark, decoded as that mark says.
// Without a mark, every byte is passed on as it is.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// maxSize bounds a file that is read whole.
const maxSize = 64 << 20

// Read returns the text of a file, as [Reader] gives it.
func Read(path string) (string, error) {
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
